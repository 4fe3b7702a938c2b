#pragma once

#include <cstdint>
#include "phi/common/int_array.h"
#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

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

}  // namespace phi::inline v1
