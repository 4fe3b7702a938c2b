#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "phi/infermeta/roi.h"
#include "phi/kernels/funcs/cast.h"
#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/funcs/roi_job.h"
#include "phi/kernels/sum_kernel.h"

// The bodies of the ops that pool regions of interest.
namespace phi::inline v1::impl {

using OptionalTensor = std::optional<DenseTensor>;
using Levels = std::span<const DenseTensor* const>;

// A job that still lacks its levels.
PHI_API funcs::RoiJob JobFor(const funcs::RoiSampling& sampling, const DenseTensor& boxes,
                             const OptionalTensor& boxes_num, const OptionalTensor& scores,
                             const DenseTensor& pooled, const DataError* errors);
PHI_API funcs::RoiJob OnMap(funcs::RoiJob job, const DenseTensor& map, float scale);
// Each level takes boxes twice as long as the one before it does.
PHI_API funcs::RoiJob OnPyramid(funcs::RoiJob job, Levels maps, const std::vector<float>& scales,
                                float canonical_scale, int canonical_level);

inline funcs::RoiSampling Aligning(int height, int width, int sampling_ratio, bool aligned) {
  return {funcs::RoiKind::kAlign,
          {height, width},
          sampling_ratio > 0 ? sampling_ratio : 0,
          aligned ? 1 : 0};
}

template <typename T, typename Context>
void RegionsGrad(const Context& dev_ctx, const funcs::RoiJob& job, const DenseTensor& x,
                 float scale, DenseTensor* x_grad, DenseTensor* scores_grad) {
  if (x_grad != nullptr) funcs::SpreadRegions(dev_ctx, OnMap(job, *x_grad, scale));
  if (scores_grad == nullptr || !scores_grad->initialized()) return;
  DenseTensor dots;
  DenseTensor sums;
  funcs::GatherRegions(dev_ctx, OnMap(job, x, scale), &dots);
  SumKernel<funcs::ComputeType<T>>(dev_ctx, dots, {1}, DataType::UNDEFINED,
                                   scores_grad->dims().size() == 2, &sums);
  funcs::Cast(dev_ctx, *scores_grad, sums);
}

template <typename T, typename Context>
void RoiAlign(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& boxes,
              const OptionalTensor& boxes_num, int pooled_height, int pooled_width,
              float spatial_scale, int sampling_ratio, bool aligned, const OptionalTensor& scores,
              DenseTensor* out) {
  static constexpr DataError kErrors[] = PHI_ROI_ERRORS("roi_align");
  const auto job = JobFor(Aligning(pooled_height, pooled_width, sampling_ratio, aligned), boxes,
                          boxes_num, scores, *out, kErrors);
  funcs::GatherRegions(dev_ctx, OnMap(job, x, spatial_scale));
}

template <typename T, typename Context>
void RoiAlignGrad(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& boxes,
                  const OptionalTensor& boxes_num, const DenseTensor& out_grad, int pooled_height,
                  int pooled_width, float spatial_scale, int sampling_ratio, bool aligned,
                  const OptionalTensor& scores, DenseTensor* x_grad, DenseTensor* scores_grad) {
  static constexpr DataError kErrors[] = PHI_ROI_ERRORS("roi_align_grad");
  const auto job = JobFor(Aligning(pooled_height, pooled_width, sampling_ratio, aligned), boxes,
                          boxes_num, scores, out_grad, kErrors);
  RegionsGrad<T>(dev_ctx, job, x, spatial_scale, x_grad, scores_grad);
}

template <typename T, typename Context>
void RoiPool(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& boxes,
             const OptionalTensor& boxes_num, int pooled_height, int pooled_width,
             float spatial_scale, const OptionalTensor& scores, DenseTensor* out,
             DenseTensor* arg_max) {
  static constexpr DataError kErrors[] = PHI_ROI_ERRORS("roi_pool");
  auto job = JobFor({funcs::RoiKind::kMax, {pooled_height, pooled_width}}, boxes, boxes_num, scores,
                    *out, kErrors);
  if (arg_max != nullptr) job.arg_max = funcs::Planes::Of(*arg_max);
  funcs::GatherRegions(dev_ctx, OnMap(job, x, spatial_scale));
}

template <typename T, typename Context>
void RoiPoolGrad(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& boxes,
                 const OptionalTensor& boxes_num, const DenseTensor& arg_max,
                 const DenseTensor& out_grad, int pooled_height, int pooled_width,
                 float spatial_scale, const OptionalTensor& scores, DenseTensor* x_grad,
                 DenseTensor* scores_grad) {
  static constexpr DataError kErrors[] = PHI_ROI_ERRORS("roi_pool_grad");
  auto job = JobFor({funcs::RoiKind::kMax, {pooled_height, pooled_width}}, boxes, boxes_num, scores,
                    out_grad, kErrors);
  job.arg_max = funcs::Planes::Of(arg_max);
  RegionsGrad<T>(dev_ctx, job, x, spatial_scale, x_grad, scores_grad);
}

template <typename T, typename Context>
void PsroiPool(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& boxes,
               const OptionalTensor& boxes_num, int pooled_height, int pooled_width,
               float spatial_scale, DenseTensor* out) {
  static constexpr DataError kErrors[] = PHI_ROI_ERRORS("psroi_pool");
  const auto job = JobFor({funcs::RoiKind::kAverage, {pooled_height, pooled_width}}, boxes,
                          boxes_num, {}, *out, kErrors);
  funcs::GatherRegions(dev_ctx, OnMap(job, x, spatial_scale));
}

template <typename T, typename Context>
void PsroiPoolGrad(const Context& dev_ctx, const DenseTensor& boxes,
                   const OptionalTensor& boxes_num, const DenseTensor& out_grad, int pooled_height,
                   int pooled_width, float spatial_scale, DenseTensor* x_grad) {
  static constexpr DataError kErrors[] = PHI_ROI_ERRORS("psroi_pool_grad");
  const auto job = JobFor({funcs::RoiKind::kAverage, {pooled_height, pooled_width}}, boxes,
                          boxes_num, {}, out_grad, kErrors);
  funcs::SpreadAverages(dev_ctx, OnMap(job, *x_grad, spatial_scale), *x_grad);
}

template <typename T, typename Context>
void MultilevelRoiAlign(const Context& dev_ctx, const std::vector<const DenseTensor*>& x,
                        const DenseTensor& boxes, const OptionalTensor& boxes_num,
                        int pooled_height, int pooled_width,
                        const std::vector<float>& spatial_scales, int sampling_ratio, bool aligned,
                        float canonical_scale, int canonical_level, DenseTensor* out) {
  static constexpr DataError kErrors[] = PHI_ROI_ERRORS("multilevel_roi_align");
  const auto job = JobFor(Aligning(pooled_height, pooled_width, sampling_ratio, aligned), boxes,
                          boxes_num, {}, *out, kErrors);
  funcs::GatherRegions(dev_ctx,
                       OnPyramid(job, x, spatial_scales, canonical_scale, canonical_level));
}

template <typename T, typename Context>
void MultilevelRoiAlignGrad(const Context& dev_ctx, const DenseTensor& boxes,
                            const OptionalTensor& boxes_num, const DenseTensor& out_grad,
                            int pooled_height, int pooled_width,
                            const std::vector<float>& spatial_scales, int sampling_ratio,
                            bool aligned, float canonical_scale, int canonical_level,
                            const std::vector<DenseTensor*>& x_grad) {
  static constexpr DataError kErrors[] = PHI_ROI_ERRORS("multilevel_roi_align_grad");
  if (std::ranges::count(x_grad, nullptr) == std::ssize(x_grad)) return;
  const auto job = JobFor(Aligning(pooled_height, pooled_width, sampling_ratio, aligned), boxes,
                          boxes_num, {}, out_grad, kErrors);
  funcs::SpreadRegions(dev_ctx,
                       OnPyramid(job, x_grad, spatial_scales, canonical_scale, canonical_level));
}

}  // namespace phi::inline v1::impl
