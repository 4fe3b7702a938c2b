#pragma once

#include "phi/infermeta/segment.h"
#include "phi/kernels/cpu/segment.h"
#include "phi/kernels/funcs/contiguous.h"
#include "phi/kernels/funcs/operands.h"
#include "phi/kernels/funcs/reduce_programs.h"

// The body of every op on ranges of rows.
namespace phi::inline v1::funcs {

enum class Pooling : char { kSum, kMean, kProd, kMax, kMin };

inline Indices IndicesOf(const DenseTensor& list) {
  return {static_cast<const std::byte*>(list.data()),
          (list.dims().size() > 0 ? list.strides()[0] : 0) * SizeOf(list.dtype()),
          list.dtype() == DataType::INT64};
}

// From [n, 2] ranges or [n] boundaries.
PHI_API Ranges RangesOf(const DenseTensor& indices, int64_t rows, bool must_rise = false);

#define PHI_BOUNDARY_ERROR(op) \
  {ErrorCode::OUT_OF_RANGE, op ": boundaries must not be negative or fall"}

// Ranges of one axis, and what a bad one stands for.
struct Segments {
  int axis;
  Ranges ranges;
  const DataError& error;
};

PHI_API SegmentJob JobFor(const Segments& segments, Tensors outputs, Tensors inputs,
                          const DenseTensor* per_range);

template <typename T, Pooling kPooling, typename Context>
void PoolSegments(const Context& context, const Segments& segments, const DenseTensor& x,
                  const DenseTensor& out, bool empty_gives_zero = false) {
  if (out.numel() == 0) return;
  SegmentJob job = JobFor(segments, {}, {&x}, &out);
  job.is_mean = kPooling == Pooling::kMean;
  job.empty_gives_zero = empty_gives_zero;
  if constexpr (kPooling == Pooling::kSum || kPooling == Pooling::kMean) {
    RunSegments(context, job, Sums<T>{});
  } else if constexpr (kPooling == Pooling::kProd) {
    RunSegments(context, job, Products<T>{});
  } else {
    RunSegments(context, job, Extremes<T, kPooling == Pooling::kMax>{});
  }
}

// For a program that spreads. Rows that no range covers are 0.
template <typename Context, typename Program>
void SpreadSegments(const Context& context, const Program& program, const Segments& segments,
                    Tensors inputs, const DenseTensor* per_range, const DenseTensor& out,
                    bool is_mean = false) {
  if (out.numel() == 0) return;
  const DenseTensor given = per_range != nullptr ? Contiguous(context, *per_range) : DenseTensor();
  SegmentJob job = JobFor(segments, {&out}, inputs, per_range != nullptr ? &given : nullptr);
  job.is_mean = is_mean;
  RunSegments(context, job, program);
}

template <typename T, Pooling kPooling, typename Context>
void PoolSegmentsGrad(const Context& context, const Segments& segments, const DenseTensor& x,
                      const DenseTensor& out_grad, const DenseTensor& x_grad) {
  if constexpr (kPooling == Pooling::kSum || kPooling == Pooling::kMean) {
    SpreadSegments(context, Repeat<T>{}, segments, {}, &out_grad, x_grad,
                   kPooling == Pooling::kMean);
  } else if constexpr (kPooling == Pooling::kProd) {
    SpreadSegments(context, ProductGrad<T>{}, segments, {&x}, &out_grad, x_grad);
  } else {
    SpreadSegments(context, ExtremeGrad<T, kPooling == Pooling::kMax>{}, segments, {&x}, &out_grad,
                   x_grad);
  }
}

}  // namespace phi::inline v1::funcs
