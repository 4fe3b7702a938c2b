#pragma once

#include <memory>
#include <vector>

#include "phi/core/device_context.h"
#include "python/src/gil_release.h"
#include "python/src/host.h"

namespace phi_python {

// For one call: makes outputs as the host's own arrays, and GPU workspace in the host's memory.
class HostAllocator : public phi::Allocator {
 public:
  HostAllocator(const Host& host, phi::Place place, phi::Allocator& fallback, GilRelease& gil,
                std::vector<Ref>& kept)
      : host_(host), place_(place), fallback_(fallback), gil_(gil), kept_(kept) {}

  std::shared_ptr<void> Allocate(size_t bytes) override {
    return place_.is_gpu()
               ? AllocateOutput(phi::DataType::UINT8, {static_cast<int64_t>(bytes)}, {1})
               : fallback_.Allocate(bytes);
  }

  std::shared_ptr<void> AllocateOutput(phi::DataType dtype, const phi::DDim& dims,
                                       const phi::DDim& strides) override {
    const bool was_released = gil_.Acquire();
    PyObject* array = kept_.emplace_back(host_.Empty(dtype, dims, strides, place_)).get();
    std::shared_ptr<void> memory =
        array != nullptr ? std::shared_ptr<void>(host_.AddressOf(array), HeldBy{array})
                         : fallback_.AllocateOutput(dtype, dims, strides);
    if (was_released ||
        (!place_.is_gpu() && product(dims) * SizeOf(dtype) >= GilRelease::kFewestBytes))
      gil_.Release();
    return memory;
  }

  // The host's array for an output that was allocated here.
  Ref ArrayOf(const phi::DenseTensor& tensor) const {
    const auto* held = std::get_deleter<HeldBy>(tensor.Holder());
    return held != nullptr ? Ref::Share(held->array) : host_.Adopt(tensor);
  }

 private:
  // Frees nothing: `kept_` owns the array until the call ends.
  struct HeldBy {
    PyObject* array;
    void operator()(void* /*memory*/) const {}
  };

  const Host& host_;
  phi::Place place_;
  phi::Allocator& fallback_;
  GilRelease& gil_;
  std::vector<Ref>& kept_;
};

}  // namespace phi_python
