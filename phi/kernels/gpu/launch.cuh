#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "phi/backends/cuda_support.h"
#include "phi/backends/gpu_context.h"
#include "phi/kernels/gpu/tuning.h"

namespace phi::inline v1::gpu {

// Queues `blocks` blocks of kBlockThreads on the context's device and stream.
template <typename... Params>
void Launch(const GPUContext& context, void (*kernel)(Params...), int64_t blocks,
            const std::type_identity_t<Params>&... args) {
  const DeviceGuard guard(context.GetPlace().GetDeviceId());
  void* pointers[] = {const_cast<void*>(static_cast<const void*>(&args))...};
  PADDLE_ENFORCE_GPU_SUCCESS(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)),
                                              dim3(kBlockThreads), pointers, 0, context.stream()));
}

}  // namespace phi::inline v1::gpu
