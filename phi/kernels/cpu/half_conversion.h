#pragma once

#include "phi/common/small_float.h"
#include "phi/kernels/cpu/vectorize.h"

// Converts one vector of float16 with the processor's own instructions, which the compiler does not
// find by itself. They are written out because <immintrin.h> takes a second to compile, in every
// file of kernels.
namespace phi::inline v1::cpu {

#ifdef __x86_64__
// Up to four.
template <int kLanes>
struct HalfVector {
  [[PHI_TARGET_AVX2]] static void Widen(float* floats, const float16* halves) {
    uint64_t word = 0;
    __builtin_memcpy(&word, halves, kLanes * sizeof(float16));
    VectorOf<float, 4> wide;
    asm("vcvtph2ps %1, %0" : "=x"(wide) : "x"(VectorOf<uint64_t, 2>{word, 0}));
    __builtin_memcpy(floats, &wide, kLanes * sizeof(float));
  }
};

#define PHI_HALF_VECTOR(kLanes, target)                                               \
  template <>                                                                         \
  struct HalfVector<kLanes> {                                                         \
    using Floats = VectorOf<float, kLanes>;                                           \
    using Halves = VectorOf<uint16_t, kLanes>;                                        \
    [[target]] static void Widen(float* floats, const float16* halves) {              \
      Floats wide;                                                                    \
      asm("vcvtph2ps %1, %0"                                                          \
          : "=v"(wide)                                                                \
          : "m"(*reinterpret_cast<const Unaligned<Halves>*>(halves)));                \
      reinterpret_cast<Unaligned<Floats>*>(floats)->vector = wide;                    \
    }                                                                                 \
    [[target]] static void Round(float16* halves, const float* floats) {              \
      const Floats wide = reinterpret_cast<const Unaligned<Floats>*>(floats)->vector; \
      Halves narrow;                                                                  \
      asm("vcvtps2ph $0, %1, %0" : "=v"(narrow) : "v"(wide));                         \
      reinterpret_cast<Unaligned<Halves>*>(halves)->vector = narrow;                  \
    }                                                                                 \
  };
PHI_HALF_VECTOR(8, PHI_TARGET_AVX2)
PHI_HALF_VECTOR(16, PHI_TARGET_AVX512)
#undef PHI_HALF_VECTOR
#else
template <int kLanes>
struct HalfVector;
#endif

}  // namespace phi::inline v1::cpu
