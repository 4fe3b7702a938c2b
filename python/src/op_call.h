#pragma once

#include "python/src/binding.h"

namespace phi_python {

// Runs the op on Python values, and returns its result.
Ref CallOp(const Binding& binding, const Binding::Slots& slots);

}  // namespace phi_python
