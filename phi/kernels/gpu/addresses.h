#pragma once

#include "phi/common/macros.h"

// Hints that make the compiler load through an address more cheaply.
namespace phi::inline v1::gpu {

// Keeps an address in registers. Otherwise the compiler works it out anew under each condition that
// guards a load, at ten instructions a time.
template <typename Value>
PHI_INLINE Value Pinned(Value value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Value) == 4) {
    asm volatile("" : "+r"(value));
  } else {
    asm volatile("" : "+l"(value));
  }
#endif
  return value;
}

// For an address that the compiler cannot tell is global.
template <typename T>
PHI_INLINE T* InGlobalMemory(const void* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
#endif
  return static_cast<T*>(const_cast<void*>(address));
}

}  // namespace phi::inline v1::gpu
