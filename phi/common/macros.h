#pragma once

#define PHI_API __attribute__((visibility("default")))

#ifdef __CUDACC__
#define PHI_HOST_DEVICE __host__ __device__
#else
#define PHI_HOST_DEVICE
#endif

// Gives a kernel the body of another.
#define PHI_SAME_BODY(Name, Body)            \
  template <typename... Arguments>           \
  void Name(const Arguments&... arguments) { \
    Body(arguments...);                      \
  }

#ifdef __CUDA_ARCH__
#define PHI_UNROLL _Pragma("unroll")
#else
#define PHI_UNROLL
#endif

// For code that runs an element at a time, on either device.
#define PHI_INLINE PHI_HOST_DEVICE inline __attribute__((always_inline))

// For a lambda inside a loop that is compiled for several instruction sets.
#define PHI_INLINE_LAMBDA __attribute__((always_inline))

#define PHI_CONCAT_TOKENS(a, b) a##b
#define PHI_CONCAT(a, b) PHI_CONCAT_TOKENS(a, b)
