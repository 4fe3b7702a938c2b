#include <cmath>

#include "tests/harness/move_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(Arange, MoveTest);

TEST_P(Arange, CountsInEveryDtypeAndLayout) {
  for (const DataType dtype : DataTypesOf("arange")) {
    const int64_t end = SizeOf(dtype) == 1 ? 127 : 9000;
    const Array expected =
        Array::Generate(dtype, {(end - 3) / 2}, [](int64_t i) { return 4 + 2 * i; });
    for (const Layout layout : {Layout::kUnaligned, Layout::kSpread, Layout::kReversed}) {
      ExpectOutput(expected, layout, [&](DenseTensor* out) {
        Call("arange", dtype, {}, {Scalar(4), Scalar(end), Scalar(2), dtype, Place()}, {out});
      });
    }
  }
}

TEST_P(Arange, KnownAnswers) {
  EXPECT_EQ(Read(api::arange(context(), 5, -1, -2)), Array::Of<int64_t>({3}, {5, 3, 1}));
  EXPECT_EQ(Read(api::arange(context(), 0, 2.5)), Array::Of<int64_t>({3}, {0, 1, 2}));
  EXPECT_EQ(api::arange(context(), 5, 1).dims(), DDim({0}));
  EXPECT_EQ(Read(api::arange(context(), 254, 256, 1, DataType::UINT8)),
            Array::Of<uint8_t>({2}, {254, 255}));
  EXPECT_EQ(Read(api::arange(context(), INT64_MIN, INT64_MAX, INT64_MAX)),
            Array::Of<int64_t>({3}, {INT64_MIN, -1, INT64_MAX - 1}));
  EXPECT_EQ(Read(api::arange(context(), 1, 0, -0.25, DataType::FLOAT32)),
            Array::Of<float>({4}, {1, 0.75, 0.5, 0.25}));
  const Array tenths = Read(api::arange(context(), 0, 1e5, 0.1, DataType::FLOAT32));
  EXPECT_EQ(tenths.at(999990).to<float>(), 99999);
  EXPECT_EQ(tenths.numel(), 1000000);
}

TEST_P(Arange, RefusesNumbersThatCannotBe) {
  EXPECT_REFUSED(api::arange(context(), 0, 1, 0), INVALID_ARGUMENT,
                 "arange: start, end and step must be finite, and step not 0");
  for (const double end : {HUGE_VAL, std::nan("")})
    EXPECT_REFUSED(api::arange(context(), 0, end), INVALID_ARGUMENT, "must be finite");
  EXPECT_REFUSED(api::arange(context(), 0, 1, 0.5), INVALID_ARGUMENT,
                 "step must be a whole number, got 0.5");
  EXPECT_REFUSED(api::arange(context(), 0, 129, 1, DataType::INT8), INVALID_ARGUMENT,
                 "must fit in int8");
  EXPECT_REFUSED(api::arange(context(), -1, 1, 1, DataType::UINT8), INVALID_ARGUMENT,
                 "must fit in uint8");
  EXPECT_REFUSED(api::arange(context(), 0, 1, 1e-300, DataType::FLOAT32), INVALID_ARGUMENT,
                 "needs more than 2^58 bytes");
}

}  // namespace
}  // namespace phi::test
