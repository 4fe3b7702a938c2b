#pragma once

#include <array>
#include <cstdint>

#include "phi/kernels/cpu/vectorize.h"
#include "phi/kernels/funcs/map_job.h"

// The elementwise engine works in blocks. Shared code turns each operand's block into a plain array
// of the compute type, so an op adds only one loop over such arrays.
namespace phi::inline v1::cpu {

struct BlockFunctor {
  // Returns whether any element failed.
  bool (*apply)(const void* functor, void* const* blocks, int64_t count);
  const void* functor;
  DataType compute_type;
  int outputs;
  int operands;
};

// Throws at once if an element fails.
PHI_API void RunBlocks(const CPUContext& context, const funcs::MapJob& job,
                       const BlockFunctor& functor);

template <typename Functor>
[[gnu::always_inline]] inline bool ApplyToBlock(const void* erased, void* const* blocks,
                                                int64_t count) {
  // The compiler does not vectorise loads of bool.
  using C = typename Functor::C;
  using Stored = std::conditional_t<std::is_same_v<C, bool>, uint8_t, C>;
  const Functor functor = *static_cast<const Functor*>(erased);
  std::array<Stored*, Functor::kOperands> arrays;
  for (int k = 0; k < Functor::kOperands; ++k) arrays[k] = static_cast<Stored*>(blocks[k]);
  bool failed = false;
  // An output may be an input, but only element for element.
#if !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC ivdep
#endif
  for (int64_t i = 0; i < count; ++i) {
    C values[Functor::kOperands];
    for (int k = Functor::kOutputs; k < Functor::kOperands; ++k)
      values[k] = static_cast<C>(arrays[k][i]);
    functor(values, values + Functor::kOutputs, failed);
    for (int k = 0; k < Functor::kOutputs; ++k) arrays[k][i] = values[k];
  }
  return failed;
}

}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

template <typename Functor>
void RunMap(const CPUContext& context, const MapJob& job, const Functor& functor) {
  cpu::RunBlocks(context, job,
                 {cpu::Vectorized<&cpu::ApplyToBlock<Functor>>::For(context.isa()), &functor,
                  kDataTypeOf<typename Functor::C>, Functor::kOutputs, Functor::kOperands});
}

}  // namespace phi::inline v1::funcs
