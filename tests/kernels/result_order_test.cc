#include "tests/harness/kernel_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(ResultOrder, KernelTest);

const DDim kDims = {2, 3, 4, 5};
const DDim kContiguous = {60, 20, 5, 1};
const DDim kChannelsLast = {60, 1, 15, 3};

TEST_P(ResultOrder, FollowsTheFirstInputOfItsShapeThatRepeatsNothing) {
  const Array values = Array::Iota(DataType::FLOAT32, kDims);
  const auto in = [&](Layout layout) { return Make(values, layout).tensor(); };
  const DenseTensor last = in(Layout::kChannelsLast);
  const DenseTensor bias = Make(DataType::FLOAT32, {3, 1, 1}).tensor();
  EXPECT_EQ(api::add(context(), bias, last).strides(), kChannelsLast);
  EXPECT_EQ(api::add(context(), in(Layout::kBroadcast), last).strides(), kChannelsLast);
  EXPECT_EQ(api::add(context(), in(Layout::kContiguous), last).strides(), kContiguous);
  EXPECT_EQ(api::exp(context(), in(Layout::kTransposed)).strides(), DDim({1, 2, 6, 24}));
  for (const Layout layout : {Layout::kPadded, Layout::kSpread, Layout::kReversed})
    EXPECT_EQ(api::exp(context(), in(layout)).strides(), kContiguous);
  EXPECT_EQ(Read(api::abs(context(), last)), values);
}

TEST_P(ResultOrder, HoldsForCastsSoftmaxAndGradients) {
  const DenseTensor plain = Make(DataType::FLOAT32, kDims).tensor();
  const DenseTensor last = Make(DataType::FLOAT32, kDims, Layout::kChannelsLast).tensor();
  const DenseTensor maxima = api::max(context(), last, {1});
  EXPECT_EQ(api::cast(context(), last, DataType::FLOAT16).strides(), kChannelsLast);
  EXPECT_EQ(api::softmax(context(), last, 1).strides(), kChannelsLast);
  EXPECT_EQ(api::relu_grad(context(), plain, last).strides(), kChannelsLast);
  EXPECT_EQ(api::max_grad(context(), last, maxima, maxima, {1}).strides(), kChannelsLast);
  EXPECT_TRUE(maxima.is_contiguous());
}

}  // namespace
}  // namespace phi::test
