#include <cmath>

#include "tests/harness/kernel_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(Promoting, KernelTest);

TEST(PromoteTypes, FollowsTheArrayApi) {
  using enum DataType;
  for (const auto& [a, b, common] :
       std::vector<std::array<DataType, 3>>{{INT8, UINT8, INT16},
                                            {UINT8, INT16, INT16},
                                            {INT32, INT64, INT64},
                                            {BOOL, UINT8, UINT8},
                                            {INT64, FLOAT16, FLOAT16},
                                            {FLOAT16, BFLOAT16, FLOAT32},
                                            {BFLOAT16, FLOAT64, FLOAT64},
                                            {FLOAT32, COMPLEX64, UNDEFINED}}) {
    EXPECT_EQ(PromoteTypes(a, b), common);
    EXPECT_EQ(PromoteTypes(b, a), common);
  }
}

TEST_P(Promoting, MixedTensorsAndNumbersMeetInOneDtype) {
  const DenseTensor bytes = Tensor<uint8_t>({2}, {200, 1});
  EXPECT_EQ(Read(api::add(context(), bytes, Tensor<int8_t>({}, {-3}))),
            Array::Of<int16_t>({2}, {197, -2}));
  EXPECT_EQ(Read(api::subtract(context(), 255, bytes)), Array::Of<uint8_t>({2}, {55, 254}));
  EXPECT_EQ(Read(api::multiply(context(), bytes, 0.5)), Array::Of<float>({2}, {100, 0.5}));
  EXPECT_EQ(Read(api::add(context(), Tensor<double>({}, {1}), 0.1)), Array::Of<double>({}, {1.1}));
  EXPECT_EQ(Read(api::where(context(), api::less_than(context(), bytes, 7), 1, 2)),
            Array::Of<int64_t>({2}, {2, 1}));
  EXPECT_REFUSED(api::add(context(), bytes, 256), INVALID_ARGUMENT,
                 "add: the number 256 does not fit in uint8");
  EXPECT_REFUSED(api::add(context(), bytes, Make(DataType::COMPLEX64, {}).tensor()), INVALID_TYPE,
                 "add: uint8 and complex64 have no common dtype");
}

TEST_P(Promoting, ANumberMayRoundButNotToInfinityOrZero) {
  const DenseTensor halves = Tensor<float16>({1}, {float16(60000)});
  EXPECT_REFUSED(api::divide(context(), halves, 65536), INVALID_ARGUMENT,
                 "divide: the number 65536 would become inf in float16");
  EXPECT_REFUSED(api::multiply(context(), halves, 1e-8), INVALID_ARGUMENT, "would become 0");
  EXPECT_REFUSED(api::multiply(context(), Tensor<float>({}, {0}), 1e300), INVALID_ARGUMENT,
                 "would become inf in float32");
  EXPECT_REFUSED(api::add(context(), halves, Scalar(complex128{0, 1})), INVALID_ARGUMENT,
                 "does not fit in float16");
  EXPECT_EQ(Read(api::minimum(context(), halves, INFINITY)), Read(halves));
  EXPECT_EQ(Read(api::minimum(context(), halves, 65519)), Read(halves));
  EXPECT_EQ(Read(api::scale(context(), halves, 1.0 / 65536)),
            Array::Of<float16>({1}, {float16(60000.0 / 65536)}));
}

TEST_P(Promoting, InPlaceKeepsTheDtypeOrIsRefused) {
  DenseTensor x = Tensor<int32_t>({2}, {1, 2});
  api::add_(context(), x, Tensor<int8_t>({}, {5}));
  EXPECT_REFUSED(api::add_(context(), x, 0.5), INVALID_ARGUMENT, "add: out must be float32");
  EXPECT_EQ(Read(x), Array::Of<int32_t>({2}, {6, 7}));
}

}  // namespace
}  // namespace phi::test
