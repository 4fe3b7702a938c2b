#pragma once

#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

PHI_API void RoiFeatureBoostInferMeta(const MetaTensor& x, const MetaTensor& scores,
                                      MetaTensor* out);
PHI_API void RoiFeatureBoostGradInferMeta(const MetaTensor& x, const MetaTensor& scores,
                                          const MetaTensor& out_grad, MetaTensor* x_grad,
                                          MetaTensor* scores_grad);

}  // namespace phi::inline v1
