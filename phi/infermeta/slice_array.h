#pragma once

#include "phi/common/int_array.h"
#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"
#include "phi/core/tensor_array.h"

namespace phi::inline v1 {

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
