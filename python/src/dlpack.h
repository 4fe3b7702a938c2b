#pragma once

#include <dlpack/dlpack.h>

#include "phi/core/dense_tensor.h"
#include "python/src/object.h"

namespace phi_python {

// A view of the array that `array` describes.
phi::DenseTensor FromDLTensor(const DLTensor& array, bool read_only);

// A view that is valid while the capsule lives. A capsule from before DLPack 1.0 has no read-only
// flag, so the caller says what to assume.
phi::DenseTensor FromCapsule(PyObject* capsule, bool unversioned_is_read_only);

// A capsule that keeps the tensor's memory alive.
Ref ToCapsule(const phi::DenseTensor& tensor, bool versioned);

DLDevice ToDLDevice(phi::Place place);

}  // namespace phi_python
