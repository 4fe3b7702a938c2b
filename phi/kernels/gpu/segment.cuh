#pragma once

#include "phi/kernels/funcs/reduce_programs.h"
#include "phi/kernels/funcs/segment_job.h"
#include "phi/kernels/gpu/segment_gather.cuh"
#include "phi/kernels/gpu/segment_spread.cuh"
#include "phi/kernels/gpu/segment_tiles.cuh"

// The segment engine.
namespace phi::inline v1::funcs {

template <typename Program>
void RunSegments(const GPUContext& context, const SegmentJob& job, const Program& program) {
  using T = typename Program::template Stored<0>;
  constexpr int kLanes = gpu::kReduceLanes<Program>;
  gpu::SegmentKernels kernels = {RowShape<Program>::kTypes, sizeof(TotalOf<Program>), kLanes};
  const auto gather = [&]<bool kIsPicked>(std::bool_constant<kIsPicked>) {
    kernels.gather_elements = gpu::Erase(gpu::GatherRangesKernel<Program, 1, kIsPicked>);
    kernels.gather_packs = gpu::Erase(gpu::GatherRangesKernel<Program, kLanes, kIsPicked>);
    if constexpr (!kSpreads<Program> && !std::is_integral_v<T>)
      kernels.gather_spaced = gpu::Erase(gpu::GatherRangesKernel<Program, kLanes, kIsPicked, 1>);
    if constexpr (kIsPicked && sizeof(TotalOf<Program>) == 4)
      kernels.gather_wide =
          gpu::Erase(gpu::GatherRangesKernel<Program, gpu::kPickedLanes, true, kLanes>);
  };
  if constexpr (kGathers<Program>) gather(std::false_type());
  if constexpr (std::is_same_v<Program, Sums<T>>) {
    if (job.order != nullptr) gather(std::true_type());
  }
  if constexpr (kSpreads<Program>) kernels.spread = gpu::Erase(gpu::SpreadRangesKernel<Program>);
  if constexpr (!std::is_integral_v<T>) {
    kernels.tile_ranges = gpu::Erase(gpu::TileRangesKernel<Program>);
    if constexpr (kGathers<Program>)
      kernels.tile_crossings = gpu::Erase(gpu::TileCrossingsKernel<Program>);
    if constexpr (kGathers<Program> && kSpreads<Program>)
      kernels.tile_ends = gpu::Erase(gpu::TileEndsKernel<Program>);
  }
  gpu::RunSegmentKernels(context, job, kernels, &program);
}

}  // namespace phi::inline v1::funcs
