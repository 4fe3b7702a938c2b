#pragma once

#include "phi/kernels/funcs/engines.h"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/reduce_columns.cuh"
#include "phi/kernels/gpu/reduce_rows.cuh"
#include "phi/kernels/gpu/reduce_slabs.cuh"

// The reduce engine.
namespace phi::inline v1::gpu {

// Combines the partial totals of `across` outputs. A program that spreads keeps the total.
template <typename Reducer, bool kKeepsTotal>
__global__ void __launch_bounds__(kMaxBlockThreads)
    FinishKernel(const __grid_constant__ Sink sink, int splits, int across) {
  using Total = typename Reducer::Total;
  __shared__ Total matrix[kMaxBlockThreads];
  const int output = blockIdx.x * across + (threadIdx.x & (across - 1));
  const int down = blockDim.x / across;
  Total* const partials = static_cast<Total*>(sink.partials) + output;
  Total total = Reducer::Identity();
  WaitForKernelAhead();
  if (output < sink.outputs) {
#pragma unroll 8
    for (int split = threadIdx.x / across; split < splits; split += down)
      total = Reducer::Combine(total, partials[int64_t{split} * sink.outputs]);
  }
  matrix[threadIdx.x] = total;
  CombineRows<Reducer>(matrix, down, across);
  if (threadIdx.x >= across || output >= sink.outputs) return;
  if constexpr (kKeepsTotal) {
    *partials = matrix[threadIdx.x];
  } else {
    sink.StoreResult<Reducer>(matrix[threadIdx.x], output);
  }
}

}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

template <typename Program>
void RunReduce(const GPUContext& context, ReduceJob& job, const Program& program) {
  gpu::RunReduceKernels(
      context, job,
      {{Program::kTypes, gpu::kReduceLanes<Program>, sizeof(typename Program::C),
        sizeof(TotalOf<Program>), kSpreads<Program>},
       gpu::Erase(gpu::ReduceRowsKernel<Program>),
       gpu::Erase(gpu::ReduceColumnsKernel<Program>),
       gpu::Erase(gpu::ReduceSlabsKernel<Program>),
       gpu::Erase(gpu::FinishKernel<typename Program::Reducer, kSpreads<Program>>),
       gpu::HasHopperFeatures(context) ? gpu::kPortableCluster : 1},
      &program);
}

}  // namespace phi::inline v1::funcs
