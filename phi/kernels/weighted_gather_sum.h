#pragma once

#include "phi/infermeta/weighted_gather_sum.h"
#include "phi/kernels/funcs/contiguous.h"
#include "phi/kernels/funcs/weighted_job.h"
#include "phi/kernels/gather.h"

namespace phi::inline v1::impl {

#define PHI_WEIGHTED_ERRORS(op)                                 \
  static constexpr DataError kIndexError = PHI_INDEX_ERROR(op); \
  static constexpr DataError kRangeError = PHI_BOUNDARY_ERROR(op)

template <typename Context>
DenseTensor WithContiguousRows(const Context& dev_ctx, const DenseTensor& tensor) {
  return tensor.numel() == 0 || tensor.Slice(0, 1).is_contiguous()
             ? tensor
             : funcs::Contiguous(dev_ctx, tensor);
}

inline funcs::WeightedJob WeightedJobOf(const DenseTensor& x, const DenseTensor& weight,
                                        const DenseTensor& index, const DenseTensor& boundaries,
                                        const DataError& index_error,
                                        const DataError& range_error) {
  const int64_t heads = product(weight.dims().Without(0));
  return {x,
          weight,
          heads,
          product(x.dims().Without(0)) / heads,
          PicksOf(index, x.dims()[0], index_error),
          funcs::RangesOf(boundaries, index.numel(), true),
          &range_error};
}

template <typename T, typename Context>
void WeightedGatherSum(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& weight,
                       const DenseTensor& index, const DenseTensor& boundaries, DenseTensor* out) {
  PHI_WEIGHTED_ERRORS("weighted_gather_sum");
  if (out->numel() == 0) return;
  const DenseTensor sums = funcs::ContiguousRoom(dev_ctx, *out);
  funcs::RunWeightedSum<T>(
      dev_ctx,
      WeightedJobOf(WithContiguousRows(dev_ctx, x), funcs::Contiguous(dev_ctx, weight), index,
                    boundaries, kIndexError, kRangeError),
      sums);
  funcs::CopyUnlessInPlace(dev_ctx, *out, sums);
}

template <typename T, typename Context>
void WeightedGatherSumGrad(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& weight,
                           const DenseTensor& index, const DenseTensor& boundaries,
                           const DenseTensor& out_grad, DenseTensor* x_grad,
                           DenseTensor* weight_grad) {
  PHI_WEIGHTED_ERRORS("weighted_gather_sum_grad");
  if (x_grad == nullptr && weight_grad == nullptr) return;
  if (out_grad.numel() == 0 || index.numel() == 0) {
    if (x_grad != nullptr) funcs::Zero(dev_ctx, *x_grad);
    if (weight_grad != nullptr) funcs::Zero(dev_ctx, *weight_grad);
    return;
  }
  const auto room_for = [&](const DenseTensor* grad) {
    return grad != nullptr ? funcs::ContiguousRoom(dev_ctx, *grad) : DenseTensor();
  };
  const DenseTensor sums = room_for(x_grad);
  const DenseTensor dots = room_for(weight_grad);
  // Each input is read only for the other's gradient.
  funcs::RunWeightedSumGrad<T>(
      dev_ctx,
      WeightedJobOf(weight_grad != nullptr ? WithContiguousRows(dev_ctx, x) : x,
                    x_grad != nullptr ? funcs::Contiguous(dev_ctx, weight) : weight, index,
                    boundaries, kIndexError, kRangeError),
      WithContiguousRows(dev_ctx, out_grad), x_grad != nullptr ? &sums : nullptr,
      weight_grad != nullptr ? &dots : nullptr);
  if (x_grad != nullptr) funcs::CopyUnlessInPlace(dev_ctx, *x_grad, sums);
  if (weight_grad != nullptr) funcs::CopyUnlessInPlace(dev_ctx, *weight_grad, dots);
}
#undef PHI_WEIGHTED_ERRORS

}  // namespace phi::inline v1::impl
