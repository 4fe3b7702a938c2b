#pragma once

#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

PHI_API void CastInferMeta(const MetaTensor& x, DataType dtype, MetaTensor* out);
PHI_API void CastGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad, MetaTensor* x_grad);

}  // namespace phi::inline v1
