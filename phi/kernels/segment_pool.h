#pragma once

#include <memory>
#include <string>

#include "phi/kernels/funcs/gather_job.h"
#include "phi/kernels/segments.h"
#include "phi/kernels/subtract_kernel.h"

namespace phi::inline v1::impl {

// Sorted ids as boundaries, which are valid while the result is.
template <typename Context>
DenseTensor BoundariesOf(const Context& dev_ctx, const DenseTensor& ids, int64_t segments,
                         const DataError& error) {
  std::shared_ptr<void> memory = dev_ctx.Workspace((segments + 1) * sizeof(int64_t));
  auto* boundaries = static_cast<int64_t*>(memory.get());
  funcs::FindBoundaries(dev_ctx, funcs::IndicesOf(ids), ids.numel(), segments, error, boundaries);
  return DenseTensor::Borrow(boundaries, {DataType::INT64, {segments + 1}}, dev_ctx.GetPlace(),
                             std::move(memory));
}

// Calls visit(std::integral_constant<Pooling, ...>()).
template <typename Visit>
void VisitPooling(const std::string& pooltype, const Visit& visit) {
  using enum funcs::Pooling;
  if (pooltype == "SUM") visit(std::integral_constant<funcs::Pooling, kSum>());
  if (pooltype == "MEAN") visit(std::integral_constant<funcs::Pooling, kMean>());
  if (pooltype == "MAX") visit(std::integral_constant<funcs::Pooling, kMax>());
  if (pooltype == "MIN") visit(std::integral_constant<funcs::Pooling, kMin>());
}

template <typename T, typename Context>
void SegmentPool(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& segment_ids,
                 const std::string& pooltype, DenseTensor* out, DenseTensor* summed_ids) {
  static constexpr DataError kError = {
      ErrorCode::OUT_OF_RANGE,
      "segment_pool: segment_ids must be sorted, and lie from 0 to below the number of segments"};
  const int64_t count = out->dims()[0];
  const DenseTensor boundaries = BoundariesOf(dev_ctx, segment_ids, count, kError);
  VisitPooling(pooltype, [&](auto pooling) {
    funcs::PoolSegments<T, pooling>(
        dev_ctx, {0, funcs::RangesOf(boundaries, x.dims()[0], true), kError}, x, *out, true);
  });
  if (summed_ids != nullptr) {
    SubtractKernel<int64_t>(dev_ctx, boundaries.View({count, 1}, {1, 1}, 1),
                            boundaries.View({count, 1}, {1, 1}), summed_ids);
  }
}

template <typename T, typename Context>
void SegmentPoolGrad(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& segment_ids,
                     const DenseTensor& out_grad, const std::string& pooltype,
                     DenseTensor* x_grad) {
  static constexpr DataError kError = {ErrorCode::OUT_OF_RANGE,
                                       "segment_pool_grad: segment_ids must be sorted, and lie "
                                       "from 0 to below the number of segments"};
  if (pooltype == "SUM" && x_grad->numel() > 0) {
    return funcs::RunGather(dev_ctx, {*x_grad,
                                      out_grad,
                                      0,
                                      {funcs::IndicesOf(segment_ids), segment_ids.numel(),
                                       out_grad.dims()[0], &kError, true}});
  }
  const DenseTensor boundaries = BoundariesOf(dev_ctx, segment_ids, out_grad.dims()[0], kError);
  VisitPooling(pooltype, [&](auto pooling) {
    funcs::PoolSegmentsGrad<T, pooling>(
        dev_ctx, {0, funcs::RangesOf(boundaries, x.dims()[0], true), kError}, x, out_grad, *x_grad);
  });
}

}  // namespace phi::inline v1::impl
