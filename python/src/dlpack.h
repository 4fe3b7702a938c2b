#pragma once

#include "phi/capi/dl_tensor.h"
#include "python/src/object.h"

namespace phi_python {

// A view that is valid while the capsule lives. A capsule from before DLPack 1.0 has no read-only
// flag, so the caller says what to assume.
phi::DenseTensor FromCapsule(PyObject* capsule, bool unversioned_is_read_only);

// A capsule that keeps the tensor's memory alive.
Ref ToCapsule(const phi::DenseTensor& tensor, bool versioned);

}  // namespace phi_python
