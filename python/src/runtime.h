#pragma once

#include <memory>

#include "python/src/host.h"

// The streams and threads that calls run on.
namespace phi_python {

// A context on the host's current stream.
phi::GPUContext GPUContextFor(const Host& host, phi::Place place);

// Waits for the work queued for this array's device, and throws what that work met.
void WaitFor(PyObject* array);

// The threads for hosts that have none; null for the default.
std::shared_ptr<phi::Executor>& OwnThreads();

}  // namespace phi_python
