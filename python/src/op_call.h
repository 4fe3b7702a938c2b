#pragma once

#include <memory>

#include "phi/backends/executor.h"
#include "python/src/binding.h"

namespace phi_python {

// Runs the op on Python values, and returns its result.
Ref CallOp(const Binding& binding, const Binding::Slots& slots);

// Waits for the work queued for this array's device, and throws what that work met.
void WaitFor(PyObject* array);

// The threads for hosts that have none; null for the default.
std::shared_ptr<phi::Executor>& OwnThreads();

}  // namespace phi_python
