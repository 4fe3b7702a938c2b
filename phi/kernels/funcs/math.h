#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "phi/common/macros.h"
#include "phi/common/small_float.h"

// The functions of the formula language, for one element on either device. C is bool, an integer
// type, float or double. Integer overflow wraps.
namespace phi::inline v1::math {

template <typename C>
inline constexpr bool kIsFloat = std::is_floating_point_v<C>;

// The type in which C's sums and products wrap.
template <typename C>
using Wrapping =
    std::conditional_t<kIsFloat<C>, C, std::conditional_t<sizeof(C) == 8, uint64_t, uint32_t>>;

template <typename C>
PHI_INLINE C Constant(double value) {
  return static_cast<C>(static_cast<std::conditional_t<kIsFloat<C>, double, int64_t>>(value));
}

#define PHI_MATH_WRAPPING(Name, symbol)                                                    \
  template <typename C>                                                                    \
  PHI_INLINE C Name(C a, C b) {                                                            \
    return static_cast<C>(static_cast<Wrapping<C>>(a) symbol static_cast<Wrapping<C>>(b)); \
  }
PHI_MATH_WRAPPING(Add, +)
PHI_MATH_WRAPPING(Subtract, -)
PHI_MATH_WRAPPING(BitwiseAnd, &)
PHI_MATH_WRAPPING(BitwiseOr, |)
PHI_MATH_WRAPPING(BitwiseXor, ^)
#undef PHI_MATH_WRAPPING

#define PHI_MATH_TEST(Name, symbol) \
  template <typename C>             \
  PHI_INLINE bool Name(C a, C b) {  \
    return a symbol b;              \
  }
PHI_MATH_TEST(Less, <)
PHI_MATH_TEST(LessEqual, <=)
PHI_MATH_TEST(Greater, >)
PHI_MATH_TEST(GreaterEqual, >=)
PHI_MATH_TEST(Equal, ==)
PHI_MATH_TEST(NotEqual, !=)
PHI_MATH_TEST(And, &)
PHI_MATH_TEST(Or, |)
#undef PHI_MATH_TEST

#define PHI_MATH_LIBRARY(Name, function) \
  template <typename C>                  \
  PHI_INLINE C Name(C a) {               \
    return std::function(a);             \
  }
PHI_MATH_LIBRARY(Floor, floor)
PHI_MATH_LIBRARY(Sqrt, sqrt)
PHI_MATH_LIBRARY(Exp, exp)
PHI_MATH_LIBRARY(Log, log)
PHI_MATH_LIBRARY(Log1p, log1p)
PHI_MATH_LIBRARY(Sin, sin)
PHI_MATH_LIBRARY(Cos, cos)
PHI_MATH_LIBRARY(Tanh, tanh)
PHI_MATH_LIBRARY(Erf, erf)
PHI_MATH_LIBRARY(Erfc, erfc)
#undef PHI_MATH_LIBRARY

#ifndef __CUDACC__
// The C library's functions are a call for each element. These have no branch, so loops vectorise.
template <>
PHI_INLINE float Exp(float a) {
  constexpr float kRounder = 0x1.8p23F;
  const float x = a < -104 ? -104 : a > 89 ? 89 : a;
  const float shifted = x * 1.44269504F + kRounder;
  const float n = shifted - kRounder;
  // ln 2 in two parts, the first of which multiplies exactly.
  const float r = (x - n * 0x1.62e4p-1F) - n * 0x1.7f7d1cp-20F;
  const float tail =
      0.5F +
      r * (1 / 6.0F + r * (1 / 24.0F + r * (1 / 120.0F + r * (1 / 720.0F + r * (1 / 5040.0F)))));
  // 2^n in two factors, so that subnormal and huge results come out too.
  const int32_t power = BitCast<int32_t>(shifted) - BitCast<int32_t>(kRounder);
  const auto two_to = [](int32_t exponent) {
    return BitCast<float>(static_cast<uint32_t>(exponent + 127) << 23);
  };
  return (1 + (r + r * r * tail)) * two_to(power >> 1) * two_to(power - (power >> 1));
}

// erfc(x) = exp(-x^2) t P(t - 1/2) with t = 1 / (1 + x / 2). P is a least-squares fit on [0, 10.2].
template <>
PHI_INLINE float Erfc(float a) {
  constexpr float kFit[] = {0.0361237414F, -0.0125113698F, -0.0758848861F, 0.0533756167F,
                            0.0979925767F, -0.103624649F,  -0.172044605F,  0.14576748F,
                            0.55894351F,   0.687160671F,   0.510791361F};
  const float x = std::fabs(a) > 10.2F ? 10.2F : std::fabs(a);
  const float t = 1 / (1 + 0.5F * x);
  float fit = 0;
#pragma GCC unroll 11
  for (const float coefficient : kFit) fit = fit * (t - 0.5F) + coefficient;
  // x^2 in two parts, the first exact, since exp magnifies an error in its argument.
  const auto high = BitCast<float>(BitCast<uint32_t>(x) & 0xfffff000);
  const float d = (high - x) * (high + x);
  const float rest = 1 + d * (1 + d * (0.5F + d * (1 / 6.0F + d * (1 / 24.0F + d * (1 / 120.0F)))));
  const float tail = t * fit * rest * Exp(-high * high);
  return a < 0 ? 2 - tail : tail;
}
#endif

PHI_INLINE bool Not(bool a) { return !a; }

template <typename C>
PHI_INLINE C Multiply(C a, C b) {
  const Wrapping<C> product = static_cast<Wrapping<C>>(a) * static_cast<Wrapping<C>>(b);
  return static_cast<C>(product);
}

template <typename C>
PHI_INLINE C Where(bool condition, C a, C b) {
#ifndef __CUDACC__
  // GCC does not vectorise a select whose condition is the same for the whole loop.
  if constexpr (std::is_same_v<C, float>) {
    const uint32_t mask = condition ? ~0U : 0U;
    return BitCast<float>((BitCast<uint32_t>(a) & mask) | (BitCast<uint32_t>(b) & ~mask));
  }
#endif
  return condition ? a : b;
}

template <typename C>
PHI_INLINE C Negate(C a) {
  if constexpr (kIsFloat<C>) return -a;
  return Subtract(C{}, a);
}

template <typename C>
PHI_INLINE C BitwiseNot(C a) {
  return BitwiseXor(a, static_cast<C>(-1));
}

template <typename C>
PHI_INLINE C Abs(C a) {
  if constexpr (kIsFloat<C>) return std::fabs(a);
  return Less(a, C{}) ? Negate(a) : a;
}

template <typename C>
PHI_INLINE C Square(C a) {
  return Multiply(a, a);
}

// NaN wins from either side.
template <typename C>
PHI_INLINE C Maximum(C a, C b) {
  return Or(Greater(a, b), NotEqual(a, a)) ? a : b;
}

template <typename C>
PHI_INLINE C Minimum(C a, C b) {
  return Or(Less(a, b), NotEqual(a, a)) ? a : b;
}

template <typename C>
PHI_INLINE C Rsqrt(C a) {
  return 1 / Sqrt(a);
}

template <typename C>
PHI_INLINE C Sigmoid(C a) {
  const C small = Exp(-Abs(a));
  return (a < 0 ? small : 1) / (1 + small);
}

// Integers truncate.
template <typename C>
PHI_INLINE C Divide(C a, C b, [[maybe_unused]] bool& failed) {
  if constexpr (!kIsFloat<C>) {
    failed |= b == C{};
    if (b == C{}) return C{};
    // The lowest integer over -1 would trap.
    if (std::is_signed_v<C> && b == static_cast<C>(-1)) return Negate(a);
  }
  return static_cast<C>(a / b);
}

// What is left after a truncating division.
template <typename C>
PHI_INLINE C Rest(C a, C b, [[maybe_unused]] bool& failed) {
  if constexpr (kIsFloat<C>) {
    return std::fmod(a, b);
  } else {
    return Subtract(a, Multiply(Divide(a, b, failed), b));
  }
}

template <typename C>
PHI_INLINE bool SignsDiffer(C rest, C b) {
  return rest != C{} && Less(rest, C{}) != Less(b, C{});
}

// Takes the divisor's sign.
template <typename C>
PHI_INLINE C Remainder(C a, C b, bool& failed) {
  const C rest = Rest(a, b, failed);
  if constexpr (kIsFloat<C>) {
    if (rest == 0) return std::copysign(C{}, b);
  }
  return SignsDiffer(rest, b) ? Add(rest, b) : rest;
}

template <typename C>
PHI_INLINE C FloorDivide(C a, C b, bool& failed) {
  const C rest = Rest(a, b, failed);
  C quotient = Divide(a, b, failed);
  if constexpr (kIsFloat<C>) {
    if (b == 0) return quotient;
    // floor(a / b) is off by one where the quotient rounds up to an integer.
    quotient = std::rint((a - rest) / b);
  }
  return SignsDiffer(rest, b) ? Subtract(quotient, C{1}) : quotient;
}

// An integer to a negative power is the truncated reciprocal.
template <typename C>
PHI_INLINE C Pow(C a, C b, [[maybe_unused]] bool& failed) {
  if constexpr (kIsFloat<C>) {
    return std::pow(a, b);
  } else {
    if (Less(b, C{})) a = Divide(C{1}, a, failed);
    C result = 1;
    const auto exponent = static_cast<uint64_t>(b);
    for (uint64_t bits = Less(b, C{}) ? -exponent : exponent; bits != 0;
         bits >>= 1, a = Square(a)) {
      if ((bits & 1) != 0) result = Multiply(result, a);
    }
    return result;
  }
}

}  // namespace phi::inline v1::math
