#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "phi/backends/cuda_support.h"
#include "phi/kernels/gpu/kernel.h"

namespace phi::inline v1::gpu {

// Clusters and early starts need both the device and code that was compiled for it.
inline bool HasHopperFeatures(const GPUContext& context) {
  return context.major_version() >= 9 && std::max({__CUDA_ARCH_LIST__}) >= 900;
}

template <typename T>
__device__ T* SharedMemory(int offset = 0) {
  extern __shared__ __align__(16) std::byte shared_bytes[];
  return reinterpret_cast<T*>(shared_bytes + offset);
}

// Starts to copy 16 bytes. They have arrived after WaitForCopiesToShared().
__device__ inline void CopyToSharedAsync(std::byte* shared, const std::byte* global) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
               :
               : "r"(static_cast<uint32_t>(__cvta_generic_to_shared(shared))), "l"(global));
}
__device__ inline void WaitForCopiesToShared() { asm volatile("cp.async.wait_all;" ::: "memory"); }

__device__ inline void LetNextKernelStart() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__device__ inline void WaitForKernelAhead() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

// Queues a kernel on the context's device and stream.
inline void LaunchEntry(const GPUContext& context, const void* entry, const Grid& grid,
                        void** args) {
  const DeviceGuard guard(context.GetPlace().GetDeviceId());
  if (grid.shared_bytes > kDefaultSharedBytes) {
    PADDLE_ENFORCE_GPU_SUCCESS(
        cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, kMostSharedBytes));
  }
  cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {static_cast<unsigned>(grid.cluster), 1, 1};
  const bool is_early = grid.start == Grid::kEarly && HasHopperFeatures(context);
  if (is_early) {
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
  } else if (grid.start == Grid::kAllAtOnce) {
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
  }
  const cudaLaunchConfig_t config = {
      dim3(static_cast<unsigned>(grid.blocks)),
      dim3(grid.threads),
      static_cast<size_t>(grid.shared_bytes),
      context.stream(),
      &attribute,
      grid.cluster > 1 || is_early || grid.start == Grid::kAllAtOnce ? 1U : 0U};
  PADDLE_ENFORCE_GPU_SUCCESS(cudaLaunchKernelExC(&config, entry, args));
}

template <typename... Params>
Kernel Erase(void (*kernel)(Params...)) {
  return {reinterpret_cast<const void*>(kernel), &LaunchEntry};
}

// Queues `blocks` blocks of kBlockThreads.
template <typename... Params>
void Launch(const GPUContext& context, void (*kernel)(Params...), int64_t blocks,
            const std::type_identity_t<Params>&... args) {
  Erase(kernel)(context, {blocks}, &args...);
}

// The same for a kernel that calls WaitForKernelAhead().
template <typename... Params>
void LaunchEarly(const GPUContext& context, void (*kernel)(Params...), int64_t blocks,
                 const std::type_identity_t<Params>&... args) {
  Erase(kernel)(context, {.blocks = blocks, .start = Grid::kEarly}, &args...);
}

}  // namespace phi::inline v1::gpu
