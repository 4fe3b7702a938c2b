#pragma once

#include <vector>

#include "phi/common/int_array.h"
#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

// The ops that reorder, repeat or pad one tensor.
namespace phi::inline v1 {

// For each axis of the result, the axis that it comes from.
PHI_API DDim ResolvePermutation(const std::vector<int>& perm, int rank, bool inverts);

// With 1s in front, up to `rank`.
PHI_API DDim WithLeadingOnes(const IntArray& sizes, int rank);

PHI_API void TransposeInferMeta(const MetaTensor& x, const std::vector<int>& perm, MetaTensor* out);
PHI_API void TransposeGradInferMeta(const MetaTensor& out_grad, const std::vector<int>& perm,
                                    MetaTensor* x_grad);
PHI_API void FlipInferMeta(const MetaTensor& x, const std::vector<int>& axis, MetaTensor* out);
PHI_API void ExpandInferMeta(const MetaTensor& x, const IntArray& shape, MetaTensor* out);
PHI_API void ExpandGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad,
                                 const IntArray& shape, MetaTensor* x_grad);
PHI_API void TileInferMeta(const MetaTensor& x, const IntArray& repeat_times, MetaTensor* out);
PHI_API void TileGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad,
                               const IntArray& repeat_times, MetaTensor* x_grad);
PHI_API void PadInferMeta(const MetaTensor& x, const std::vector<int>& paddings,
                          const Scalar& pad_value, MetaTensor* out);
PHI_API void PadGradInferMeta(const MetaTensor& out_grad, const std::vector<int>& paddings,
                              MetaTensor* x_grad);

}  // namespace phi::inline v1
