#pragma once

#include <memory>

#include "caching_allocator.h"
#include "phi/core/device_context.h"
#include "thread_pool.h"

struct CUstream_st;

namespace tiny {

// What the host owns, and the context through which kernels use it.
struct Device {
  std::shared_ptr<ThreadPool> threads;  // CPU only.
  std::shared_ptr<CUstream_st> stream;  // GPU only.
  std::shared_ptr<CachingAllocator> memory;
  std::unique_ptr<phi::DeviceContext> context;
};

Device OpenCpu(int threads);
Device OpenGpu();

}  // namespace tiny
