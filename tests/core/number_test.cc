#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "phi/common/scalar.h"
#include "tests/harness/errors.h"

namespace phi::test {
namespace {

// Every finite value against the format's definition, and every tie between two of them.
template <typename T>
void CheckFormat(int mantissa_bits, int bias, int finite_codes) {
  const auto value_of = [&](int code) {
    const int exponent = code >> mantissa_bits;
    const int mantissa =
        code - (exponent << mantissa_bits) + (exponent > 0 ? 1 << mantissa_bits : 0);
    return std::ldexp(mantissa, std::max(exponent, 1) - bias - mantissa_bits);
  };
  for (int code = 0; code < finite_codes; ++code) {
    const double value = value_of(code);
    const double tie = (value + value_of(code + 1)) / 2;
    ASSERT_EQ(T(value).bits, code);
    ASSERT_EQ(static_cast<double>(T(-value)), -value);
    ASSERT_EQ(T(tie).bits, code + code % 2);
    ASSERT_EQ(T(std::nextafter(tie, 0.0)).bits, code);
    ASSERT_EQ(T(std::nextafter(tie, 1e300)).bits, code + 1);
  }
  EXPECT_FALSE(std::isfinite(static_cast<float>(T(1e300))));
  EXPECT_EQ(T(1e-42).bits, 0);
  EXPECT_TRUE(std::isnan(static_cast<float>(T(std::numeric_limits<float>::quiet_NaN()))));
  // Its payload is all in the bits that are dropped.
  EXPECT_TRUE(std::isnan(static_cast<float>(T(BitCast<double>(uint64_t{0x7ff0000000000001})))));
}

TEST(SmallFloat, RoundsOnceToNearestEven) {
  CheckFormat<float16>(10, 15, 0x7c00);
  CheckFormat<bfloat16>(7, 127, 0x7f80);
  CheckFormat<float8_e5m2>(2, 15, 0x7c);
  CheckFormat<float8_e4m3fn>(3, 7, 0x7f);
}

TEST(Scalar, KeepsWideIntegersExact) {
  EXPECT_EQ(Scalar(INT64_MAX - 1).to<int64_t>(), INT64_MAX - 1);
  EXPECT_EQ(Scalar(UINT64_MAX).to<uint64_t>(), UINT64_MAX);
  EXPECT_EQ(Scalar(-2.9).to<int8_t>(), -2);
}

TEST(Scalar, RefusesWhatDoesNotFit) {
  EXPECT_REFUSED(Scalar(-1).to<uint8_t>(), INVALID_ARGUMENT, "the number -1 does not fit in uint8");
  EXPECT_REFUSED(Scalar(std::nan("")).to<int32_t>(), INVALID_ARGUMENT, "does not fit in int32");
  EXPECT_REFUSED(Scalar(0x1p63).to<int64_t>(), INVALID_ARGUMENT, "does not fit in int64");
  EXPECT_REFUSED(Scalar(complex64{1, 2}).to<float>(), INVALID_ARGUMENT,
                 "(1, 2i) does not fit in float32");
}

}  // namespace
}  // namespace phi::test
