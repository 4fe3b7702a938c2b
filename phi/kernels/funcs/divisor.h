#pragma once

#include <bit>
#include <cstdint>

#include "phi/common/macros.h"

namespace phi::inline v1::funcs {

// Division by a fixed number as a multiply, an add and a shift. Both operands are below 2^31.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(int64_t value)
      : value_(static_cast<uint32_t>(value)),
        shift_(std::bit_width(value_ - 1)),
        multiplier_(
            static_cast<uint32_t>((((uint64_t{1} << shift_) - value_) << 32) / value_ + 1)) {}

  PHI_INLINE uint32_t value() const { return value_; }

  // Returns the quotient, and leaves the remainder in `number`.
  PHI_INLINE uint32_t Split(uint32_t& number) const {
#ifdef __CUDA_ARCH__
    const uint32_t high = __umulhi(number, multiplier_);
#else
    const auto high = static_cast<uint32_t>(uint64_t{number} * multiplier_ >> 32);
#endif
    const uint32_t quotient = (high + number) >> shift_;
    number -= quotient * value_;
    return quotient;
  }

 private:
  uint32_t value_;
  uint32_t shift_;
  uint32_t multiplier_;
};

constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
// The length of the fewest equal pieces of at most `most`.
constexpr int64_t Evenly(int64_t length, int64_t most) {
  return CeilDiv(length, CeilDiv(length, most));
}
constexpr int64_t RoundUp(int64_t a, int64_t multiple) { return CeilDiv(a, multiple) * multiple; }

}  // namespace phi::inline v1::funcs
