#pragma once

#include <cstddef>
#include <memory>

#include "phi/common/data_type.h"
#include "phi/common/ddim.h"
#include "phi/common/macros.h"

namespace phi::inline v1 {

// The source of outputs and workspace. A host overrides it to supply its own memory.
class PHI_API Allocator {
 public:
  virtual ~Allocator() = default;

  // Returns memory on the context's device, aligned to at least 16 bytes, whose deleter frees it.
  // On a GPU the deleter may run while kernels are queued, so reuse must follow stream order.
  virtual std::shared_ptr<void> Allocate(size_t bytes) = 0;

  // Memory for an output, whose strides are contiguous or, as for channels-last, those of another
  // order of its axes. Hosts that wrap outputs in arrays of their own override this.
  virtual std::shared_ptr<void> AllocateOutput(DataType dtype, const DDim& dims,
                                               const DDim& /*strides*/) {
    return Allocate(product(dims) * SizeOf(dtype));
  }
};

PHI_API const std::shared_ptr<Allocator>& DefaultCPUAllocator();

}  // namespace phi::inline v1
