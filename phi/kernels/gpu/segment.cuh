#pragma once

#include "phi/kernels/funcs/segment_job.h"
#include "phi/kernels/gpu/segment_gather.cuh"
#include "phi/kernels/gpu/segment_spread.cuh"

// The segment engine.
namespace phi::inline v1::funcs {

template <typename Program>
void RunSegments(const GPUContext& context, const SegmentJob& job, const Program& program) {
  constexpr int kLanes = gpu::kReduceLanes<Program>;
  gpu::SegmentKernels kernels = {RowShape<Program>::kTypes, sizeof(TotalOf<Program>), kLanes};
  if constexpr (kGathers<Program>) {
    kernels.gather_elements = gpu::Erase(gpu::GatherRangesKernel<Program, 1>);
    kernels.gather_packs = gpu::Erase(gpu::GatherRangesKernel<Program, kLanes>);
  }
  if constexpr (kSpreads<Program>) kernels.spread = gpu::Erase(gpu::SpreadRangesKernel<Program>);
  gpu::RunSegmentKernels(context, job, kernels, &program);
}

}  // namespace phi::inline v1::funcs
