#pragma once

#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

PHI_API void WeightedGatherSumInferMeta(const MetaTensor& x, const MetaTensor& weight,
                                        const MetaTensor& index, const MetaTensor& boundaries,
                                        MetaTensor* out);
PHI_API void WeightedGatherSumGradInferMeta(const MetaTensor& x, const MetaTensor& weight,
                                            const MetaTensor& index, const MetaTensor& boundaries,
                                            const MetaTensor& out_grad, MetaTensor* x_grad,
                                            MetaTensor* weight_grad);

}  // namespace phi::inline v1
