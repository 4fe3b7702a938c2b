#pragma once

#include "phi/kernels/gpu/combine.cuh"
#include "phi/kernels/gpu/prefetch.h"
#include "phi/kernels/gpu/reduce_launch.h"
#include "phi/kernels/gpu/terms.cuh"

namespace phi::inline v1::gpu {

// Where a thread works. A slot is a place in the period, which starts at the aligned run that holds
// the slab's first step.
template <int kLanes>
struct ColumnsPlace {
  __device__ ColumnsPlace(const ColumnsGeometry& shape, int skew) : shape(shape), x(threadIdx.x) {
    uint32_t strip = blockIdx.x;
    split = shape.strips.Split(strip);
    outer = shape.splits.Split(split);
    y = shape.across.Split(x);
    start = outer * shape.slab;
    lead = start - AlignedStart(start, skew, shape.alignment);
    first_slot = strip * shape.across.value() * kLanes;
    width = min(shape.period - first_slot - static_cast<int>(x) * kLanes, kLanes);
  }

  __device__ bool has_work() const { return y < shape.down && width > 0; }
  __device__ bool is_one_strip() const { return shape.strips.value() == 1; }

  // Calls visit(packs, index, end of the steps that are its own) for the thread's packs.
  template <typename Program, typename Visit>
  __device__ void ForEachOwnPack(const Operands<Program::kOperands>& operands,
                                 const Visit& visit) const {
    if (!has_work()) return;
    const int stride = shape.down * shape.period;
    const int first =
        start - lead + first_slot + x * kLanes + y * shape.period + split * shape.turns * stride;
    const int slab_end = start + shape.slab;
    const int end =
        split + 1 == shape.splits.value() ? slab_end : min(slab_end, first + shape.turns * stride);
    // Lines that lie apart are loaded one at a time, which is too few to keep memory busy.
    if (const Operand& input = operands.of[Program::kOutputs];
        kIsLight<Program> && !input.is_contiguous && input.has_runs) {
#pragma unroll 1
      for (int turn = 1; turn < kFewestTurns && turn < shape.turns && first + turn * stride < end;
           ++turn)
        PrefetchToL2(input.Locate(first + turn * stride).address);
    }
    ForEachPack<Program>(
        operands, first + (first + kLanes <= start ? stride : 0), stride, end,
        [&](const auto& packs, int index) { visit(packs, index, min(index + width, slab_end)); });
  }

  // Turns a slot into its column, and returns which of the period's copies of that column it is.
  __device__ uint32_t SplitSlot(uint32_t& slot) const {
    slot += slot < lead ? shape.period - lead : -lead;
    return shape.columns.Split(slot);
  }

  const ColumnsGeometry& shape;
  uint32_t x;
  int y;
  uint32_t split;
  uint32_t outer;
  int start;
  int lead;
  int first_slot;
  // The lanes that lie in the period.
  int width;
};

// Leaves the block's totals in shared memory too, by slot.
template <typename Program, int kLanes>
__device__ void GatherColumns(const Operands<Program::kOperands>& operands,
                              const ColumnsPlace<kLanes>& place, const Program& program,
                              const Sink& sink) {
  using Reducer = typename Program::Reducer;
  using Total = typename Reducer::Total;
  const ColumnsGeometry& shape = place.shape;
  Total totals[kLanes];
  for (Total& total : totals) total = Reducer::Identity();
  place.template ForEachOwnPack<Program>(operands, [&](const auto& packs, int index, int end) {
    const PackTerms<Program> pack(program, operands, packs, index, place.start, end);
    const bool is_whole = index >= place.start && index + kLanes <= end;
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      if (!is_whole && (index + lane < place.start || index + lane >= end)) continue;
      uint32_t step = index + lane - place.start;
      const int64_t position = sink.position + shape.columns.Split(step);
      totals[lane] = Reducer::Combine(totals[lane], Reducer::Of(pack.terms[lane], position));
    }
  });

  // With one strip, the copies of a column are added up here too.
  const int pitch =
      min(shape.period - place.first_slot, static_cast<int>(shape.across.value()) * kLanes);
  const int columns = place.is_one_strip() ? shape.columns.value() : pitch;
  auto* const matrix = SharedMemory<Total>();
  PHI_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) {
    if (place.has_work() && lane < place.width)
      matrix[place.y * pitch + place.x * kLanes + lane] = totals[lane];
  }
  CombineRows<Reducer>(matrix, shape.down * (pitch / columns), columns);
  const int copies = place.is_one_strip() ? 1 : shape.period / shape.columns.value();
#pragma unroll 1
  for (int i = threadIdx.x; i < columns; i += blockDim.x) {
    uint32_t column = place.first_slot + i;
    const int copy = place.SplitSlot(column);
    uint32_t part = place.outer * shape.columns.value() + column;
    const uint32_t output = shape.folded.Split(part);
    sink.Deliver<Program>(
        matrix[i], output,
        (place.split * copies + (copies > 1 ? copy : 0)) * shape.folded.value() + part);
  }
}

template <typename Program>
__global__ void __launch_bounds__(kBlockThreads,
                                  kIsLight<Program> ? kResidentThreads / kBlockThreads : 1)
    ReduceColumnsKernel(const __grid_constant__ Operands<Program::kOperands> operands,
                        const __grid_constant__ ColumnsGeometry shape, Program program,
                        const __grid_constant__ Sink sink) {
  using Total = funcs::TotalOf<Program>;
  constexpr int kLanes = kReduceLanes<Program>;
  const ColumnsPlace<kLanes> place(shape, operands.skew);
  if (!funcs::kSpreads<Program> || sink.phase != Sink::kSpread)
    GatherColumns(operands, place, program, sink);
  if constexpr (funcs::kSpreads<Program>) {
    if (!place.has_work() || sink.phase == Sink::kGather) return;
    Total totals[kLanes];
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      uint32_t own = place.x * kLanes + min(lane, place.width - 1);
      uint32_t column = place.first_slot + own;
      place.SplitSlot(column);
      if (place.is_one_strip()) shape.columns.Split(own);
      column += place.outer * shape.columns.value();
      totals[lane] =
          program.Settle(sink.phase == Sink::kSpread
                             ? static_cast<const Total*>(sink.partials)[shape.folded.Split(column)]
                             : SharedMemory<Total>()[own]);
    }
    place.template ForEachOwnPack<Program>(operands, [&](const auto& packs, int index, int end) {
      SpreadPack(program, operands, packs, index, place.start, end,
                 [&](int lane) { return totals[lane]; });
    });
  }
}

}  // namespace phi::inline v1::gpu
