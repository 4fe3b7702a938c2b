// Takes the place of gpu_context.cc in a build without CUDA, so that hosts link either way.
#include "phi/backends/gpu_context.h"

namespace phi::inline v1 {
namespace {

[[noreturn]] void Refuse() {
  PADDLE_THROW(errors::Unavailable("a GPU was asked for, but phi-kernels was built without CUDA"));
}

}  // namespace

int GetGPUDeviceCount() { return 0; }
void ReadFromDevice(void*, const void*, size_t, Place) { Refuse(); }
GPUContext::GPUContext(const GPUPlace& place, gpuStream_t) : DeviceContext(place) { Refuse(); }
std::shared_ptr<void> GPUContext::StreamPool::Allocate(size_t) { Refuse(); }
void GPUContext::Memcpy(void*, const void*, size_t) const { Refuse(); }
void GPUContext::Wait() const { Refuse(); }
void GPUContext::ThrowPendingError() const { Refuse(); }

}  // namespace phi::inline v1
