#pragma once

#include "phi/kernels/gpu/combine.cuh"
#include "phi/kernels/gpu/reduce_launch.h"
#include "phi/kernels/gpu/terms.cuh"

namespace phi::inline v1::gpu {

template <typename Program>
__global__ void __launch_bounds__(kBlockThreads, kIsLight<Program> ? kResidentThreads / kBlockThreads : 1)
    ReduceColumnsKernel(const __grid_constant__ Operands<Program::kOperands> operands,
                        ColumnsGeometry shape, Program program, const __grid_constant__ Sink sink) {
  using Reducer = typename Program::Reducer;
  using Total = typename Reducer::Total;
  constexpr int kLanes = kReduceLanes<Program>;
  uint32_t strip = blockIdx.x;
  uint32_t split = shape.strips.Split(strip);
  const uint32_t outer = shape.splits.Split(split);
  uint32_t x = threadIdx.x;
  const int y = shape.across.Split(x);

  // A slot is a place in the period, which starts at the aligned run that holds the slab's first step.
  const int start = outer * shape.slab;
  const int lead = start - AlignedStart(start, operands.skew, shape.alignment);
  const int first_slot = strip * shape.across.value() * kLanes;
  const int slot = first_slot + x * kLanes;
  const int width = min(shape.period - slot, kLanes);
  const int stride = shape.down * shape.period;
  const int first = start - lead + slot + y * shape.period + split * shape.turns * stride;
  const bool has_work = y < shape.down && width > 0;
  const bool is_last = split + 1 == shape.splits.value();
  const int end = !has_work ? first : is_last ? start + shape.slab : min(start + shape.slab, first + shape.turns * stride);
  const auto for_each_pack = [&](const auto& visit) {
    ForEachPack<Program>(operands, first + (first + kLanes <= start ? stride : 0), stride, end, [&](const auto& packs, int index) {
      visit(packs, index, min(index + width, start + shape.slab));
    });
  };
  // Which column a slot has, and which of the period's copies of it.
  const auto split_slot = [&](uint32_t& column) {
    column += column < lead ? shape.period - lead : -lead;
    if (column >= shape.period) column -= shape.period;
    return shape.columns.Split(column);
  };

  // With one strip, the copies of a column are added up here too.
  const int columns = shape.strips.value() == 1 ? shape.columns.value() : min(shape.period - first_slot, shape.across.value() * kLanes);
  const int pitch = shape.strips.value() == 1 ? shape.period : columns;
  Total* const matrix = SharedMemory<Total>();
  Total totals[kLanes];
  if (!funcs::kSpreads<Program> || sink.phase != Sink::kSpread) {
    for (Total& total : totals) total = Reducer::Identity();
    for_each_pack([&](const auto& packs, int index, int pack_end) {
      const PackTerms<Program> pack(program, operands, packs, index, start, pack_end);
      const bool is_whole = index >= start && index + kLanes <= pack_end;
      const auto add = [&](int lane) {
        uint32_t step = index + lane - start;
        const int64_t position = sink.position + shape.columns.Split(step);
        totals[lane] = Reducer::Combine(totals[lane], Reducer::Of(pack.terms[lane], position));
      };
      PHI_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        if (is_whole || (index + lane >= start && index + lane < pack_end)) add(lane);
      }
    });
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      if (has_work && lane < width) matrix[y * pitch + x * kLanes + lane] = totals[lane];
    }
    CombineRows<Reducer>(matrix, shape.down * (pitch / columns), columns);
    const int copies = shape.strips.value() == 1 ? 1 : shape.period / shape.columns.value();
#pragma unroll 1
    for (int i = threadIdx.x; i < columns; i += blockDim.x) {
      uint32_t column = first_slot + i;
      const int copy = split_slot(column);
      sink.Deliver<Program>(matrix[i], outer * shape.columns.value() + column,
                            split * copies + (copies > 1 ? copy : 0));
    }
  }
  if constexpr (funcs::kSpreads<Program>) {
    if (!has_work || sink.phase == Sink::kGather) return;
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      uint32_t place = x * kLanes + min(lane, width - 1);
      uint32_t column = first_slot + place;
      split_slot(column);
      if (shape.strips.value() == 1) shape.columns.Split(place);
      totals[lane] = program.Settle(
          sink.phase == Sink::kSpread
              ? static_cast<const Total*>(sink.partials)[outer * shape.columns.value() + column]
              : matrix[place]);
    }
    for_each_pack([&](const auto& packs, int index, int pack_end) {
      SpreadPack(program, operands, packs, index, start, pack_end, [&](int lane) { return totals[lane]; });
    });
  }
}

}  // namespace phi::inline v1::gpu
