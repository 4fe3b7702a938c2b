#pragma once

#include <map>
#include <mutex>

#include "phi/backends/cpu_context.h"
#include "phi/backends/gpu_context.h"
#include "phi/common/macros.h"

namespace phi::inline v1 {

// One context a device, with default settings, for callers that need no other.
class PHI_API DeviceContextPool {
 public:
  static DeviceContextPool& Instance();
  DeviceContext* Get(const Place& place);
  // A GPU's context, on another stream. The two share their pending error.
  GPUContext OnStream(const Place& place, gpuStream_t stream);

 private:
  CPUContext cpu_;
  std::mutex mutex_;
  std::map<int, GPUContext> gpus_;
};

}  // namespace phi::inline v1
