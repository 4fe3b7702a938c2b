#pragma once

#include <span>
#include <vector>

#include "phi/common/int_array.h"
#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"
#include "phi/core/tensor_array.h"

// The ops that put tensors side by side, take them apart, or add them up.
namespace phi::inline v1 {

using TensorList = std::span<const DenseTensor* const>;

PHI_API void ConcatInferMeta(TensorList x, const Scalar& axis, MetaTensor* out);
PHI_API void ConcatGradInferMeta(TensorList x, const MetaTensor& out_grad, const Scalar& axis,
                                 TensorArray* x_grad);
PHI_API void StackInferMeta(TensorList x, int axis, MetaTensor* out);
PHI_API void StackGradInferMeta(TensorList x, const MetaTensor& out_grad, int axis,
                                TensorArray* x_grad);

PHI_API void SplitInferMeta(const MetaTensor& x, const IntArray& sections, const Scalar& axis,
                            TensorArray* out);
PHI_API void SplitWithNumInferMeta(const MetaTensor& x, int num, const Scalar& axis,
                                   TensorArray* out);
PHI_API void SplitGradInferMeta(TensorList out_grad, const Scalar& axis, MetaTensor* x_grad);
PHI_API void UnstackInferMeta(const MetaTensor& x, int axis, int num, TensorArray* out);
PHI_API void UnstackGradInferMeta(TensorList out_grad, int axis, MetaTensor* x_grad);

PHI_API void ArrayToTensorInferMeta(const TensorArray& x, int axis, bool use_stack, MetaTensor* out,
                                    MetaTensor* out_index);
PHI_API void TensorToArrayInferMeta(const TensorArray& x, const MetaTensor& out_grad, int axis,
                                    bool use_stack, TensorArray* x_grad);

PHI_API void AddNInferMeta(TensorList inputs, MetaTensor* out);
PHI_API void AddNGradInferMeta(TensorList inputs, const MetaTensor& out_grad,
                               TensorArray* inputs_grad);

}  // namespace phi::inline v1
