#pragma once

#include <cstddef>
#include <memory>

#include "phi/backends/data_error.h"
#include "phi/common/macros.h"
#include "phi/core/device_context.h"

struct CUstream_st;

namespace phi::inline v1 {

// The same type as cudaStream_t.
using gpuStream_t = CUstream_st*;

// 0 without a GPU or a driver, or in a build without CUDA.
PHI_API int GetGPUDeviceCount();

// One CUDA stream on one device. Kernels are queued on it and never wait. Copies of a context are
// cheap and share its status word.
class PHI_API GPUContext : public DeviceContext {
 public:
  static constexpr Backend kBackend = Backend::GPU;

  // The stream stays the caller's. It must outlive the memory that the default allocator gives
  // out, which is freed in its order. Null is CUDA's default stream.
  explicit GPUContext(const GPUPlace& place = GPUPlace(), gpuStream_t stream = nullptr);

  gpuStream_t stream() const { return pool_.stream; }
  void SetStream(gpuStream_t stream) { pool_.stream = stream; }
  int multiprocessor_count() const { return multiprocessor_count_; }
  // 9 for Hopper.
  int major_version() const { return major_version_; }

  DataErrorFlag ErrorFlag(const DataError& error) const { return {status_word_.get(), &error}; }

  void Memcpy(void* destination, const void* source, size_t bytes) const override;
  void Wait() const override;
  void ThrowPendingError() const override;

 private:
  // Memory from the device's stream-ordered pool.
  struct PHI_API StreamPool : Allocator {
    std::shared_ptr<void> Allocate(size_t bytes) override;
    int device = 0;
    gpuStream_t stream = nullptr;
  };

  Allocator& DefaultAllocator() const override { return pool_; }

  mutable StreamPool pool_;
  std::shared_ptr<const DataError*> status_word_;
  int multiprocessor_count_ = 0;
  int major_version_ = 0;
};

}  // namespace phi::inline v1
