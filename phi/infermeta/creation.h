#pragma once

#include "phi/common/int_array.h"
#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

// The ops that have no input.
namespace phi::inline v1 {

PHI_API void FullInferMeta(const IntArray& shape, const Scalar& value, DataType dtype,
                           MetaTensor* out);
PHI_API void ArangeInferMeta(const Scalar& start, const Scalar& end, const Scalar& step,
                             DataType dtype, MetaTensor* out);

}  // namespace phi::inline v1
