#pragma once

#include "phi/infermeta/axes.h"
#include "phi/kernels/segments.h"

// Reductions over ranges of one axis.
namespace phi::inline v1::impl {

inline funcs::Segments SlicesOf(const DDim& dims, const DenseTensor& indices, int64_t axis,
                                const DataError& error) {
  const int wrapped = WrapAxis("axis", axis, dims.size());
  return {wrapped, funcs::RangesOf(indices, dims[wrapped]), error};
}

#define PHI_REDUCE_SLICE(Kind, kind)                                                          \
  template <typename T, typename Context>                                                     \
  void ReduceSlice##Kind(const Context& dev_ctx, const DenseTensor& data,                     \
                         const DenseTensor& indices, int64_t axis, DenseTensor* out) {        \
    static constexpr DataError kError = {ErrorCode::OUT_OF_RANGE,                             \
                                         "reduce_slice_" #kind                                \
                                         ": a range in indices must not start below 0"};      \
    funcs::PoolSegments<T, funcs::Pooling::k##Kind>(                                          \
        dev_ctx, SlicesOf(data.dims(), indices, axis, kError), data, *out);                   \
  }                                                                                           \
  template <typename T, typename Context>                                                     \
  void ReduceSlice##Kind##Grad(const Context& dev_ctx, const DenseTensor& data,               \
                               const DenseTensor& indices, const DenseTensor& out_grad,       \
                               int64_t axis, DenseTensor* data_grad) {                        \
    static constexpr DataError kError = {ErrorCode::OUT_OF_RANGE,                             \
                                         "reduce_slice_" #kind                                \
                                         "_grad: a range in indices must not start below 0"}; \
    funcs::PoolSegmentsGrad<T, funcs::Pooling::k##Kind>(                                      \
        dev_ctx, SlicesOf(data.dims(), indices, axis, kError), data, out_grad, *data_grad);   \
  }
PHI_REDUCE_SLICE(Sum, sum)
PHI_REDUCE_SLICE(Mean, mean)
PHI_REDUCE_SLICE(Prod, prod)
PHI_REDUCE_SLICE(Max, max)
PHI_REDUCE_SLICE(Min, min)
#undef PHI_REDUCE_SLICE

}  // namespace phi::inline v1::impl
