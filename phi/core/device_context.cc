#include "phi/core/device_context.h"

#include "phi/common/errors.h"

namespace phi::inline v1 {

void* DeviceContext::Alloc(DenseTensor* tensor, DataType dtype) const {
  PADDLE_ENFORCE_NOT_NULL(tensor, errors::InvalidArgument("Alloc needs a tensor, got null"));
  if (!tensor->initialized() || tensor->dtype() != dtype || tensor->place() != place_) {
    tensor->AllocateFrom(GetAllocator(), dtype, place_);
  }
  PADDLE_ENFORCE(!tensor->read_only(), errors::PermissionDenied("the tensor is read-only"));
  return tensor->data();
}

DenseTensor DeviceContext::Empty(DataType dtype, const DDim& dims) const {
  DenseTensor tensor({dtype, dims});
  Alloc(&tensor, dtype);
  return tensor;
}

std::shared_ptr<void> DeviceContext::Workspace(size_t bytes) const {
  std::shared_ptr<void> memory = GetAllocator().Allocate(bytes);
  PADDLE_ENFORCE(memory != nullptr || bytes == 0,
                 errors::ResourceExhausted("the allocator gave no memory for %d bytes of workspace "
                                           "on %s",
                                           bytes, place_));
  return memory;
}

}  // namespace phi::inline v1
