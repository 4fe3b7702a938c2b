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

// a = 2^n (1 + f), with 1 + f between the square roots of 1/2 and 2.
template <typename C>
struct LogParts {
  PHI_INLINE explicit LogParts(C a) {
    using F = Format<C>;
    using Bits = typename F::Bits;
    const bool is_subnormal = a < std::numeric_limits<C>::min();
    const auto root_half = BitCast<Bits>(std::numbers::sqrt2_v<C> / 2);
    const Bits bits =
        BitCast<Bits>(is_subnormal ? a * C{0x1p64} : a) + (BitCast<Bits>(C{1}) - root_half);
    n = BitCast<C>(BitCast<Bits>(F::kRounder) + (bits >> F::kMantissaBits)) -
        (is_subnormal ? F::kRounder + F::kBias + 64 : F::kRounder + F::kBias);
    f = BitCast<C>((bits & ((Bits{1} << F::kMantissaBits) - 1)) + root_half) - 1;
  }

  C n;
  C f;
};

// `usual` is the logarithm if a is positive and finite.
template <typename C>
PHI_INLINE C LogOrLimit(C a, C usual) {
  using F = Format<C>;
  const C unusual = a == 0 ? -F::kInfinity : a < 0 ? F::kNaN : a;
  return ((a > 0) & (a < F::kInfinity)) ? usual : unusual;
}

template <typename C, int kTerms = Format<C>::kLogTerms>
PHI_INLINE C Log(C a) {
  using F = Format<C>;
  const auto [n, f] = LogParts<C>(a);
  const C s = f / (2 + f);
  const C small = std::fma(s, std::fma(s * s, LogSeries<1, kTerms>(s * s), -f), n * F::kLn2Rest);
  return LogOrLimit(a, std::fma(n, F::kLn2, f + small));
}

template <typename C>
PHI_INLINE C Log1p(C a) {
  const C sum = 1 + a;
  const C lost = (a - (sum - 1)) / sum;
  return sum == 1 ? a : Log(sum) + (std::isnan(lost) ? 0 : lost);
}

PHI_INLINE float PowOfPositive(float a, float b) {
  return static_cast<float>(Exp<double, 9>(b * Log<double, 6>(a)));
}

// exp multiplies the logarithm's error by up to 700, so each `x_rest` keeps what x has lost.
PHI_INLINE double PowOfPositive(double a, double b) {
  // n times the first of these is exact.
  constexpr double kLn2 = 0x1.62e42fefa38p-1;
  constexpr double kLn2Rest = 0x1.ef35793c7673p-45;
  constexpr double kTwoThirds = 2.0 / 3;
  constexpr double kTwoThirdsRest = 0x1p-53 / 3;
  const auto [n, f] = LogParts<double>(a);
  const double sum = 2 + f;
  const double inverse = 1 / sum;
  const double s = f * inverse;
  const double s_rest = std::fma(-s, (2 - sum) + f, std::fma(-s, sum, f)) * inverse;
  const double square = s * s;
  const double cube = square * s;
  const double cube_rest = std::fma(std::fma(s, s, -square), s, std::fma(square, s, -cube));
  const double cubic = cube * kTwoThirds;
  const double cubic_rest = std::fma(
      cube_rest, kTwoThirds, std::fma(cube, kTwoThirdsRest, std::fma(cube, kTwoThirds, -cubic)));
  const double linear = std::fma(n, kLn2, 2 * s);
  const double leading = linear + cubic;
  const double lost = (std::fma(n, kLn2, -linear) + 2 * s) + ((linear - leading) + cubic);
  const double small = std::fma(2 * s_rest, 1 + square, std::fma(n, kLn2Rest, lost + cubic_rest));
  const double trailing = std::fma(cube * square, LogSeries<2, 12>(square), small);
  const double log = leading + trailing;
  const double power = b * LogOrLimit(a, log);
  const double power_rest = std::fma(b, (leading - log) + trailing, std::fma(b, log, -power));
  return Exp(power) * (std::fabs(power) < 1000 ? 1 + power_rest : 1);
}

template <typename C>
PHI_INLINE C Pow(C a, C b) {
  using F = Format<C>;
  // NOLINTNEXTLINE(misc-redundant-expression): false of NaN
  const C size = PowOfPositive(std::fabs(a), std::fabs(a) == 1 && b == b ? C{0} : b);
  const bool is_whole = std::rint(b) == b;
  const bool is_odd = is_whole & (std::rint(b / 2) != b / 2);
  const C result = ((a < 0) & (a > -F::kInfinity) & !is_whole) ? F::kNaN
                   : is_odd                                    ? std::copysign(size, a)
                                                               : size;
  return ((b == 0) | (a == 1)) ? 1 : result;
}

// Each step takes an exact multiple of `unit` away, which leaves 48 fewer bits for the next.
template <int kSteps>
PHI_INLINE double LessMultiples(double rest, double unit, double inverse) {
  constexpr double kRounder = Format<double>::kRounder;
  rest = std::fma(kRounder - std::fma(rest, inverse, kRounder), unit, rest);
  if constexpr (kSteps == 1) {
    return rest;
  } else {
    return LessMultiples<kSteps - 1>(rest, unit * 0x1p-48, inverse * 0x1p48);
  }
}

PHI_INLINE float Fmod(float a, float b) {
  const double size = std::fabs(b);
  const double rest = LessMultiples<6>(std::fabs(a), size * 0x1p240, 0x1p-240 / size);
  const auto result = static_cast<float>(rest + (rest < 0 ? size : 0));
  return std::fabs(a) < std::fabs(b) ? a : std::copysign(result, a);
}

// The C library's goes bit by bit, which only a huge quotient needs.
PHI_INLINE double Fmod(double a, double b) {
  const double size = std::fabs(b);
  const double quotient = std::fabs(a) / size;
  if (!(quotient < 0x1p51 && size < Format<double>::kInfinity)) return std::fmod(a, b);
  const double rest = std::fma(-std::floor(quotient), size, std::fabs(a));
  return std::copysign(rest < 0 ? rest + size : rest, a);
}

}  // namespace phi::inline v1::vector_math
