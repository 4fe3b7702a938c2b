#include "device.h"

#include <new>
#include <stdexcept>
#include <utility>

#include "phi/backends/cpu_context.h"
#include "phi/backends/gpu_context.h"

#ifdef TINY_HOST_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tiny {

Device OpenCpu(int threads) {
  static constexpr std::align_val_t kCacheLine{64};
  Device device;
  device.threads = std::make_shared<ThreadPool>(threads);
  device.memory = std::make_shared<CachingAllocator>([](size_t bytes) {
    return CachingAllocator::Block(operator new(bytes, kCacheLine),
                                   [](void* data) { operator delete(data, kCacheLine); });
  });
  auto context = std::make_unique<phi::CPUContext>();
  context->SetExecutor(device.threads);
  context->SetAllocator(device.memory);
  device.context = std::move(context);
  return device;
}

#ifdef TINY_HOST_WITH_CUDA

static void CheckCuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

Device OpenGpu() {
  cudaStream_t stream = nullptr;
  CheckCuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  Device device;
  device.stream.reset(stream, cudaStreamDestroy);
  device.memory = std::make_shared<CachingAllocator>([](size_t bytes) {
    void* data = nullptr;
    CheckCuda(cudaMalloc(&data, bytes));
    return CachingAllocator::Block(data, cudaFree);
  });
  device.context = std::make_unique<phi::GPUContext>(phi::GPUPlace(0), stream);
  device.context->SetAllocator(device.memory);
  return device;
}

#else

Device OpenGpu() { throw std::runtime_error("this program was built without CUDA"); }

#endif

}  // namespace tiny
