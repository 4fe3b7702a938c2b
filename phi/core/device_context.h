#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "phi/common/macros.h"
#include "phi/common/place.h"
#include "phi/core/allocator.h"
#include "phi/core/dense_tensor.h"
#include "phi/core/route_probe.h"

namespace phi::inline v1 {

// Where kernels run and where their memory comes from. Many threads may use one context at once,
// as long as none of them is changing it.
class PHI_API DeviceContext {
 public:
  virtual ~DeviceContext() = default;

  const Place& GetPlace() const { return place_; }

  // Null restores the default.
  void SetAllocator(std::shared_ptr<Allocator> allocator) { allocator_ = std::move(allocator); }
  Allocator& GetAllocator() const { return allocator_ ? *allocator_ : DefaultAllocator(); }

  // Gives the tensor memory for its shape, unless it has some of this dtype on this device.
  void* Alloc(DenseTensor* tensor, DataType dtype) const;
  template <typename T>
  T* Alloc(DenseTensor* tensor) const {
    return static_cast<T*>(Alloc(tensor, kDataTypeOf<T>));
  }
  // A new contiguous tensor whose values are not set.
  DenseTensor Empty(DataType dtype, const DDim& dims) const;
  // Scratch memory for one call.
  std::shared_ptr<void> Workspace(size_t bytes) const;

  // Copies within this device, or between it and the host, in order with the kernels.
  virtual void Memcpy(void* destination, const void* source, size_t bytes) const = 0;
  // Returns when all queued work is done. Throws if that work met bad data.
  virtual void Wait() const {}
  // Throws, without waiting, if work that has already finished met bad data.
  virtual void ThrowPendingError() const {}

  RouteProbe* route_probe() const { return route_probe_; }
  void set_route_probe(RouteProbe* probe) { route_probe_ = probe; }

 protected:
  explicit DeviceContext(Place place) : place_(place) {}
  virtual Allocator& DefaultAllocator() const = 0;

 private:
  Place place_;
  std::shared_ptr<Allocator> allocator_;
  RouteProbe* route_probe_ = nullptr;
};

}  // namespace phi::inline v1
