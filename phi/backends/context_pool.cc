#include "phi/backends/context_pool.h"

namespace phi::inline v1 {

DeviceContextPool& DeviceContextPool::Instance() {
  // Never destroyed: CUDA may shut down first.
  static auto* const pool = new DeviceContextPool;
  return *pool;
}

DeviceContext* DeviceContextPool::Get(const Place& place) {
  if (!place.is_gpu()) return &cpu_;
  const std::scoped_lock lock(mutex_);
  return &gpus_.try_emplace(place.GetDeviceId(), GPUPlace(place.GetDeviceId())).first->second;
}

GPUContext DeviceContextPool::OnStream(const Place& place, gpuStream_t stream) {
  PADDLE_ENFORCE(place.is_gpu(), errors::InvalidArgument("only a GPU has streams, got %s", place));
  GPUContext context = *static_cast<GPUContext*>(Get(place));
  context.SetStream(stream);
  return context;
}

}  // namespace phi::inline v1
