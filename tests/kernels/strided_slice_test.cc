#include "phi/kernels/strided_slice_grad_kernel.h"
#include "phi/kernels/strided_slice_raw_grad_kernel.h"
#include "tests/harness/slice_test.h"

namespace phi::test {
namespace {

class StridedTest : public SliceTest {
 protected:
  Describe plain_ = [](SliceCase& slice, DDim* out_dims) -> std::vector<Attribute> {
    *out_dims = slice.out_dims();
    return {slice.axes(), IntArray(slice.starts()), IntArray(slice.ends()),
            IntArray(slice.steps())};
  };
  Describe raw_ = [this](SliceCase& slice, DDim* out_dims) {
    std::vector<Attribute> attributes = plain_(slice, out_dims);
    attributes.emplace_back(std::vector<int>(Draw(0, std::ssize(slice.ranges)), -1));
    attributes.emplace_back(DrawDecreaseAxes(slice, out_dims));
    return attributes;
  };

  Array SliceOfSix(int64_t start, int64_t end, int64_t step) {
    return Read(api::strided_slice(context(), Six(), {0}, {start}, {end}, {step}));
  }

  // Long aligned rows, with every axis cut so that none merges. The engines see rank `rank`.
  SliceCase UnmergeableRows(int rank, int64_t first_size, int64_t row) const {
    const int outer_axes = on_gpu() ? rank - 1 : rank;
    SliceCase slice;
    for (int axis = 0; axis < outer_axes; ++axis) {
      slice.dims.push_back(axis == 0 ? first_size : 3);
      slice.ranges.push_back({axis, 0, 2});
    }
    slice.dims.push_back(outer_axes == 0 ? 2 * row * first_size : row + 128);
    slice.ranges.push_back({outer_axes, 128, 128 + row});
    return slice;
  }

  void ExpectOnlyEigen(int rank) {
    ASSERT_EQ(probe().taken.size(), 1);
    EXPECT_EQ(probe().taken[0].route, funcs::copy_route::kEigen);
    EXPECT_EQ(probe().taken[0].rank, rank);
    probe().taken.clear();
  }
};

PHI_KERNEL_SUITE(StridedSlice, StridedTest);

TEST_P(StridedSlice, MatchesReference) { CheckForward("strided_slice", plain_); }

TEST_P(StridedSlice, FollowsPythonAtTheEdges) {
  const Array empty(DataType::INT32, {0});
  EXPECT_EQ(SliceOfSix(5, 1, -2), Array::Of<int32_t>({2}, {15, 13}));
  EXPECT_EQ(SliceOfSix(7, 9, 1), empty);
  EXPECT_EQ(SliceOfSix(4, -1, -1), empty);
  EXPECT_EQ(SliceOfSix(-1, INT64_MAX, -1), empty);
  EXPECT_EQ(SliceOfSix(-1, INT64_MIN, -1), Array::Of<int32_t>({6}, {15, 14, 13, 12, 11, 10}));
  EXPECT_EQ(SliceOfSix(INT64_MAX, INT64_MIN, INT64_MIN), Array::Of<int32_t>({1}, {15}));
  EXPECT_EQ(SliceOfSix(INT64_MIN, INT64_MAX, INT64_MAX), Array::Of<int32_t>({1}, {10}));
}

TEST_P(StridedSlice, EveryBoundAndStepOnAShortAxis) {
  const TestTensor x = Make(Array::Iota(DataType::INT16, {4}));
  for (const int64_t step : {-3, -2, -1, 1, 2, 3}) {
    for (int64_t start = -6; start <= 6; ++start) {
      for (int64_t end = -6; end <= 6; ++end) {
        const SliceCase slice = {{4}, {{0, start, end, step}}};
        ASSERT_EQ(Read(api::strided_slice(context(), x.tensor(), {0}, {start}, {end}, {step})),
                  slice.Gather(x.values()))
            << slice;
      }
    }
  }
}

TEST_P(StridedSlice, AnEmptyAxisKeepsItsPlace) {
  const DenseTensor x = context().Empty(DataType::FLOAT32, {0, 3});
  EXPECT_EQ(api::strided_slice(context(), x, {0}, {0}, {kEnd}, {2}).dims(), DDim({0, 3}));
}

TEST_P(StridedSlice, DefaultRoutingReachesEigenAtRanksOneToSix) {
  for (int rank = 1; rank <= 6; ++rank) {
    const SliceCase slice = UnmergeableRows(rank, 3, 4096);
    const TestTensor x = Make(DataType::FLOAT32, slice.dims);
    EXPECT_EQ(Read(api::strided_slice(context(), x.tensor(), slice.axes(), slice.starts(),
                                      slice.ends(), slice.steps())),
              slice.Gather(x.values()));
    ExpectOnlyEigen(rank);
  }
}

TEST_P(StridedSlice, RefusesAZeroStep) {
  EXPECT_REFUSED(SliceOfSix(0, 3, 0), INVALID_ARGUMENT,
                 "strided_slice: strides must not hold 0, got [0]");
}

PHI_KERNEL_SUITE(StridedSliceGrad, StridedTest);

TEST_P(StridedSliceGrad, MatchesReference) { CheckGradient("strided_slice_grad", plain_); }

TEST_P(StridedSliceGrad, DefaultRoutingReachesEigenAtRanksOneToSix) {
  for (int rank = 1; rank <= 6; ++rank) {
    // A few rows of a large tensor.
    const SliceCase slice = UnmergeableRows(rank, rank <= 3 ? 1500 : 200, 256);
    const TestTensor out_grad = Make(DataType::FLOAT32, slice.out_dims());
    const DenseTensor x({DataType::FLOAT32, slice.dims});
    DenseTensor x_grad;
    WithContext([&](const auto& device) {
      StridedSliceGradKernel<float>(device, x, out_grad.tensor(), slice.axes(), slice.starts(),
                                    slice.ends(), slice.steps(), &x_grad);
    });
    EXPECT_EQ(Read(x_grad), slice.Scatter(out_grad.values(), Array(DataType::FLOAT32, slice.dims)));
    ExpectOnlyEigen(rank);
  }
}

PHI_KERNEL_SUITE(StridedSliceRaw, StridedTest);

TEST_P(StridedSliceRaw, MatchesReference) { CheckForward("strided_slice_raw", raw_); }

TEST_P(StridedSliceRaw, RefusesToDropALongAxis) {
  EXPECT_REFUSED(
      api::strided_slice_raw(context(), Six(), {0}, {0}, {6}, {2}, {}, {0}), INVALID_ARGUMENT,
      "strided_slice_raw: decrease_axis must name axes of length 1, got axis 0 of length 3");
}

PHI_KERNEL_SUITE(StridedSliceRawGrad, StridedTest);

TEST_P(StridedSliceRawGrad, MatchesReference) { CheckGradient("strided_slice_raw_grad", raw_); }

TEST_P(StridedSliceRawGrad, HasPhisSignature) {
  DenseTensor x_grad;
  WithContext([&]<typename Context>(const Context& device) {
    void (*kernel)(const Context&, const DenseTensor&, const DenseTensor&, const std::vector<int>&,
                   const IntArray&, const IntArray&, const IntArray&, const std::vector<int>&,
                   const std::vector<int>&, DenseTensor*) =
        StridedSliceRawGradKernel<int32_t, Context>;
    kernel(device, Six(), Tensor<int32_t>({}, {7}), {0}, {4}, {3}, {-1}, {1}, {0}, &x_grad);
  });
  EXPECT_EQ(Read(x_grad), Array::Of<int32_t>({6}, {0, 0, 0, 0, 7, 0}));
}

PHI_KERNEL_SUITE(StridedSliceGradAdd, StridedTest);

TEST_P(StridedSliceGradAdd, MatchesReference) {
  ForEachSample([&](const SliceSample& sample) {
    const SliceCase& slice = sample.slice;
    // Small whole numbers, whose sums every dtype holds exactly.
    const auto small = [&](int64_t) {
      return IsComplex(sample.dtype) ? Scalar(complex128{1.0 * Draw(0, 3), 1.0 * Draw(0, 3)})
                                     : Draw(0, 3);
    };
    const Layout layout =
        sample.input_layout == Layout::kBroadcast ? Layout::kContiguous : sample.input_layout;
    const TestTensor out_grad =
        Make(Array::Generate(sample.dtype, slice.out_dims(), small), layout);
    TestTensor x_grad =
        Make(Array::Generate(sample.dtype, slice.dims, small), sample.output_layout);
    const Array before = slice.Gather(x_grad.values());
    const Array added = out_grad.values();
    const Array expected =
        slice.Scatter(Array::Generate(sample.dtype, before.dims,
                                      [&](int64_t i) {
                                        const auto a = before.at(i).to<complex128>();
                                        const auto b = added.at(i).to<complex128>();
                                        return complex128{a.real + b.real, a.imag + b.imag};
                                      }),
                      x_grad.values());

    ASSERT_EQ(Read(api::strided_slice_grad_add(context(), x_grad.tensor(), out_grad.tensor(),
                                               slice.axes(), slice.starts(), slice.ends(),
                                               slice.steps())),
              expected);
    ASSERT_TRUE(x_grad.IsUnchanged());
    ForEachVariant({}, [&] {
      x_grad.Restore();
      api::strided_slice_grad_add_(context(), x_grad.tensor(), out_grad.tensor(), slice.axes(),
                                   slice.starts(), slice.ends(), slice.steps());
      ASSERT_TRUE(x_grad.Holds(expected));
    });
  });
}

TEST_P(StridedSliceGradAdd, InPlaceCopiesNothingAndIntegersWrap) {
  DenseTensor x_grad = Tensor<int8_t>({2, 2}, {1, 2, 127, 4});
  api::strided_slice_grad_add_(context(), x_grad, Tensor<int8_t>({2}, {1, 1}), {0}, {1}, {2}, {1},
                               {0});
  EXPECT_EQ(Read(x_grad), Array::Of<int8_t>({2, 2}, {1, 2, -128, 5}));
  // The addition alone.
  EXPECT_EQ(probe().taken.size(), 1);
}

TEST_P(StridedSliceGradAdd, RefusesAnotherDtypeAndOverlap) {
  DenseTensor x_grad = Six();
  EXPECT_REFUSED(
      api::strided_slice_grad_add_(context(), x_grad, Tensor<float>({1}, {1}), {0}, {0}, {1}, {1}),
      INVALID_TYPE, "strided_slice_grad_add: out_grad must be int32, got float32");
  EXPECT_REFUSED(
      api::strided_slice_grad_add_(context(), x_grad, x_grad.Slice(1, 3), {0}, {0}, {2}, {1}),
      INVALID_ARGUMENT, "strided_slice_grad_add: out must not overlap out_grad");
}

}  // namespace
}  // namespace phi::test
