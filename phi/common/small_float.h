#pragma once

#include <cstdint>
#include <type_traits>

#include "phi/common/macros.h"

namespace phi::inline v1 {

template <typename To, typename From>
PHI_INLINE To BitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  return __builtin_bit_cast(To, from);
}

// Rounds to odd at 12 bits of mantissa, two more than any SmallFloat has, so that a second rounding
// gives what a direct one would. A float holds that exactly, unless it is bound for 0 or infinity.
PHI_INLINE float RoundToOddFloat(double value) {
  constexpr uint64_t kDropped = (uint64_t{1} << (52 - 12)) - 1;
  const auto word = BitCast<uint64_t>(value);
  return static_cast<float>(BitCast<double>((word | ((word & kDropped) + kDropped)) & ~kDropped));
}

// The high 16 bits are the nearest bfloat16.
PHI_INLINE uint32_t RoundInHighHalf(float value) {
  const auto word = BitCast<uint32_t>(value);
  const uint32_t rounded = word + 0x7fff + (word >> 16 & 1);
  return __builtin_isnan(value) ? ~0U >> 1 : rounded;
}

// A storage format narrower than float. Conversions round to nearest, ties to even. A format with
// no infinity turns an overflow into NaN.
template <int kExponentBits, int kMantissaBits, bool kHasInfinity = true>
struct PHI_API SmallFloat {
  using Bits = std::conditional_t<(kExponentBits + kMantissaBits > 7), uint16_t, uint8_t>;

  Bits bits;

  SmallFloat() = default;
  PHI_INLINE explicit SmallFloat(float value) : bits(Encode(value)) {}
  PHI_INLINE explicit SmallFloat(double value) : bits(Encode(RoundToOddFloat(value))) {}
  template <typename Integer>
    requires std::is_integral_v<Integer>
  PHI_INLINE explicit SmallFloat(Integer value) : SmallFloat(static_cast<double>(value)) {}

  PHI_INLINE explicit operator float() const { return Decode(bits); }
  PHI_INLINE explicit operator double() const { return Decode(bits); }

 private:
  static constexpr bool kIsHalf = kExponentBits == 5 && kMantissaBits == 10;
  static constexpr bool kIsBrain = kExponentBits == 8;
  static constexpr int kSignShift = kExponentBits + kMantissaBits;
  static constexpr int kDroppedBits = 23 - kMantissaBits;
  static constexpr uint32_t kRebias = (128U - (1U << (kExponentBits - 1))) << 23;
  static constexpr uint32_t kNaN = (1U << kSignShift) - 1;
  static constexpr uint32_t kOverflow =
      kHasInfinity ? kNaN >> kMantissaBits << kMantissaBits : kNaN;
  static constexpr uint32_t kFloatInfinity = 0x7f800000;
  // The float whose last place is this format's smallest subnormal.
  static constexpr uint32_t kSubnormalCarrier = kRebias + ((kDroppedBits + 1U) << 23);

  static PHI_INLINE Bits Encode(float value) {
#ifdef __CUDA_ARCH__
    if constexpr (kIsHalf || kIsBrain) {
      uint16_t result;
      if constexpr (kIsHalf) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(value));
      if constexpr (kIsBrain) asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result) : "f"(value));
      return result;
    }
#endif
    if constexpr (kIsBrain) return static_cast<Bits>(RoundInHighHalf(value) >> 16);
    const auto word = BitCast<uint32_t>(value);
    const uint32_t magnitude = word & 0x7fffffff;
    const uint32_t rebiased = magnitude - kRebias;
    const uint32_t half_place = (1U << (kDroppedBits - 1)) - 1 + ((rebiased >> kDroppedBits) & 1);
    uint32_t result = (rebiased + half_place) >> kDroppedBits;
    if (magnitude < kRebias + (1U << 23)) {
      const float carried = BitCast<float>(magnitude) + BitCast<float>(kSubnormalCarrier);
      result = BitCast<uint32_t>(carried) - kSubnormalCarrier;
    }
    if (result > kOverflow) result = kOverflow;
    if (magnitude > kFloatInfinity) result = kNaN;
    return static_cast<Bits>(result | (word >> 31 << kSignShift));
  }

  static PHI_INLINE float Decode(Bits encoded) {
    if constexpr (kIsBrain) return BitCast<float>(uint32_t{encoded} << 16);
#ifdef __CUDA_ARCH__
    if constexpr (kIsHalf) {
      float result;
      asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(encoded));
      return result;
    }
#endif
    const uint32_t magnitude = encoded & kNaN;
    uint32_t word = (magnitude << kDroppedBits) + kRebias;
    if (magnitude >> kMantissaBits == 0) {
      const auto carried = BitCast<float>(kSubnormalCarrier + magnitude);
      word = BitCast<uint32_t>(carried - BitCast<float>(kSubnormalCarrier));
    }
    if (magnitude >= kOverflow) word |= kFloatInfinity;
    return BitCast<float>(word | (uint32_t{encoded} >> kSignShift << 31));
  }
};

using float16 = SmallFloat<5, 10>;
using bfloat16 = SmallFloat<8, 7>;
using float8_e4m3fn = SmallFloat<4, 3, false>;
using float8_e5m2 = SmallFloat<5, 2>;

template <typename T>
inline constexpr bool kIsSmallFloat = false;
template <int kExponentBits, int kMantissaBits, bool kHasInfinity>
inline constexpr bool kIsSmallFloat<SmallFloat<kExponentBits, kMantissaBits, kHasInfinity>> = true;

}  // namespace phi::inline v1
