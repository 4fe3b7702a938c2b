#pragma once

#include "phi/common/small_float.h"
#include "phi/kernels/cpu/vectorize.h"

// Converts one vector of float16 with the processor's own instructions, which the compiler does not
// find by itself. They are written out because <immintrin.h> takes a second to compile, in every
// file of kernels.
namespace phi::inline v1::cpu {

template <int kLanes>
struct HalfVector;

#ifdef __x86_64__
#define PHI_HALF_VECTOR(kLanes, target)                                                          \
  template <>                                                                                    \
  struct HalfVector<kLanes> {                                                                    \
    using Floats [[gnu::vector_size(4 * kLanes), gnu::may_alias, gnu::aligned(1)]] = float;      \
    using Halves [[gnu::vector_size(2 * kLanes), gnu::may_alias, gnu::aligned(1)]] = uint16_t;   \
    [[target]] static void Widen(float* floats, const float16* halves) {                         \
      Floats wide;                                                                               \
      asm("vcvtph2ps %1, %0" : "=v"(wide) : "m"(*reinterpret_cast<const Halves*>(halves)));      \
      *reinterpret_cast<Floats*>(floats) = wide;                                                 \
    }                                                                                            \
    [[target]] static void Round(float16* halves, const float* floats) {                         \
      Halves narrow;                                                                             \
      asm("vcvtps2ph $0, %1, %0" : "=v"(narrow) : "v"(*reinterpret_cast<const Floats*>(floats))); \
      *reinterpret_cast<Halves*>(halves) = narrow;                                               \
    }                                                                                            \
  };
PHI_HALF_VECTOR(8, PHI_TARGET_AVX2)
PHI_HALF_VECTOR(16, PHI_TARGET_AVX512)
#undef PHI_HALF_VECTOR
#endif

}  // namespace phi::inline v1::cpu
