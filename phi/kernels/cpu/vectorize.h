#pragma once

#include "phi/backends/cpu_context.h"

#define PHI_TARGET_AVX2 gnu::target("avx2,fma,bmi2,f16c")
#define PHI_TARGET_AVX512 gnu::target("avx2,fma,bmi2,f16c,avx512f,avx512vl,avx512dq,avx512bw")

// Before a loop whose iterations do not touch each other's memory.
#ifdef __clang__
#define PHI_NO_DEPENDENCE
#else
#define PHI_NO_DEPENDENCE _Pragma("GCC ivdep")
#endif

namespace phi::inline v1::cpu {

template <typename Lane, int kLanes>
struct VectorType {
  using Type [[gnu::vector_size(kLanes * sizeof(Lane))]] = Lane;
};
template <typename Lane>
struct VectorType<Lane, 1> {
  using Type = Lane;
};
// The compiler's vector type. GCC drops the attribute from a plain alias in a template's argument.
template <typename Lane, int kLanes>
using VectorOf = typename VectorType<Lane, kLanes>::Type;

// Moves a vector whole. With memcpy, GCC may move it 16 bytes at a time.
template <typename Vector>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  Vector vector;
};

// Compiles a plain always-inline loop once for each Isa, for the compiler to vectorise. The loop's
// first parameter is that Isa, as a constant.
template <auto kLoop>
struct Vectorized;

template <typename Result, typename... Args, Result (*kLoop)(Isa, Args...)>
struct Vectorized<kLoop> {
  static auto For([[maybe_unused]] Isa isa) {
#ifdef __x86_64__
    if (isa != Isa::kBaseline) return isa == Isa::kAvx512 ? &Avx512 : &Avx2;
#endif
    return &Baseline;
  }

 private:
  static Result Baseline(Args... args) { return kLoop(Isa::kBaseline, args...); }
#ifdef __x86_64__
  [[PHI_TARGET_AVX2]] static Result Avx2(Args... args) { return kLoop(Isa::kAvx2, args...); }
  [[PHI_TARGET_AVX512]] static Result Avx512(Args... args) { return kLoop(Isa::kAvx512, args...); }
#endif
};

}  // namespace phi::inline v1::cpu
