#pragma once

#include <cstddef>

#include "phi/common/macros.h"

namespace phi::inline v1::gpu {

PHI_INLINE void PrefetchToL2([[maybe_unused]] const std::byte* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

}  // namespace phi::inline v1::gpu
