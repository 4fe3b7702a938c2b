#include "tests/harness/slice_test.h"

#include "phi/kernels/slice_grad_kernel.h"
#include "phi/kernels/slice_kernel.h"

namespace phi::test {
namespace {

class UnitStepTest : public SliceTest {
 protected:
  Describe describe_ = [this](SliceCase& slice, DDim* out_dims) -> std::vector<Attribute> {
    for (SliceCase::Range& range : slice.ranges) {
      if (std::exchange(range.step, 1) < 0) std::swap(range.start, range.end);
    }
    const std::vector<int> dropped = DrawDecreaseAxes(slice, out_dims);
    return {slice.axes<int64_t>(), IntArray(slice.starts()), IntArray(slice.ends()),
            std::vector<int64_t>(), std::vector<int64_t>(dropped.begin(), dropped.end())};
  };
};

PHI_KERNEL_SUITE(Slice, UnitStepTest);

TEST_P(Slice, MatchesReference) { CheckForward("slice", describe_); }

TEST_P(Slice, RangePastTheEndIsEmpty) {
  EXPECT_EQ(api::slice(context(), Six(), {0}, {7}, {9}).dims(), DDim({0}));
}

TEST_P(Slice, LastAxisOfRankTenGivesTheOddNumbers) {
  const TestTensor x = Make(Array::Iota(DataType::INT32, DDim::Filled(10, 2)));
  const Array out = Read(api::slice(context(), x.tensor(), {-1}, {1}, {kEnd}, {}, {-1}));
  EXPECT_EQ(out, Array::Generate(DataType::INT32, DDim::Filled(9, 2),
                                 [](int64_t i) { return 2 * i + 1; }));
}

TEST_P(Slice, HalfColumnsAtAnOddOffset) {
  const TestTensor x = Make(Array::Iota(DataType::FLOAT16, {2, 4}));
  DenseTensor out;
  WithContext([&](const auto& device) {
    SliceKernel<float16>(device, x.tensor(), {1}, {1}, {3}, {1}, {}, &out);
  });
  EXPECT_EQ(Read(out),
            Array::Of<float16>({2, 2}, {float16(1), float16(2), float16(5), float16(6)}));
}

TEST_P(Slice, MoreThanTwoToThe31Elements) {
  const DeviceContext& plain = *DeviceContextPool::Instance().Get(context().GetPlace());
  const int64_t size = (int64_t{1} << 31) + 4;
  DenseTensor x = plain.Empty(DataType::UINT8, {size});
  api::set_value_(plain, x, {-3}, {kEnd}, {1}, {0}, {}, {}, {3}, {7, 8, 9});
  const DenseTensor out = api::slice(plain, x, {0}, {1}, {kEnd});
  ASSERT_EQ(out.dims(), DDim({size - 1}));
  EXPECT_EQ(Read(out.Slice(size - 4, size - 1)), Array::Of<uint8_t>({3}, {7, 8, 9}));
}

TEST_P(Slice, DecreaseAxisDropsOnlyWhatItNames) {
  const TestTensor x = Make(DataType::FLOAT32, {1, 4, 0, 1});
  EXPECT_EQ(api::slice(context(), x.tensor(), {1}, {2}, {3}, {}, {1}).dims(), DDim({1, 0, 1}));
  EXPECT_EQ(Read(api::slice(context(), Six(), {0}, {-1}, {kEnd}, {}, {0})),
            Array::Of<int32_t>({}, {15}));
}

TEST_P(Slice, RefusesBadArguments) {
  const DenseTensor x = Make(DataType::FLOAT32, {4, 6}).tensor();
  EXPECT_REFUSED(api::slice(context(), x, {2}, {0}, {1}), INVALID_ARGUMENT,
                 "slice: axes must lie in [-2, 2) for a tensor of rank 2, got 2");
  EXPECT_REFUSED(api::slice(context(), x, {1, -1}, {0, 0}, {1, 1}), INVALID_ARGUMENT,
                 "slice: axes must not repeat an axis, got [1, -1]");
  EXPECT_REFUSED(api::slice(context(), x, {0}, {0, 1}, {1}), INVALID_ARGUMENT,
                 "slice: starts must have length 1, like axes, got [0, 1]");
  EXPECT_REFUSED(api::slice(context(), x, {0}, {0}, {}), INVALID_ARGUMENT,
                 "slice: ends must have length 1");
  EXPECT_REFUSED(api::slice(context(), x, {0}, {0}, {1}, {1, 1}), INVALID_ARGUMENT,
                 "slice: infer_flags must be no longer than axes");
  EXPECT_REFUSED(api::slice(context(), x, {0}, {0}, {2}, {}, {0}), INVALID_ARGUMENT,
                 "slice: decrease_axis must name axes of length 1, got axis 0 of length 2");
}

PHI_KERNEL_SUITE(SliceGrad, UnitStepTest);

TEST_P(SliceGrad, MatchesReference) { CheckGradient("slice_grad", describe_); }

TEST_P(SliceGrad, LastAxisOfRankTenFillsTheOddPlaces) {
  const DenseTensor x({DataType::INT32, DDim::Filled(10, 2)});
  const Array odd =
      Array::Generate(DataType::INT32, DDim::Filled(9, 2), [](int64_t i) { return 2 * i + 1; });
  EXPECT_EQ(Read(api::slice_grad(context(), x, Make(odd).tensor(), {-1}, {1}, {kEnd}, {}, {-1})),
            Array::Generate(DataType::INT32, x.dims(), [](int64_t i) { return i % 2 * i; }));
}

TEST_P(SliceGrad, HalfZerosHaveTheRightWidth) {
  DenseTensor x;
  x.Resize({2, 4});
  const Array ones = Array::Generate(DataType::FLOAT16, {2, 2}, [](int64_t) { return 1; });
  DenseTensor x_grad;
  WithContext([&](const auto& device) {
    SliceGradKernel<float16>(device, x, Make(ones).tensor(), {1}, {1}, {3}, {}, {}, &x_grad);
  });
  EXPECT_EQ(Read(x_grad), Array::Generate(DataType::FLOAT16, {2, 4},
                                          [](int64_t i) { return i % 4 == 1 || i % 4 == 2; }));
}

TEST_P(SliceGrad, NullOutputIsNotComputed) {
  WithContext([&](const auto& device) {
    SliceGradKernel<int32_t>(device, Six(), Six(), {}, {}, {}, {}, {}, nullptr);
  });
  EXPECT_TRUE(probe().taken.empty());
}

TEST_P(SliceGrad, RefusesAnOutGradOfAnotherShape) {
  EXPECT_REFUSED(api::slice_grad(context(), Six(), Six(), {0}, {1}, {3}), INVALID_ARGUMENT,
                 "slice_grad: out_grad must have the shape [2], got [6]");
}

}  // namespace
}  // namespace phi::test
