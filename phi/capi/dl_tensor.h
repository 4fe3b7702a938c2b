#pragma once

#include <dlpack/dlpack.h>

#include "phi/common/macros.h"
#include "phi/core/dense_tensor.h"

// Conversions from and to DLPack's structs, of version 0.6 or later.
namespace phi::inline v1 {

// DataType::UNDEFINED has no bits.
PHI_API DLDataType ToDLType(DataType dtype);
PHI_API DataType FromDLType(DLDataType type);

PHI_API DLDevice ToDLDevice(Place place);
PHI_API Place FromDLDevice(DLDevice device);

PHI_API DenseTensorMeta MetaOf(const DLTensor& array);
// A view that owns nothing.
PHI_API DenseTensor FromDLTensor(const DLTensor& array, bool read_only);

}  // namespace phi::inline v1
