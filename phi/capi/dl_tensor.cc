#include "phi/capi/dl_tensor.h"

#include <array>
#include <span>

namespace phi::inline v1 {
namespace {

// Newer than DLPack 0.6.
constexpr uint8_t kBoolCode = 6;
constexpr uint8_t kFloat8E4M3FNCode = 10;
constexpr uint8_t kFloat8E5M2Code = 12;
#if DLPACK_MAJOR_VERSION >= 1 && DLPACK_MINOR_VERSION >= 1
static_assert(kBoolCode == kDLBool && kFloat8E4M3FNCode == kDLFloat8_e4m3fn &&
              kFloat8E5M2Code == kDLFloat8_e5m2);
#endif

constexpr uint8_t DLCodeOf(DataType dtype) {
  switch (dtype) {
    using enum DataType;
    case BOOL:
      return kBoolCode;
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
      return kFloat8E4M3FNCode;
    case FLOAT8_E5M2:
      return kFloat8E5M2Code;
    default:
      return kDLFloat;
  }
}

constexpr auto kDLTypes = [] {
  std::array<DLDataType, kDataTypeSlots> types = {};
  for (const DataType dtype : kAllDataTypes) {
    types[static_cast<int>(dtype)] = {DLCodeOf(dtype), static_cast<uint8_t>(SizeOf(dtype) * 8), 1};
  }
  return types;
}();

}  // namespace

DLDataType ToDLType(DataType dtype) { return kDLTypes[static_cast<int>(dtype)]; }

DataType FromDLType(DLDataType type) {
  for (const DataType dtype : kAllDataTypes) {
    const DLDataType known = ToDLType(dtype);
    if (known.code == type.code && known.bits == type.bits && type.lanes == 1) return dtype;
  }
  PADDLE_ENFORCE_EQ(type.bits, 0,
                    errors::InvalidType(
                        "the dtype must be one of %s, got DLPack code %d with %d bits and %d lanes",
                        kAllDataTypes, +type.code, +type.bits, type.lanes));
  return DataType::UNDEFINED;
}

DLDevice ToDLDevice(Place place) {
  return {place.is_gpu() ? kDLCUDA : kDLCPU, place.GetDeviceId()};
}

Place FromDLDevice(DLDevice device) {
  if (device.device_type == kDLCPU || device.device_type == kDLCUDAHost) return CPUPlace();
  PADDLE_ENFORCE(
      device.device_type == kDLCUDA || device.device_type == kDLCUDAManaged,
      errors::InvalidArgument("the device must be the CPU or a CUDA GPU, got DLPack device type %d",
                              static_cast<int>(device.device_type)));
  return GPUPlace(device.device_id);
}

DenseTensorMeta MetaOf(const DLTensor& array) {
  PADDLE_ENFORCE(array.ndim == 0 || (array.ndim > 0 && array.shape != nullptr),
                 errors::InvalidArgument("a tensor of rank %d has no shape", array.ndim));
  const DataType dtype = FromDLType(array.dtype);
  const DDim dims(std::span<const int64_t>(array.shape, array.ndim));
  if (array.strides == nullptr) return {dtype, dims};
  return {dtype, dims, DDim(std::span<const int64_t>(array.strides, array.ndim))};
}

DenseTensor FromDLTensor(const DLTensor& array, bool read_only) {
  void* data =
      array.data != nullptr ? static_cast<std::byte*>(array.data) + array.byte_offset : nullptr;
  const Place place = FromDLDevice(array.device);
  return read_only ? DenseTensor::Borrow(static_cast<const void*>(data), MetaOf(array), place)
                   : DenseTensor::Borrow(data, MetaOf(array), place);
}

}  // namespace phi::inline v1
