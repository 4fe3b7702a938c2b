#pragma once

#include "phi/kernels/gpu/segment_launch.h"
#include "phi/kernels/gpu/terms.cuh"

namespace phi::inline v1::gpu {

// One range's value for each lane of a pack that starts at `column`.
template <typename T, int kLanes>
__device__ funcs::Pack<T, kLanes> LoadForRange(const SpreadLaunch& launch, const void* tensor,
                                               int64_t range, int column) {
  const T* row = static_cast<const T*>(tensor) + range * launch.width.value();
  if (launch.packs_fit_rows) return *reinterpret_cast<const funcs::Pack<T, kLanes>*>(row + column);
  funcs::Pack<T, kLanes> pack;
  if (launch.width.value() == 1) {
    for (T& value : pack.lane) value = *row;
    return pack;
  }
  PHI_UNROLL
  for (T& value : pack.lane) {
    value = row[column];
    column = column + 1 == launch.width.value() ? 0 : column + 1;
  }
  return pack;
}

// Each element adds up what the ranges that cover it give, so it is written once.
template <typename Program>
__global__ void __launch_bounds__(kBlockThreads) SpreadRangesKernel(
    const __grid_constant__ Operands<funcs::RowShape<Program>::kOperands> operands,
    const __grid_constant__ SpreadLaunch launch, Program program) {
  using C = typename Program::C;
  using T = typename Program::template Stored<0>;
  using Total = funcs::TotalOf<Program>;
  using Packs = Packs<funcs::RowShape<Program>, kReduceLanes<Program>>;
  constexpr int kLanes = kReduceLanes<Program>;
  constexpr int kStride = kBlockThreads * kLanes;
  uint32_t tile = blockIdx.x;
  const int outer = launch.tiles.Split(tile);
  const int start = outer * launch.slab;
  const int width = launch.width.value();
  // Steps count from the slab's start. A tile has the packs that end in it.
  const int lead = start - AlignedStart(start, operands.skew, kLanes);
  const int end = min(static_cast<int>(tile + 1) * launch.turns * kStride - lead, launch.slab);

  const RangeSummary summary = *launch.summary;
  const int low = launch.counts[2 * tile];
  const int high = launch.counts[2 * tile + 1];
  // Inside one range, a thread that meets the same columns at every turn has one pack to store.
  bool is_steady = false;
  if constexpr (Packs::kInputs == 0) {
    is_steady = tile > 0 && low == high && low > 0 && kStride % width == 0 &&
                summary.index.reaches == nullptr && summary.index.spans[low - 1].end * width >= end;
  }
#pragma unroll 1
  for (int step = tile * launch.turns * kStride + threadIdx.x * kLanes - lead; step < end;
       step += kStride) {
    Packs packs;
    packs.Load(operands, start + step);
    // The first pack may start before the slab, and is then moved on by a whole number of rows.
    uint32_t column = step < 0 ? step + (width < kLanes ? kLanes * width : width) : step;
    const int row_of_column = launch.width.Split(column);
    const int first_row = step < 0 ? 0 : row_of_column;
    uint32_t last_step = min(step + kLanes, launch.slab) - 1;
    const int last_row = launch.packs_fit_rows ? first_row : launch.width.Split(last_step);

    C sums[kLanes] = {};
    C lost[kLanes] = {};
    summary.index.ForEachCovering(
        first_row, last_row, low, high, [&](int range, funcs::RangeIndex::Span span) {
          const int64_t row = outer * launch.ranges.count + range;
          funcs::Pack<T, kLanes> given = {};
          funcs::Pack<Total, kLanes> totals;
          if constexpr (funcs::kHasPerRangeInput<Program>)
            given = LoadForRange<T, kLanes>(launch, launch.per_range, row, column);
          if constexpr (funcs::kGathers<Program>) {
            totals = LoadForRange<Total, kLanes>(launch, launch.settled, row, column);
          } else {
            const C share = funcs::ShareOf<C>(launch.ranges, range, launch.is_mean);
            for (C& total : totals.lane) total = share;
          }
          const int first_lane = span.begin * width - step;
          const int end_lane = span.end * width - step;
          C values[kLanes];
          packs.Apply([&](int lane, C* /*out*/, const C* in) {
            C inputs[Program::kOperands];
            for (int k = 0; k < Packs::kInputs; ++k) inputs[k] = in[k];
            inputs[Packs::kInputs] = static_cast<C>(given.lane[lane]);
            program.Spread(&values[lane], inputs, totals.lane[lane]);
          });
          const auto for_each_covered = [&](const auto& take) {
            PHI_UNROLL
            for (int lane = 0; lane < kLanes; ++lane) {
              if (lane >= first_lane && lane < end_lane) take(lane);
            }
          };
          summary.index.reaches == nullptr
              ? for_each_covered([&](int lane) { sums[lane] = values[lane]; })
              : for_each_covered(
                    [&](int lane) { funcs::AddCompensated(sums[lane], lost[lane], values[lane]); });
        });
    if (summary.has_bad_range) {
      for (C& sum : sums) sum = std::numeric_limits<C>::quiet_NaN();
    }
    packs.Apply([&](int lane, C* out, const C* /*in*/) { out[0] = sums[lane]; });
    packs.Store(operands, start + step, start, start + launch.slab);
    while (is_steady && step + kStride < end) {
      step += kStride;
      packs.Store(operands, start + step, start, start + launch.slab);
    }
  }
}

}  // namespace phi::inline v1::gpu
