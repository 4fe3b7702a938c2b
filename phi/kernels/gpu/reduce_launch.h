#pragma once

#include <cstdint>

#include "phi/kernels/gpu/reduce_plan.h"

namespace phi::inline v1::gpu {

// Where a reduce kernel's totals go.
struct Sink {
  // What a program that spreads does in this launch.
  enum Phase : int { kBoth, kGather, kSpread };

  template <typename Reducer>
  PHI_INLINE void StoreResult(typename Reducer::Total total, uint32_t output) const {
    std::byte* address =
        results.is_dense ? results.base + output * results.step : results.Locate(output).address;
    funcs::StoreAs(dtype, address, Reducer::Result(total, divisor));
  }

  template <typename Program>
  PHI_INLINE void Deliver(funcs::TotalOf<Program> total, uint32_t output, int64_t split) const {
    if (partials != nullptr) {
      static_cast<funcs::TotalOf<Program>*>(partials)[split * outputs + output] = total;
    } else if constexpr (!funcs::kSpreads<Program>) {
      StoreResult<typename Program::Reducer>(total, output);
    }
  }

  // [splits, outputs], or null if the totals are final. kSpread finds them in the first split.
  void* partials;
  int outputs;
  Phase phase;
  // Of this launch's first term.
  int64_t position;
  int64_t divisor;
  DataType dtype;
  Operand results;
};

struct ReduceKernels {
  ReduceTraits traits;
  Kernel rows;
  Kernel columns;
  Kernel slabs;
  // Combines partial totals.
  Kernel finish;
  int max_cluster;
};

PHI_API void RunReduceKernels(const GPUContext& context, funcs::ReduceJob& job,
                              const ReduceKernels& kernels, const void* program);

}  // namespace phi::inline v1::gpu
