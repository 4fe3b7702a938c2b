#pragma once

#include <cmath>
#include <type_traits>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/vector_math.h"

// The formula language's functions of floats. With kRough the result is bound for a half type, and
// a few of float's bits are traded for speed.
namespace phi::inline v1::math {

#ifdef __CUDA_ARCH__
#define PHI_MATH_BY_DEVICE(on_gpu, on_cpu) on_gpu
#else
#define PHI_MATH_BY_DEVICE(on_gpu, on_cpu) on_cpu
#endif

#define PHI_MATH_FUNCTION(Name, function) \
  template <typename C>                   \
  PHI_INLINE C Name(C a) {                \
    return function(a);                   \
  }
PHI_MATH_FUNCTION(Floor, std::floor)
PHI_MATH_FUNCTION(Sqrt, std::sqrt)
PHI_MATH_FUNCTION(Rsqrt, 1 / std::sqrt)
PHI_MATH_FUNCTION(Sin, std::sin)
PHI_MATH_FUNCTION(Cos, std::cos)
PHI_MATH_FUNCTION(Erf, std::erf)
PHI_MATH_FUNCTION(Log, PHI_MATH_BY_DEVICE(std::log, vector_math::Log))
PHI_MATH_FUNCTION(Log1p, PHI_MATH_BY_DEVICE(std::log1p, vector_math::Log1p))
PHI_MATH_FUNCTION(Tanh, PHI_MATH_BY_DEVICE(std::tanh, vector_math::Tanh))
#undef PHI_MATH_FUNCTION

PHI_INLINE double RealPow(double a, double b) { return std::pow(a, b); }
PHI_INLINE float RealPow(float a, float b) {
  return PHI_MATH_BY_DEVICE(std::pow, vector_math::Pow)(a, b);
}

template <bool kRough = false, typename C>
PHI_INLINE C Exp(C a) {
  if constexpr (kRough)
    return PHI_MATH_BY_DEVICE(__expf(a), (vector_math::Exp<float, vector_math::kRoughExpTerms>(a)));
  return PHI_MATH_BY_DEVICE(std::exp, vector_math::Exp)(a);
}

template <bool kRough, typename C>
PHI_INLINE C ExpOfNegative(C a) {
  return PHI_MATH_BY_DEVICE(
      Exp<kRough>, (vector_math::ExpOfNegative < C,
                    kRough ? vector_math::kRoughExpTerms : vector_math::Format<C>::kExpTerms >))(a);
}
#undef PHI_MATH_BY_DEVICE

// For a term of a sum whose largest is 1, so that a rough one may give 0 for a subnormal.
template <bool kRough, typename C>
PHI_INLINE C ExpOfTerm(C a) {
#ifdef __CUDA_ARCH__
  if constexpr (kRough) {
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(a) : "f"(a * std::numbers::log2e_v<float>));
    return a;
  }
#endif
  return ExpOfNegative<kRough>(a);
}

// For a >= 1.
template <bool kRough, typename C>
PHI_INLINE C Reciprocal(C a) {
#ifdef __CUDA_ARCH__
  if constexpr (kRough) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(a));
    return a;
  }
#endif
  return 1 / a;
}

template <bool kRough = false, typename C>
PHI_INLINE C Sigmoid(C a) {
  const C small = ExpOfNegative<kRough>(-std::fabs(a));
  const C numerator = a < 0 ? small : 1;
  return kRough ? numerator * Reciprocal<kRough>(1 + small) : numerator / (1 + small);
}

// The coefficients go from the highest power down.
template <typename... Lower>
PHI_INLINE float Polynomial(float x, float highest, Lower... lower) {
  ((highest = std::fma(highest, x, lower)), ...);
  return highest;
}

// erfc(x) = exp(-x^2) t P(t), with t = 1 / (1 + x / 2) and P fitted on [0, 10.2].
template <bool kRough = false, typename C>
PHI_INLINE C Erfc(C a) {
  if constexpr (std::is_same_v<C, double>) {
    return std::erfc(a);
  } else {
    const float x = std::fabs(a);
    const float t = Reciprocal<kRough>(std::fma(0.5F, x, 1.0F));
    float tail = t * ExpOfNegative<kRough>(-x * x);
    if constexpr (kRough) {
      tail *= Polynomial(t, 0.0878481697F, -0.355486224F, 0.387475671F, 0.0391252023F, 0.281042498F,
                         0.27766805F, 0.282325215F);
    } else {
      const float fit = Polynomial(t - 0.5F, 0.0361237414F, -0.0125113698F, -0.0758848861F,
                                   0.0533756167F, 0.0979925767F, -0.103624649F, -0.172044605F,
                                   0.14576748F, 0.55894351F, 0.687160671F, 0.510791361F);
      // exp magnifies what rounding took from x^2, so that is put back.
      const float lost = x < 11 ? std::fma(-x, x, x * x) : 0;
      tail *= std::fma(fit, lost, fit);
    }
    return a < 0 ? 2 - tail : tail;
  }
}

}  // namespace phi::inline v1::math
