#pragma once

#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"
#include "phi/core/tensor_array.h"

// The ops on one entry of a TensorArray.
namespace phi::inline v1 {

PHI_API void ArrayReadInferMeta(const TensorArray& array, const Scalar& i, MetaTensor* out);
PHI_API void ArrayReadGradInferMeta(const TensorArray& array, const MetaTensor& out_grad,
                                    const Scalar& i, TensorArray* array_grad);
PHI_API void ArrayReadGradAddInferMeta(const TensorArray& array_grad, const MetaTensor& out_grad,
                                       const Scalar& i);
PHI_API void ArrayWriteInferMeta(const TensorArray& array, const MetaTensor& x);
PHI_API void ArrayWriteGradInferMeta(const MetaTensor& x, const TensorArray& out_grad,
                                     const Scalar& i, MetaTensor* x_grad);
PHI_API void ArrayLengthInferMeta(MetaTensor* out);

}  // namespace phi::inline v1
