#pragma once

#include <vector>

#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"
#include "phi/core/tensor_array.h"

namespace phi::inline v1 {

inline constexpr int kMaxRoiLevels = 8;

PHI_API void RoiAlignInferMeta(const MetaTensor& x, const MetaTensor& boxes,
                               const MetaTensor& boxes_num, int pooled_height, int pooled_width,
                               float spatial_scale, int sampling_ratio, const MetaTensor& scores,
                               MetaTensor* out);
PHI_API void RoiAlignGradInferMeta(const MetaTensor& x, const MetaTensor& boxes,
                                   const MetaTensor& boxes_num, const MetaTensor& out_grad,
                                   int pooled_height, int pooled_width, float spatial_scale,
                                   int sampling_ratio, const MetaTensor& scores, MetaTensor* x_grad,
                                   MetaTensor* scores_grad);

PHI_API void RoiPoolInferMeta(const MetaTensor& x, const MetaTensor& boxes,
                              const MetaTensor& boxes_num, int pooled_height, int pooled_width,
                              float spatial_scale, const MetaTensor& scores, MetaTensor* out,
                              MetaTensor* arg_max);
PHI_API void RoiPoolGradInferMeta(const MetaTensor& x, const MetaTensor& boxes,
                                  const MetaTensor& boxes_num, const MetaTensor& arg_max,
                                  const MetaTensor& out_grad, int pooled_height, int pooled_width,
                                  float spatial_scale, const MetaTensor& scores, MetaTensor* x_grad,
                                  MetaTensor* scores_grad);

PHI_API void PsroiPoolInferMeta(const MetaTensor& x, const MetaTensor& boxes,
                                const MetaTensor& boxes_num, int pooled_height, int pooled_width,
                                int output_channels, float spatial_scale, MetaTensor* out);
PHI_API void PsroiPoolGradInferMeta(const MetaTensor& x, const MetaTensor& boxes,
                                    const MetaTensor& boxes_num, const MetaTensor& out_grad,
                                    int pooled_height, int pooled_width, int output_channels,
                                    float spatial_scale, MetaTensor* x_grad);

PHI_API void MultilevelRoiAlignInferMeta(const std::vector<const DenseTensor*>& x,
                                         const MetaTensor& boxes, const MetaTensor& boxes_num,
                                         int pooled_height, int pooled_width,
                                         const std::vector<float>& spatial_scales,
                                         int sampling_ratio, float canonical_scale,
                                         MetaTensor* out);
PHI_API void MultilevelRoiAlignGradInferMeta(const std::vector<const DenseTensor*>& x,
                                             const MetaTensor& boxes, const MetaTensor& boxes_num,
                                             const MetaTensor& out_grad, int pooled_height,
                                             int pooled_width,
                                             const std::vector<float>& spatial_scales,
                                             int sampling_ratio, float canonical_scale,
                                             TensorArray* x_grad);

PHI_API void NmsInferMeta(const MetaTensor& x, float threshold, int64_t output_size,
                          MetaTensor* out);

}  // namespace phi::inline v1
