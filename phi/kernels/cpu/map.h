#pragma once

#include <cstdint>

#include "phi/kernels/cpu/block_loop.h"
#include "phi/kernels/cpu/vectorize.h"
#include "phi/kernels/funcs/engines.h"

// The elementwise engine.
namespace phi::inline v1::cpu {

struct BlockFunctor {
  // Returns whether any element failed.
  bool (*apply)(const void* functor, void* const* blocks, int64_t count, bool prefetches);
  const void* functor;
  const funcs::OperandTypes& types;
  int cost = 0;
};

// Throws at once if an element fails.
PHI_API void RunBlocks(const CPUContext& context, const funcs::OperandLoop& loop,
                       const BlockFunctor& functor);

template <typename Functor>
[[gnu::always_inline]] inline bool ApplyToBlock(Isa isa, const void* erased, void* const* blocks,
                                                int64_t count, bool prefetches) {
  using C = typename Functor::C;
  const Functor functor = *static_cast<const Functor*>(erased);
  // The compiler vectorises a union of integers, but not of bools.
  int failures = 0;
  BlockLoop<typename Functor::Shape>(blocks, prefetches)
      .RunInAnyOrder(isa, count, [&](int64_t /*i*/, C* out, const C* in) PHI_INLINE_LAMBDA {
        bool failed = false;
        functor(out, in, failed);
        failures |= failed ? 1 : 0;
      });
  return failures != 0;
}

}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

template <typename Functor>
void RunMap(const CPUContext& context, const OperandLoop& loop, const Functor& functor) {
  cpu::RunBlocks(context, loop,
                 {cpu::Vectorized<&cpu::ApplyToBlock<Functor>>::For(context.isa()), &functor,
                  Functor::kTypes, Functor::kCost});
}

}  // namespace phi::inline v1::funcs
