#include "phi/backends/gpu_context.h"

#include <atomic>
#include <cstdint>
#include <deque>
#include <limits>
#include <mutex>
#include <vector>

#include "phi/backends/cuda_support.h"

namespace phi::inline v1 {
namespace {

// Allows one-time set-up calls while a stream is being captured.
class RelaxedCapture {
 public:
  RelaxedCapture() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  ~RelaxedCapture() { static_cast<void>(cudaThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// What the contexts of one device share. It lasts as long as the process.
class Device {
 public:
  static Device& At(int index) {
    static auto* const devices = new std::vector<Device>(GetGPUDeviceCount());
    PADDLE_ENFORCE(index >= 0 && index < std::ssize(*devices),
                   errors::Unavailable("GPU:%d was asked for, but CUDA finds %d devices", index,
                                       devices->size()));
    Device& device = (*devices)[index];
    const std::scoped_lock lock(device.mutex_);
    if (device.pool_ == nullptr) device.Open(index);
    return device;
  }

  cudaMemPool_t pool() const { return pool_; }
  int multiprocessor_count() const { return multiprocessor_count_; }
  int major_version() const { return major_version_; }

  // Pinning memory is slow and freeing it synchronises, so words are recycled, oldest first.
  std::shared_ptr<const DataError*> TakeStatusWord() {
    return {PopStatusWord(), [this](const DataError** word) {
              const std::scoped_lock lock(mutex_);
              free_words_.push_back(word);
            }};
  }

 private:
  static constexpr int kWordsPerPage = 512;

  void Open(int index) {
    const DeviceGuard guard(index);
    const RelaxedCapture relaxed;
    PADDLE_ENFORCE_GPU_SUCCESS(
        cudaDeviceGetAttribute(&multiprocessor_count_, cudaDevAttrMultiProcessorCount, index));
    PADDLE_ENFORCE_GPU_SUCCESS(
        cudaDeviceGetAttribute(&major_version_, cudaDevAttrComputeCapabilityMajor, index));
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, index};
    PADDLE_ENFORCE_GPU_SUCCESS(cudaMemPoolCreate(&pool_, &properties));
    // By default a pool gives its memory back at every synchronisation.
    uint64_t keep_everything = std::numeric_limits<uint64_t>::max();
    PADDLE_ENFORCE_GPU_SUCCESS(
        cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep_everything));
  }

  const DataError** PopStatusWord() {
    const std::scoped_lock lock(mutex_);
    if (free_words_.empty()) {
      const RelaxedCapture relaxed;
      void* page = nullptr;
      PADDLE_ENFORCE_GPU_SUCCESS(cudaHostAlloc(&page, kWordsPerPage * sizeof(void*),
                                               cudaHostAllocPortable | cudaHostAllocMapped));
      for (int i = 0; i < kWordsPerPage; ++i) {
        free_words_.push_back(static_cast<const DataError**>(page) + i);
      }
    }
    const DataError** word = free_words_.front();
    free_words_.pop_front();
    *word = nullptr;
    return word;
  }

  std::mutex mutex_;
  cudaMemPool_t pool_ = nullptr;
  int multiprocessor_count_ = 0;
  int major_version_ = 0;
  std::deque<const DataError**> free_words_;
};

}  // namespace

int GetGPUDeviceCount() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  static_cast<void>(cudaGetLastError());
  return 0;
}

void ReadFromDevice(void* destination, const void* source, size_t bytes, Place place) {
  const DeviceGuard guard(place.GetDeviceId());
  PADDLE_ENFORCE_GPU_SUCCESS(cudaDeviceSynchronize());
  PADDLE_ENFORCE_GPU_SUCCESS(cudaMemcpy(destination, source, bytes, cudaMemcpyDeviceToHost));
}

GPUContext::GPUContext(const GPUPlace& place, gpuStream_t stream) : DeviceContext(place) {
  Device& device = Device::At(place.GetDeviceId());
  const DeviceGuard guard(place.GetDeviceId());
  pool_.device = place.GetDeviceId();
  pool_.stream = stream;
  status_word_ = device.TakeStatusWord();
  multiprocessor_count_ = device.multiprocessor_count();
  major_version_ = device.major_version();
}

std::shared_ptr<void> GPUContext::StreamPool::Allocate(size_t bytes) {
  if (bytes == 0) return nullptr;
  const DeviceGuard guard(device);
  void* memory = nullptr;
  PADDLE_ENFORCE_GPU_SUCCESS(
      cudaMallocFromPoolAsync(&memory, bytes, Device::At(device).pool(), stream));
  return {memory, [device = device, stream = stream](void* freed) {
            try {
              const DeviceGuard free_guard(device);
              PADDLE_ENFORCE_GPU_SUCCESS(cudaFreeAsync(freed, stream));
            } catch (const EnforceNotMet&) {
              // CUDA is shutting down or has failed for good; either way the memory is gone.
              return;
            }
          }};
}

void GPUContext::Memcpy(void* destination, const void* source, size_t bytes) const {
  const DeviceGuard guard(pool_.device);
  PADDLE_ENFORCE_GPU_SUCCESS(
      cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, stream()));
}

void GPUContext::Wait() const {
  const DeviceGuard guard(pool_.device);
  PADDLE_ENFORCE_GPU_SUCCESS(cudaStreamSynchronize(stream()));
  ThrowPendingError();
}

void GPUContext::ThrowPendingError() const {
  const std::atomic_ref<const DataError*> word(*status_word_);
  if (word.load(std::memory_order_relaxed) == nullptr) return;
  // The call that met it may still be running, and would report it a second time.
  const DeviceGuard guard(pool_.device);
  const RelaxedCapture relaxed;
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  PADDLE_ENFORCE_GPU_SUCCESS(cudaStreamIsCapturing(stream(), &capture));
  if (capture == cudaStreamCaptureStatusNone)
    PADDLE_ENFORCE_GPU_SUCCESS(cudaStreamSynchronize(stream()));
  if (const DataError* error = word.exchange(nullptr)) {
    PADDLE_THROW(EnforceNotMet(
        error->code, Format("%s (in an earlier call on %s)", error->message, GetPlace())));
  }
}

}  // namespace phi::inline v1
