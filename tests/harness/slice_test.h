#pragma once

#include <functional>

#include "phi/kernels/funcs/copy_job.h"
#include "tests/harness/kernel_test.h"
#include "tests/harness/slice_reference.h"

namespace phi::test {

inline constexpr std::array kCopyRoutes = {funcs::copy_route::kEigen, funcs::copy_route::kWeave,
                                           funcs::copy_route::kShuffle, funcs::copy_route::kTile,
                                           funcs::copy_route::kWalk};

struct SliceSample {
  SliceCase slice;
  DataType dtype;
  Layout input_layout;
  Layout output_layout;
};

// The samples and checks that the suites of the slice family share.
class SliceTest : public KernelTest {
 protected:
  // A kernel's attributes for a slice. It may first change the slice to one that the kernel can
  // express. It sets `out_dims` to the output's shape.
  using Describe = std::function<std::vector<Attribute>(SliceCase& slice, DDim* out_dims)>;

  // Every dtype; every kind of slice at every element width; seeded slices in every layout.
  void ForEachSample(const std::function<void(SliceSample)>& check);

  void CheckForward(std::string_view kernel, const Describe& describe);
  void CheckGradient(std::string_view kernel, const Describe& describe);

  // Half of the slice's unit axes, which are also removed from `out_dims`.
  std::vector<int> DrawDecreaseAxes(const SliceCase& slice, DDim* out_dims);

  // 10, 11, ... 15.
  DenseTensor Six() { return Tensor<int32_t>({6}, {10, 11, 12, 13, 14, 15}); }
};

}  // namespace phi::test
