#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "phi/common/macros.h"
#include "phi/common/small_float.h"
#include "phi/kernels/funcs/transcendental.h"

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

// A float becomes an integer by truncation, held to the integer's range; NaN becomes 0.
template <typename To, typename From>
PHI_INLINE To Convert(From value) {
  if constexpr (kIsFloat<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    constexpr To kHighest = std::numeric_limits<To>::max();
    constexpr auto kLowest = static_cast<From>(std::numeric_limits<To>::min());
    constexpr From kBeyond = 2 * static_cast<From>((kHighest >> 1) + 1);
    const From inside = value < kLowest ? kLowest : value < kBeyond ? value : 0;
    return value >= kBeyond ? kHighest : static_cast<To>(inside);
  } else if constexpr (kIsSmallFloat<To> && sizeof(From) <= 2) {
    return To(static_cast<float>(value));
  } else {
    return static_cast<To>(value);
  }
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
  if constexpr (kIsFloat<C>) {
    using Bits = typename vector_math::Format<C>::Bits;
    const Bits mask = Bits{0} - condition;
    return BitCast<C>((BitCast<Bits>(a) & mask) | (BitCast<Bits>(b) & ~mask));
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

template <typename C>
PHI_INLINE C NaNOr(C a, C otherwise) {
  return NotEqual(a, a) ? a : otherwise;
}

// NaN wins from either side.
template <typename C>
PHI_INLINE C Maximum(C a, C b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<C, float>) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#endif
  return NaNOr(a, a > b ? a : b);
}

template <typename C>
PHI_INLINE C Minimum(C a, C b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<C, float>) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#endif
  return NaNOr(a, a < b ? a : b);
}

// Integers truncate.
template <typename C>
PHI_INLINE C Divide(C a, C b, [[maybe_unused]] bool& failed) {
  if constexpr (!kIsFloat<C>) {
    failed |= b == C{};
    // The lowest integer over -1 would trap.
    const bool negates = std::is_signed_v<C> && b == static_cast<C>(-1);
    const C divisor = Or(b == C{}, negates) ? C{1} : b;
#ifdef __CUDA_ARCH__
    using Exact = C;
#else
    // Floats divide in vectors, and one with twice the bits truncates to the same quotient.
    using Exact =
        std::conditional_t<sizeof(C) == 8, C, std::conditional_t<sizeof(C) == 4, double, float>>;
#endif
    const auto quotient = static_cast<C>(static_cast<Exact>(a) / static_cast<Exact>(divisor));
    return negates ? Negate(quotient) : quotient;
  } else {
    return a / b;
  }
}

// What is left after a truncating division.
template <typename C>
PHI_INLINE C Rest(C a, C b, [[maybe_unused]] bool& failed) {
  if constexpr (kIsFloat<C>) {
    return Fmod(a, b);
  } else {
    return Subtract(a, Multiply(Divide(a, b, failed), b));
  }
}

template <typename C>
PHI_INLINE bool SignsDiffer(C rest, C b) {
  return Or(And(Less(rest, C{}), Greater(b, C{})), And(Greater(rest, C{}), Less(b, C{})));
}

// Takes the divisor's sign.
template <typename C>
PHI_INLINE C Remainder(C a, C b, bool& failed) {
  const C rest = Rest(a, b, failed);
  const C result = Add(rest, Where(SignsDiffer(rest, b), b, C{}));
  if constexpr (kIsFloat<C>) return std::copysign(result, b);
  return result;
}

template <typename C>
PHI_INLINE C FloorDivide(C a, C b, bool& failed) {
  const C rest = Rest(a, b, failed);
  C quotient = Divide(a, b, failed);
  // floor(a / b) is off by one where the quotient rounds up to an integer.
  if constexpr (kIsFloat<C>) quotient = std::rint(Where(b == 0, a, a - rest) / b);
  return Subtract(quotient, Where(SignsDiffer(rest, b), C{1}, C{}));
}

// An integer to a negative power is the truncated reciprocal.
template <typename C>
PHI_INLINE C Pow(C a, C b, [[maybe_unused]] bool& failed) {
  if constexpr (kIsFloat<C>) {
    return RealPow(a, b);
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
