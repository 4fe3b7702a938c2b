#pragma once

#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

PHI_API void GatherInferMeta(const MetaTensor& x, const MetaTensor& index, const Scalar& axis,
                             MetaTensor* out);
PHI_API void GatherGradInferMeta(const MetaTensor& x, const MetaTensor& index,
                                 const MetaTensor& out_grad, const Scalar& axis,
                                 MetaTensor* x_grad);

}  // namespace phi::inline v1
