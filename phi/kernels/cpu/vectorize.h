#pragma once

#include "phi/backends/cpu_context.h"

namespace phi::inline v1::cpu {

// Compiles a plain always-inline loop once for each Isa, for the compiler to vectorise.
template <auto kLoop>
struct Vectorized;

template <typename Result, typename... Args, Result (*kLoop)(Args...)>
struct Vectorized<kLoop> {
  static auto For([[maybe_unused]] Isa isa) {
#if defined(__x86_64__) && !defined(__CUDACC__)
    if (isa != Isa::kBaseline) return isa == Isa::kAvx512 ? &Avx512 : &Avx2;
#endif
    return &Baseline;
  }

 private:
  static Result Baseline(Args... args) { return kLoop(args...); }
#if defined(__x86_64__) && !defined(__CUDACC__)
  [[gnu::target("avx2,fma,bmi2")]] static Result Avx2(Args... args) { return kLoop(args...); }
  [[gnu::target("avx2,fma,bmi2,avx512f,avx512vl,avx512dq,avx512bw")]] static Result Avx512(
      Args... args) {
    return kLoop(args...);
  }
#endif
};

}  // namespace phi::inline v1::cpu
