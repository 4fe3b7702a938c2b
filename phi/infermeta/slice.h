#pragma once

#include <cstdint>
#include <vector>

#include "phi/common/int_array.h"
#include "phi/common/macros.h"
#include "phi/common/scalar.h"
#include "phi/core/meta_tensor.h"
#include "phi/core/tensor_array.h"

// Argument checks and output shapes of the slice family. Nothing here reads data.
namespace phi::inline v1 {

PHI_API void SliceInferMeta(const MetaTensor& input, const IntArray& axes, const IntArray& starts,
                            const IntArray& ends, const IntArray& infer_flags,
                            const IntArray& decrease_axis, MetaTensor* out);
PHI_API void SliceGradInferMeta(const MetaTensor& input, const MetaTensor& out_grad,
                                const IntArray& axes, const IntArray& starts, const IntArray& ends,
                                const IntArray& infer_flags, const IntArray& decrease_axis,
                                MetaTensor* input_grad);

PHI_API void StridedSliceInferMeta(const MetaTensor& x, const IntArray& axes,
                                   const IntArray& starts, const IntArray& ends,
                                   const IntArray& strides, MetaTensor* out);
PHI_API void StridedSliceGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad,
                                       const IntArray& axes, const IntArray& starts,
                                       const IntArray& ends, const IntArray& strides,
                                       MetaTensor* x_grad);
PHI_API void StridedSliceRawInferMeta(const MetaTensor& x, const IntArray& axes,
                                      const IntArray& starts, const IntArray& ends,
                                      const IntArray& strides, const IntArray& infer_flags,
                                      const IntArray& decrease_axis, MetaTensor* out);
PHI_API void StridedSliceRawGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad,
                                          const IntArray& axes, const IntArray& starts,
                                          const IntArray& ends, const IntArray& strides,
                                          const IntArray& infer_flags,
                                          const IntArray& decrease_axis, MetaTensor* x_grad);
PHI_API void StridedSliceGradAddInferMeta(const MetaTensor& x_grad, const MetaTensor& out_grad,
                                          const IntArray& axes, const IntArray& starts,
                                          const IntArray& ends, const IntArray& strides,
                                          const IntArray& decrease_axis, MetaTensor* out);

PHI_API void Caffe2SliceInferMeta(const MetaTensor& x, const IntArray& starts, const IntArray& ends,
                                  MetaTensor* out);
PHI_API void Caffe2SliceGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad,
                                      const IntArray& starts, const IntArray& ends,
                                      MetaTensor* x_grad);

PHI_API void SetValueInferMeta(const MetaTensor& x, const IntArray& starts, const IntArray& ends,
                               const IntArray& steps, const IntArray& axes,
                               const IntArray& decrease_axes, const IntArray& none_axes,
                               const std::vector<int64_t>& shape, const std::vector<Scalar>& values,
                               MetaTensor* out);
PHI_API void SetValueWithScalarGradInferMeta(const MetaTensor& out_grad, const IntArray& starts,
                                             const IntArray& ends, const IntArray& steps,
                                             const IntArray& axes, const IntArray& decrease_axes,
                                             const IntArray& none_axes, MetaTensor* x_grad);
PHI_API void SetValueWithTensorInferMeta(const MetaTensor& x, const MetaTensor& values,
                                         const IntArray& starts, const IntArray& ends,
                                         const IntArray& steps, const IntArray& axes,
                                         const IntArray& decrease_axes, const IntArray& none_axes,
                                         MetaTensor* out);
PHI_API void SetValueGradInferMeta(const MetaTensor& values, const MetaTensor& out_grad,
                                   const IntArray& starts, const IntArray& ends,
                                   const IntArray& steps, const IntArray& axes,
                                   const IntArray& decrease_axes, const IntArray& none_axes,
                                   MetaTensor* x_grad, MetaTensor* values_grad);

// A TensorArray output receives entries that have a shape and a dtype, and no memory.

PHI_API void SliceArrayInferMeta(const TensorArray& input, const IntArray& starts,
                                 const IntArray& ends, TensorArray* out);
PHI_API void SliceArrayGradInferMeta(const TensorArray& input, const TensorArray& out_grad,
                                     const IntArray& starts, const IntArray& ends,
                                     TensorArray* input_grad);
PHI_API void SliceArrayDenseInferMeta(const TensorArray& input, const IntArray& starts,
                                      MetaTensor* out);
PHI_API void SliceArrayDenseGradInferMeta(const TensorArray& input, const MetaTensor& out_grad,
                                          const IntArray& starts, TensorArray* input_grad);
PHI_API void StridedSliceArrayInferMeta(const TensorArray& x, const IntArray& axes,
                                        const IntArray& starts, const IntArray& ends,
                                        const IntArray& strides, const IntArray& infer_flags,
                                        const IntArray& decrease_axis, TensorArray* out);
PHI_API void StridedSliceArrayGradInferMeta(const TensorArray& x, const TensorArray& out_grad,
                                            const IntArray& axes, const IntArray& starts,
                                            const IntArray& ends, const IntArray& strides,
                                            const IntArray& infer_flags,
                                            const IntArray& decrease_axis, TensorArray* x_grad);

}  // namespace phi::inline v1
