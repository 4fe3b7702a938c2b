// The floor of a tiny call on a GPU.
#include <benchmark/benchmark.h>

#include "phi/backends/gpu_context.h"

namespace phi {
namespace {

__global__ void EmptyKernel() {}

void EmptyLaunch(benchmark::State& state) {
  if (GetGPUDeviceCount() == 0) return state.SkipWithError("no GPU");
  constexpr int kCalls = 100;
  while (state.KeepRunningBatch(kCalls)) {
    for (int call = 0; call < kCalls; ++call) EmptyKernel<<<1, 1>>>();
    cudaStreamSynchronize(nullptr);
  }
}
BENCHMARK(EmptyLaunch)->UseRealTime();

}  // namespace
}  // namespace phi
