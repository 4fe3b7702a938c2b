#include "python/src/dlpack.h"

#include <memory>
#include <type_traits>

namespace phi_python {
namespace {

namespace errors = phi::errors;

// CuPy divides a negative stride by the element's width as if it were unsigned. Multiplying it back
// wraps to the true one.
phi::DenseTensor ViewOf(DLTensor array, bool read_only) {
  phi::DDim strides;
  const int width = array.dtype.bits / 8;
  if (array.strides != nullptr && array.device.device_type != kDLCPU && width > 0) {
    for (int axis = 0; axis < array.ndim; ++axis)
      strides.push_back(static_cast<int64_t>(static_cast<uint64_t>(array.strides[axis]) * width) /
                        width);
    array.strides = &strides[0];
  }
  return phi::FromDLTensor(array, read_only);
}

template <typename Managed>
constexpr const char* kCapsuleName =
    std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";

template <typename Managed>
Ref Export(const phi::DenseTensor& source) {
  struct Exported {
    phi::DenseTensor tensor;
    Managed managed = {};
  };
  auto exported = std::make_unique<Exported>(Exported{source});
  auto& [tensor, managed] = *exported;
  if constexpr (std::is_same_v<Managed, DLManagedTensorVersioned>)
    managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  managed.dl_tensor = {tensor.data(),
                       phi::ToDLDevice(tensor.place()),
                       tensor.dims().size(),
                       phi::ToDLType(tensor.dtype()),
                       const_cast<int64_t*>(tensor.dims().Get()),
                       const_cast<int64_t*>(tensor.strides().Get()),
                       0};
  managed.manager_ctx = exported.get();
  managed.deleter = [](Managed* self) { delete static_cast<Exported*>(self->manager_ctx); };
  Ref capsule(PyCapsule_New(&managed, kCapsuleName<Managed>, [](PyObject* self) {
    // A consumer renames the capsule when it takes the tensor over.
    if (PyCapsule_IsValid(self, kCapsuleName<Managed>) == 0) return;
    auto* unconsumed = static_cast<Managed*>(PyCapsule_GetPointer(self, kCapsuleName<Managed>));
    unconsumed->deleter(unconsumed);
  }));
  std::ignore = exported.release();
  return capsule;
}

}  // namespace

phi::DenseTensor FromCapsule(PyObject* capsule, bool unversioned_is_read_only) {
  if (PyCapsule_IsValid(capsule, kCapsuleName<DLManagedTensor>) != 0) {
    const auto* managed =
        static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, kCapsuleName<DLManagedTensor>));
    return ViewOf(managed->dl_tensor, unversioned_is_read_only);
  }
  const auto* managed = static_cast<DLManagedTensorVersioned*>(
      PyCapsule_GetPointer(capsule, kCapsuleName<DLManagedTensorVersioned>));
  if (managed == nullptr) throw PythonError();
  PADDLE_ENFORCE_EQ(managed->version.major, uint32_t{DLPACK_MAJOR_VERSION},
                    errors::InvalidArgument("the DLPack version must be %d.x, got %d.x",
                                            DLPACK_MAJOR_VERSION, managed->version.major));
  // What is written to a copy never reaches the array.
  return ViewOf(managed->dl_tensor, (managed->flags & (DLPACK_FLAG_BITMASK_READ_ONLY |
                                                       DLPACK_FLAG_BITMASK_IS_COPIED)) != 0);
}

Ref ToCapsule(const phi::DenseTensor& tensor, bool versioned) {
  return versioned ? Export<DLManagedTensorVersioned>(tensor) : Export<DLManagedTensor>(tensor);
}

}  // namespace phi_python
