#pragma once

#include <memory>

#include "phi/backends/executor.h"

namespace phi_python {

// torch's intra-op pool, or null if it is not exported. Ours beside it would spin on the same
// cores.
std::shared_ptr<phi::Executor> FindTorchThreads();

}  // namespace phi_python
