#pragma once

#include <cstring>

#include "phi/kernels/gpu/launch.cuh"

// How threads combine their totals. Each way has a fixed order, so the bits never vary.
namespace phi::inline v1::gpu {

// Another lane's value, which shuffle(word) fetches a word at a time.
template <typename T, typename Shuffle>
__device__ T Shuffled(T value, const Shuffle& shuffle) {
  uint32_t words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  for (uint32_t& word : words) word = shuffle(word);
  memcpy(&value, words, sizeof(T));
  return value;
}

// Gives the total of each aligned group of lanes to all of them. The whole warp must call it.
template <typename Reducer>
__device__ typename Reducer::Total CombineLanes(typename Reducer::Total total, int group) {
#pragma unroll 1
  for (int distance = 1; distance < group; distance *= 2) {
    total = Reducer::Combine(total, Shuffled(total, [&](uint32_t word) {
                               return __shfl_xor_sync(~0U, word, distance);
                             }));
  }
  return total;
}

// The same for a group of any power of two. The whole block must call it, once.
template <typename Reducer>
__device__ typename Reducer::Total CombineThreads(typename Reducer::Total total, int group) {
  total = CombineLanes<Reducer>(total, min(group, kWarpThreads));
  if (group <= kWarpThreads) return total;
  __shared__ typename Reducer::Total of_warps[kMaxBlockThreads / kWarpThreads];
  const int warp = threadIdx.x / kWarpThreads;
  const int warps = group / kWarpThreads;
  if (threadIdx.x % kWarpThreads == 0) of_warps[warp] = total;
  __syncthreads();
  return CombineLanes<Reducer>(of_warps[(warp & -warps) + (threadIdx.x & (warps - 1))], warps);
}

// Leaves each column's total in the first row of a matrix in shared memory.
template <typename Reducer>
__device__ void CombineRows(typename Reducer::Total* matrix, int rows, int columns) {
  __syncthreads();
  while (rows > 1) {
    const int kept = (rows + 1) / 2;
#pragma unroll 1
    for (int i = threadIdx.x; i < (rows - kept) * columns; i += blockDim.x)
      matrix[i] = Reducer::Combine(matrix[i], matrix[i + kept * columns]);
    rows = kept;
    __syncthreads();
  }
}

}  // namespace phi::inline v1::gpu
