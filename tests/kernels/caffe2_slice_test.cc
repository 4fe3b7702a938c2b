#include <algorithm>

#include "tests/harness/slice_test.h"

namespace phi::test {
namespace {

class Caffe2Test : public SliceTest {
 protected:
  // The smallest box around the slice, with bounds counted from either end.
  Describe describe_ = [this](SliceCase& slice, DDim* out_dims) -> std::vector<Attribute> {
    SliceCase box = {slice.dims, {}};
    IntArray starts;
    IntArray ends;
    for (int axis = 0; axis < slice.dims.size(); ++axis) {
      const std::vector<int64_t> indices = slice.Indices(axis);
      const int64_t start = indices.empty() ? 0 : std::ranges::min(indices);
      const int64_t end = indices.empty() ? 0 : std::ranges::max(indices) + 1;
      box.ranges.push_back({axis, start, end});
      starts.push_back(start - Draw(0, 1) * (slice.dims[axis] + 1));
      ends.push_back(end - Draw(0, 1) * (slice.dims[axis] + 1));
    }
    slice = box;
    *out_dims = box.out_dims();
    return {starts, ends};
  };

  DenseTensor Matrix() { return Tensor<float>({2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}); }
};

PHI_KERNEL_SUITE(Caffe2Slice, Caffe2Test);

TEST_P(Caffe2Slice, MatchesReference) { CheckForward("caffe2_slice", describe_); }

TEST_P(Caffe2Slice, TakesBoundsAsListsOrTensors) {
  const Array expected = Array::Of<float>({2, 2}, {2, 3, 6, 7});
  EXPECT_EQ(Read(api::caffe2_slice(context(), Matrix(), {0, 1}, {-1, 3})), expected);
  EXPECT_EQ(Read(api::caffe2_slice(context(), Matrix(), Tensor<int32_t>({2}, {0, 1}),
                                   Tensor<int64_t>({2}, {-1, 3}))),
            expected);
}

TEST_P(Caffe2Slice, ClipsAndKeepsLaterAxesWhole) {
  EXPECT_EQ(Read(api::caffe2_slice(context(), Matrix(), {1}, {99})),
            Array::Of<float>({1, 4}, {5, 6, 7, 8}));
}

TEST_P(Caffe2Slice, RefusesBadBounds) {
  EXPECT_REFUSED(api::caffe2_slice(context(), Matrix(), {-4}, {1}), INVALID_ARGUMENT,
                 "caffe2_slice: starts[0] must be at least -3 on an axis of length 2, got -4");
  EXPECT_REFUSED(api::caffe2_slice(context(), Matrix(), {0, 3}, {2, 1}), INVALID_ARGUMENT,
                 "ends[1] must not lie before starts[1]");
  EXPECT_REFUSED(api::caffe2_slice(context(), Matrix(), {0, 0, 0}, {1, 1, 1}), INVALID_ARGUMENT,
                 "starts must have at most 2 entries");
  EXPECT_REFUSED(api::caffe2_slice(context(), Matrix(), Tensor<float>({1}, {0}), {1}),
                 INVALID_ARGUMENT, "int32 or int64 tensor");
}

PHI_KERNEL_SUITE(Caffe2SliceGrad, Caffe2Test);

TEST_P(Caffe2SliceGrad, MatchesReference) { CheckGradient("caffe2_slice_grad", describe_); }

}  // namespace
}  // namespace phi::test
