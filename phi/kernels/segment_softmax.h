#pragma once

#include "phi/kernels/segments.h"

// The two ops that attention on a graph needs beside weighted_gather_sum.
namespace phi::inline v1::impl {

inline funcs::Segments SegmentsOf(const DenseTensor& boundaries, const DenseTensor& rows,
                                  const DataError& error) {
  return {0, funcs::RangesOf(boundaries, rows.dims()[0], true), error};
}

template <typename T, typename Context>
void SegmentSoftmax(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& boundaries,
                    DenseTensor* out) {
  static constexpr DataError kError = PHI_BOUNDARY_ERROR("segment_softmax");
  funcs::SpreadSegments(dev_ctx, funcs::Softmax<T>{}, SegmentsOf(boundaries, x, kError), {&x},
                        nullptr, *out);
}

template <typename T, typename Context>
void SegmentSoftmaxGrad(const Context& dev_ctx, const DenseTensor& boundaries,
                        const DenseTensor& out, const DenseTensor& out_grad, DenseTensor* x_grad) {
  static constexpr DataError kError = PHI_BOUNDARY_ERROR("segment_softmax_grad");
  funcs::SpreadSegments(dev_ctx, funcs::SoftmaxGrad<T>{}, SegmentsOf(boundaries, out, kError),
                        {&out, &out_grad}, nullptr, *x_grad);
}

template <typename T, typename Context>
void SegmentBroadcast(const Context& dev_ctx, const DenseTensor& values,
                      const DenseTensor& boundaries, DenseTensor* out) {
  static constexpr DataError kError = PHI_BOUNDARY_ERROR("segment_broadcast");
  funcs::SpreadSegments(dev_ctx, funcs::Repeat<T>{}, SegmentsOf(boundaries, *out, kError), {},
                        &values, *out);
}

template <typename T, typename Context>
void SegmentBroadcastGrad(const Context& dev_ctx, const DenseTensor& boundaries,
                          const DenseTensor& out_grad, DenseTensor* values_grad) {
  static constexpr DataError kError = PHI_BOUNDARY_ERROR("segment_broadcast_grad");
  funcs::PoolSegments<T, funcs::Pooling::kSum>(dev_ctx, SegmentsOf(boundaries, out_grad, kError),
                                               out_grad, *values_grad);
}

}  // namespace phi::inline v1::impl
