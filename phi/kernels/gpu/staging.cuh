#pragma once

#include "phi/kernels/funcs/word.h"
#include "phi/kernels/gpu/launch.cuh"

// A block's moves of contiguous elements between global and shared memory, which are aligned alike.
namespace phi::inline v1::gpu {

// Calls one(i) on the elements at both ends of [begin, end), and pack(i) on the aligned 16 bytes
// between.
template <typename T, typename One, typename Pack>
__device__ void ForEachPackAndEnd(int begin, int end, const One& one, const Pack& pack) {
  constexpr int kLanes = funcs::kMaxWordBytes / sizeof(T);
  const int first = min((begin + kLanes - 1) & -kLanes, end);
  const int last = max(end & -kLanes, first);
  for (int i = first + threadIdx.x * kLanes; i < last; i += blockDim.x * kLanes) pack(i);
  const int own = begin + threadIdx.x;
  if (const int i = own < first ? own : own - first + last; i < end) one(i);
}

template <typename T>
__device__ void CopyPackToShared(T* to, const T* from) {
  CopyToSharedAsync(reinterpret_cast<std::byte*>(to), reinterpret_cast<const std::byte*>(from));
}

// Both lie `skew` elements into a pack. They have arrived after WaitForCopiesToShared().
template <typename T>
__device__ void CopyElementsToShared(T* to, const T* from, int skew, int count) {
  ForEachPackAndEnd<T>(
      skew, skew + count, [&](int i) { to[i - skew] = from[i - skew]; },
      [&](int i) { CopyPackToShared(to + (i - skew), from + (i - skew)); });
}

}  // namespace phi::inline v1::gpu
