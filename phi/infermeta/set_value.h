#pragma once

#include <vector>

#include "phi/common/int_array.h"
#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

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

}  // namespace phi::inline v1
