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

template <typename C>
PHI_INLINE C RealPow(C a, C b) {
  return PHI_MATH_BY_DEVICE(std::pow, vector_math::Pow)(a, b);
}

template <typename C>
PHI_INLINE C Fmod(C a, C b) {
  return PHI_MATH_BY_DEVICE(std::fmod, vector_math::Fmod)(a, b);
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
  if constexpr (std::is_same_v<C, float>) {
    float rough;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(a));
    return kRough ? rough : std::fma(rough, std::fma(-std::fmin(a, 0x1p127F), rough, 1.0F), rough);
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
template <typename C, typename... Lower>
PHI_INLINE C Polynomial(C x, C highest, Lower... lower) {
  ((highest = std::fma(highest, x, lower)), ...);
  return highest;
}

// erfc(x) = exp(-x^2) t P(t). In float t = 1 / (1 + x / 2), and P is fitted on [0, 10.2]; in double
// t = 1 / (1 + x / 4), and on [0, 27.4].
template <bool kRough = false, typename C>
PHI_INLINE C Erfc(C a) {
  constexpr bool kIsDouble = std::is_same_v<C, double>;
#ifdef __CUDA_ARCH__
  if constexpr (kIsDouble) return std::erfc(a);
#endif
  const C x = std::fabs(a);
  const C t = Reciprocal<kRough>(std::fma(kIsDouble ? C{0.25} : C{0.5}, x, C{1}));
  C fit;
  if constexpr (kIsDouble) {
    fit = Polynomial(
        t - 0.5, 0.0009282759926094537, 0.00037218483643952416, -0.0039918293996323816,
        -0.00046599246668103445, 0.008133243055411675, 0.00259369981420973, -0.01386869201691624,
        -0.011689300111891121, 0.01922968670166352, 0.03862966827651811, -0.003722595903150343,
        -0.09052835162393727, -0.11649347409875115, 0.03596274353821717, 0.39117156143729725,
        0.8438417066429744, 1.2221042385605099, 1.392087497923369, 1.3234063515119256,
        1.0817076626264417, 0.7732087022652375, 0.48827436454044104, 0.27399891525012277);
  } else if constexpr (kRough) {
    fit = Polynomial(t, 0.0878481697F, -0.355486224F, 0.387475671F, 0.0391252023F, 0.281042498F,
                     0.27766805F, 0.282325215F);
  } else {
    fit = Polynomial(t - 0.5F, 0.0361237414F, -0.0125113698F, -0.0758848861F, 0.0533756167F,
                     0.0979925767F, -0.103624649F, -0.172044605F, 0.14576748F, 0.55894351F,
                     0.687160671F, 0.510791361F);
  }
  // exp magnifies what rounding took from x^2, so that is put back.
  if constexpr (!kRough) fit = std::fma(fit, x < 28 ? std::fma(-x, x, x * x) : 0, fit);
  const C tail = t * ExpOfNegative<kRough>(-x * x) * fit;
  return a < 0 ? 2 - tail : tail;
}

}  // namespace phi::inline v1::math
