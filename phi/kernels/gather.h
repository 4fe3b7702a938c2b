#pragma once

#include <concepts>
#include <memory>

#include "phi/infermeta/axes.h"
#include "phi/infermeta/gather.h"
#include "phi/kernels/cpu/gather_grad.h"
#include "phi/kernels/funcs/accumulate.h"
#include "phi/kernels/funcs/cast.h"
#include "phi/kernels/funcs/contiguous.h"
#include "phi/kernels/funcs/gather_job.h"
#include "phi/kernels/segments.h"

// gather and index_select, which differ only in the type of their axis.
namespace phi::inline v1::impl {

#define PHI_INDEX_ERROR(op) \
  {ErrorCode::OUT_OF_RANGE, op ": index must lie from 0 to below the length of the axis"}

inline funcs::Picks PicksOf(const DenseTensor& index, int64_t length, const DataError& error) {
  return {funcs::IndicesOf(index), index.numel(), length, &error};
}

// An index of rank 0 leaves the result without the axis.
inline funcs::TensorView WithPickedAxis(funcs::TensorView picked, const DenseTensor& index,
                                        int axis) {
  if (index.dims().size() > 0) return picked;
  picked.dims = picked.dims.With(axis, 1);
  picked.strides = picked.strides.With(axis, 0);
  return picked;
}

template <typename Context>
void Pick(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& index,
          int64_t named_axis, const DenseTensor& out, const DataError& error) {
  if (out.numel() == 0) return;
  const int axis = WrapAxis("axis", named_axis, x.dims().size());
  funcs::RunGather(
      dev_ctx, {WithPickedAxis(out, index, axis), x, axis, PicksOf(index, x.dims()[axis], error)});
}

inline void AddPickedRows(const CPUContext& dev_ctx, const funcs::Picks& picks,
                          const DenseTensor& out_grad, int axis, const DenseTensor& x_grad) {
  const DenseTensor sums = funcs::ContiguousRoom(dev_ctx, x_grad);
  cpu::AddPickedRows(dev_ctx, picks, funcs::Contiguous(dev_ctx, out_grad), axis, sums);
  funcs::CopyUnlessInPlace(dev_ctx, x_grad, sums);
}

// Sorting the indices makes each row of the gradient one segment of out_grad's rows.
template <std::same_as<GPUContext> Context>
void AddPickedRows(const Context& dev_ctx, const funcs::Picks& picks, const DenseTensor& out_grad,
                   int axis, const DenseTensor& x_grad) {
  const std::shared_ptr<void> memory =
      dev_ctx.Workspace((picks.count + picks.length + 1) * sizeof(int32_t));
  auto* const order = static_cast<int32_t*>(memory.get());
  funcs::SortPicks(dev_ctx, picks, order, order + picks.count);
  if (x_grad.numel() == 0) return;
  if (axis == x_grad.dims().size() - 1 &&
      funcs::SumPickedColumns(dev_ctx, picks, order, order + picks.count, out_grad, x_grad))
    return;
  funcs::SegmentJob job = funcs::JobFor(
      {axis, funcs::Ranges::Between(order + picks.count, picks.length, picks.count), *picks.error},
      {}, {&out_grad}, &x_grad);
  job.order = order;
  VisitDataType(x_grad.dtype(), [&]<typename T>(std::type_identity<T>) {
    if constexpr (IsComputable(kDataTypeOf<T>) && !std::is_same_v<T, bool>)
      funcs::RunSegments(dev_ctx, job, funcs::Sums<T>{});
  });
}

template <typename Context>
void SumPicked(const Context& dev_ctx, const funcs::Picks& picks, const DenseTensor& out_grad,
               int axis, const DenseTensor& x_grad) {
  if (x_grad.dtype() == DataType::BOOL || IsFloat8(x_grad.dtype())) {
    const DenseTensor sums = dev_ctx.Empty(DataType::FLOAT32, x_grad.dims());
    SumPicked(dev_ctx, picks, funcs::CastTo(dev_ctx, out_grad, DataType::FLOAT32), axis, sums);
    return funcs::Cast(dev_ctx, x_grad, sums);
  }
  if (const DataType addable = funcs::AddableTypeOf(x_grad.dtype()); addable != x_grad.dtype()) {
    for (int part = 0; part < SizeOf(x_grad.dtype()) / SizeOf(addable); ++part) {
      const auto part_of = [&](const DenseTensor& tensor) {
        return funcs::TensorView(tensor).PartAs(addable, part).OnPlace(tensor.place());
      };
      SumPicked(dev_ctx, picks, part_of(out_grad), axis, part_of(x_grad));
    }
    return;
  }
  AddPickedRows(dev_ctx, picks, out_grad, axis, x_grad);
}

template <typename Context>
void PickGrad(const Context& dev_ctx, const DenseTensor& index, const DenseTensor& out_grad,
              int64_t named_axis, const DenseTensor& x_grad, const DataError& error) {
  if (out_grad.numel() == 0) return funcs::Zero(dev_ctx, x_grad);
  const int axis = WrapAxis("axis", named_axis, x_grad.dims().size());
  SumPicked(dev_ctx, PicksOf(index, x_grad.dims()[axis], error),
            WithPickedAxis(out_grad, index, axis).OnPlace(out_grad.place()), axis, x_grad);
}

template <typename Context>
void Gather(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& index,
            const Scalar& axis, DenseTensor* out) {
  static constexpr DataError kError = PHI_INDEX_ERROR("gather");
  Pick(dev_ctx, x, index, axis.to<int64_t>(), *out, kError);
}

template <typename Context>
void IndexSelect(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& index, int axis,
                 DenseTensor* out) {
  static constexpr DataError kError = PHI_INDEX_ERROR("index_select");
  Pick(dev_ctx, x, index, axis, *out, kError);
}

template <typename Context>
void GatherGrad(const Context& dev_ctx, const DenseTensor& index, const DenseTensor& out_grad,
                const Scalar& axis, DenseTensor* x_grad) {
  static constexpr DataError kError = PHI_INDEX_ERROR("gather_grad");
  PickGrad(dev_ctx, index, out_grad, axis.to<int64_t>(), *x_grad, kError);
}

template <typename Context>
void IndexSelectGrad(const Context& dev_ctx, const DenseTensor& index, const DenseTensor& out_grad,
                     int axis, DenseTensor* x_grad) {
  static constexpr DataError kError = PHI_INDEX_ERROR("index_select_grad");
  PickGrad(dev_ctx, index, out_grad, axis, *x_grad, kError);
}

}  // namespace phi::inline v1::impl
