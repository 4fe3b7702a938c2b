#pragma once

#include "phi/core/kernel_context.h"
#include "python/src/object.h"

namespace phi_python {

// Adds the value to the call, converted to the type that `prototype` holds.
void AddAttribute(PyObject* value, const phi::Attribute& prototype, phi::KernelContext* call);

phi::Scalar ToScalar(PyObject* value);

}  // namespace phi_python
