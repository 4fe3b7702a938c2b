#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

#include "phi/common/macros.h"
#include "phi/common/small_float.h"

// The CPU's exp, log and their relatives, for float and double. The C library's are a call for each
// element; these have no branch, so loops over them vectorise.
namespace phi::inline v1::vector_math {

template <typename C>
struct Format {
  static constexpr bool kIsFloat = sizeof(C) == 4;
  using Bits = std::conditional_t<kIsFloat, uint32_t, uint64_t>;
  static constexpr int kMantissaBits = std::numeric_limits<C>::digits - 1;
  static constexpr Bits kBias = std::numeric_limits<C>::max_exponent - 1;
  static constexpr C kInfinity = std::numeric_limits<C>::infinity();
  static constexpr C kNaN = std::numeric_limits<C>::quiet_NaN();
  // Adding it rounds to an integer, which lands in the low bits.
  static constexpr C kRounder = kIsFloat ? 0x1.8p23 : 0x1.8p52;
  static constexpr C kLn2 = std::numbers::ln2_v<C>;
  static constexpr C kLn2Rest = kIsFloat ? -1.904654323148236e-9 : 2.3190468138462996e-17;
  // Beyond these, exp is 0 or infinite.
  static constexpr C kExpLowest = kIsFloat ? -104 : -746;
  static constexpr C kExpHighest = kIsFloat ? 89 : 710;
  static constexpr int kExpTerms = kIsFloat ? 7 : 13;
  static constexpr int kLogTerms = kIsFloat ? 4 : 10;
};

// 1/first! + x/(first + 1)! + ..., up to the term with 1/last!.
template <int kFirst, int kLast, int64_t kFactorial, typename C>
PHI_INLINE C ExpSeries(C x) {
  constexpr auto kCoefficient = static_cast<C>(1.0 / kFactorial);
  if constexpr (kFirst == kLast) {
    return kCoefficient;
  } else {
    return std::fma(ExpSeries<kFirst + 1, kLast, kFactorial*(kFirst + 1)>(x), x, kCoefficient);
  }
}

// 2/(2 first + 1) + 2x/(2 first + 3) + ..., from the series of 2 atanh.
template <int kFirst, int kLast, typename C>
PHI_INLINE C LogSeries(C x) {
  constexpr auto kCoefficient = static_cast<C>(2.0 / (2 * kFirst + 1));
  if constexpr (kFirst == kLast) {
    return kCoefficient;
  } else {
    return std::fma(LogSeries<kFirst + 1, kLast>(x), x, kCoefficient);
  }
}

// Enough for a result that is bound for a half type.
inline constexpr int kRoughExpTerms = 5;

// exp(x) = 2^power (1 + excess).
template <typename C, int kTerms = Format<C>::kExpTerms>
struct ExpParts {
  using F = Format<C>;
  using Bits = typename F::Bits;

  PHI_INLINE explicit ExpParts(C x) {
    const C shifted = std::fma(x, std::numbers::log2e_v<C>, F::kRounder);
    const C n = shifted - F::kRounder;
    C r = std::fma(n, -F::kLn2, x);
    if constexpr (kTerms > kRoughExpTerms) r = std::fma(n, -F::kLn2Rest, r);
    power = BitCast<Bits>(shifted) - BitCast<Bits>(F::kRounder);
    excess = std::fma(r * r, ExpSeries<2, kTerms, 2>(r), r);
  }

  static PHI_INLINE C TwoTo(Bits biased) { return BitCast<C>(biased << F::kMantissaBits); }

  Bits power;
  C excess;
};

template <typename C, int kTerms = Format<C>::kExpTerms>
PHI_INLINE C Exp(C a) {
  using F = Format<C>;
  const C above = F::kExpLowest > a ? F::kExpLowest : a;
  const ExpParts<C, kTerms> parts(F::kExpHighest < above ? F::kExpHighest : above);
  // 2^power in two factors, so that subnormal and huge results come out too.
  const auto both = parts.power + 2 * F::kBias;
  const C first = parts.TwoTo(both >> 1);
  return std::fma(parts.excess, first, first) * parts.TwoTo(both - (both >> 1));
}

// The same in fewer steps, for a <= 0.
template <typename C, int kTerms = Format<C>::kExpTerms>
PHI_INLINE C ExpOfNegative(C a) {
  using F = Format<C>;
  // 2^power is formed 2^64 times too large, which at this limit makes it 0.
  constexpr C kLowest = -(F::kBias + C{64}) * F::kLn2;
  const ExpParts<C, kTerms> parts(kLowest > a ? kLowest : a);
  const C scale = parts.TwoTo(parts.power + F::kBias + 64);
  return std::fma(parts.excess, scale, scale) * C{0x1p-64};
}

template <typename C>
PHI_INLINE C Tanh(C a) {
  const ExpParts<C> parts(std::fabs(a) > 20 ? 40 : 2 * std::fabs(a));
  const C scale = parts.TwoTo(parts.power + Format<C>::kBias);
  const C expm1 = std::fma(parts.excess, scale, scale - 1);
  return std::copysign(expm1 / (expm1 + 2), a);
}

template <typename C, int kTerms = Format<C>::kLogTerms>
PHI_INLINE C Log(C a) {
  using F = Format<C>;
  using Bits = typename F::Bits;
  const bool is_subnormal = a < std::numeric_limits<C>::min();
  // a = 2^n (1 + f), with 1 + f between the square roots of 1/2 and 2.
  const auto root_half = BitCast<Bits>(std::numbers::sqrt2_v<C> / 2);
  const Bits bits =
      BitCast<Bits>(is_subnormal ? a * C{0x1p64} : a) + (BitCast<Bits>(C{1}) - root_half);
  const C n = BitCast<C>(BitCast<Bits>(F::kRounder) + (bits >> F::kMantissaBits)) -
              (is_subnormal ? F::kRounder + F::kBias + 64 : F::kRounder + F::kBias);
  const C f = BitCast<C>((bits & ((Bits{1} << F::kMantissaBits) - 1)) + root_half) - 1;
  const C s = f / (2 + f);
  const C small = std::fma(s, std::fma(s * s, LogSeries<1, kTerms>(s * s), -f), n * F::kLn2Rest);
  const C result = std::fma(n, F::kLn2, f + small);
  const C unusual = a == 0 ? -F::kInfinity : a < 0 ? F::kNaN : a;
  return ((a > 0) & (a < F::kInfinity)) ? result : unusual;
}

template <typename C>
PHI_INLINE C Log1p(C a) {
  const C sum = 1 + a;
  const C lost = (a - (sum - 1)) / sum;
  return sum == 1 ? a : Log(sum) + (std::isnan(lost) ? 0 : lost);
}

PHI_INLINE float Pow(float a, float b) {
  using F = Format<float>;
  const double exponent = b * Log<double, 6>(std::fabs(a));
  const float size = std::fabs(a) == 1 && std::fabs(b) == F::kInfinity
                         ? 1
                         : static_cast<float>(Exp<double, 9>(exponent));
  const bool is_whole = std::rint(b) == b;
  const bool is_odd = is_whole & (std::rint(b / 2) != b / 2);
  const float result = ((a < 0) & (a > -F::kInfinity) & !is_whole) ? F::kNaN
                       : is_odd                                    ? std::copysign(size, a)
                                                                   : size;
  return ((b == 0) | (a == 1)) ? 1 : result;
}

}  // namespace phi::inline v1::vector_math
