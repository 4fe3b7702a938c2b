#pragma once

#include <cuda_runtime_api.h>

#include "phi/common/errors.h"

// For code that calls the CUDA runtime. Public headers do not include this one.
namespace phi::inline v1 {

inline void EnforceGpuSuccess(cudaError_t status, const char* call) {
  if (status == cudaSuccess) [[likely]]
    return;
  // Clears the error, so that a later launch is not blamed for it.
  static_cast<void>(cudaGetLastError());
  const ErrorCode code =
      status == cudaErrorMemoryAllocation ? ErrorCode::RESOURCE_EXHAUSTED : ErrorCode::EXTERNAL;
  PADDLE_THROW(EnforceNotMet(code, Format("CUDA: %s, in %s", cudaGetErrorString(status), call)));
}

#define PADDLE_ENFORCE_GPU_SUCCESS(call) ::phi::EnforceGpuSuccess((call), #call)

// Makes a device current, and puts the caller's back.
class DeviceGuard {
 public:
  explicit DeviceGuard(int device) : device_(device) {
    PADDLE_ENFORCE_GPU_SUCCESS(cudaGetDevice(&previous_));
    if (previous_ != device_) PADDLE_ENFORCE_GPU_SUCCESS(cudaSetDevice(device_));
  }
  ~DeviceGuard() {
    if (previous_ != device_) static_cast<void>(cudaSetDevice(previous_));
  }
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;

 private:
  int device_;
  int previous_ = 0;
};

}  // namespace phi::inline v1
