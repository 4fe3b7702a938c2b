#pragma once

#include <algorithm>
#include <cstdint>

#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/gpu/tuning.h"

namespace phi::inline v1::gpu {

// Calls visit(i) for this thread's share of [0, count).
template <typename Visit>
__device__ void ForEachInGrid(int64_t count, const Visit& visit) {
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count;
       i += int64_t{gridDim.x} * blockDim.x)
    visit(i);
}

inline int64_t BlocksFor(int64_t threads) {
  return std::clamp<int64_t>(funcs::CeilDiv(threads, kBlockThreads), 1, 1 << 20);
}

}  // namespace phi::inline v1::gpu
