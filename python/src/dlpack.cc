#include "python/src/dlpack.h"

#include <array>
#include <memory>
#include <span>
#include <type_traits>

namespace phi_python {
namespace {

using phi::DataType;
namespace errors = phi::errors;

constexpr uint8_t DLCodeOf(DataType dtype) {
  switch (dtype) {
    using enum DataType;
    case BOOL:
      return kDLBool;
    case UINT8:
    case UINT16:
    case UINT32:
    case UINT64:
      return kDLUInt;
    case INT8:
    case INT16:
    case INT32:
    case INT64:
      return kDLInt;
    case BFLOAT16:
      return kDLBfloat;
    case COMPLEX64:
    case COMPLEX128:
      return kDLComplex;
    case FLOAT8_E4M3FN:
      return kDLFloat8_e4m3fn;
    case FLOAT8_E5M2:
      return kDLFloat8_e5m2;
    default:
      return kDLFloat;
  }
}

constexpr auto kDLTypes = [] {
  std::array<DLDataType, phi::kDataTypeSlots> types = {};
  for (const DataType dtype : phi::kAllDataTypes) {
    types[static_cast<int>(dtype)] = {DLCodeOf(dtype), static_cast<uint8_t>(phi::SizeOf(dtype) * 8),
                                      1};
  }
  return types;
}();

DataType FromDLType(DLDataType type) {
  for (const DataType dtype : phi::kAllDataTypes) {
    const DLDataType known = kDLTypes[static_cast<int>(dtype)];
    if (known.code == type.code && known.bits == type.bits && type.lanes == 1) return dtype;
  }
  PADDLE_THROW(errors::InvalidType(
      "the dtype must be one of %s, got DLPack code %d with %d bits and %d lanes",
      phi::kAllDataTypes, +type.code, +type.bits, type.lanes));
}

phi::Place FromDLDevice(DLDevice device) {
  if (device.device_type == kDLCPU || device.device_type == kDLCUDAHost) return phi::CPUPlace();
  PADDLE_ENFORCE(
      device.device_type == kDLCUDA || device.device_type == kDLCUDAManaged,
      errors::InvalidArgument("the device must be the CPU or a CUDA GPU, got DLPack device type %d",
                              static_cast<int>(device.device_type)));
  return phi::GPUPlace(device.device_id);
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
                       ToDLDevice(tensor.place()),
                       tensor.dims().size(),
                       kDLTypes[static_cast<int>(tensor.dtype())],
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

DLDevice ToDLDevice(phi::Place place) {
  return {place.is_gpu() ? kDLCUDA : kDLCPU, place.GetDeviceId()};
}

phi::DenseTensor FromDLTensor(const DLTensor& array, bool read_only) {
  const DataType dtype = FromDLType(array.dtype);
  const phi::DDim dims(std::span<const int64_t>(array.shape, array.ndim));
  const phi::DenseTensorMeta meta =
      array.strides == nullptr
          ? phi::DenseTensorMeta(dtype, dims)
          : phi::DenseTensorMeta(dtype, dims,
                                 phi::DDim(std::span<const int64_t>(array.strides, array.ndim)));
  void* data =
      array.data != nullptr ? static_cast<std::byte*>(array.data) + array.byte_offset : nullptr;
  const phi::Place place = FromDLDevice(array.device);
  return read_only ? phi::DenseTensor::Borrow(static_cast<const void*>(data), meta, place)
                   : phi::DenseTensor::Borrow(data, meta, place);
}

phi::DenseTensor FromCapsule(PyObject* capsule, bool unversioned_is_read_only) {
  if (PyCapsule_IsValid(capsule, kCapsuleName<DLManagedTensor>) != 0) {
    const auto* managed =
        static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, kCapsuleName<DLManagedTensor>));
    return FromDLTensor(managed->dl_tensor, unversioned_is_read_only);
  }
  const auto* managed = static_cast<DLManagedTensorVersioned*>(
      PyCapsule_GetPointer(capsule, kCapsuleName<DLManagedTensorVersioned>));
  if (managed == nullptr) throw PythonError();
  PADDLE_ENFORCE_EQ(managed->version.major, uint32_t{DLPACK_MAJOR_VERSION},
                    errors::InvalidArgument("the DLPack version must be %d.x, got %d.x",
                                            DLPACK_MAJOR_VERSION, managed->version.major));
  // What is written to a copy never reaches the array.
  return FromDLTensor(managed->dl_tensor, (managed->flags & (DLPACK_FLAG_BITMASK_READ_ONLY |
                                                             DLPACK_FLAG_BITMASK_IS_COPIED)) != 0);
}

Ref ToCapsule(const phi::DenseTensor& tensor, bool versioned) {
  return versioned ? Export<DLManagedTensorVersioned>(tensor) : Export<DLManagedTensor>(tensor);
}

}  // namespace phi_python
