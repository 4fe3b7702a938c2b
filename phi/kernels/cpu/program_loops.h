#pragma once

#include <algorithm>

#include "phi/kernels/cpu/block_loop.h"
#include "phi/kernels/cpu/reducer_loops.h"
#include "phi/kernels/funcs/reduce_job.h"

// The loops that a program adds to the reduce and segment engines.
namespace phi::inline v1::cpu {

template <typename Program>
struct ProgramLoops {
  using C = typename Program::C;
  using Total = funcs::TotalOf<Program>;

  template <typename Shape>
  [[gnu::always_inline]] static void Terms(Isa isa, const void* erased, void* const* blocks,
                                           void* terms, int64_t count) {
    const Program program = *static_cast<const Program*>(erased);
    BlockLoop<Shape, !funcs::kSpreads<Program>>(blocks).Run(
        isa, count, [&](int64_t i, C* out, const C* in) PHI_INLINE_LAMBDA {
          static_cast<C*>(terms)[i] = program.Term(out, in);
        });
  }

  [[gnu::always_inline]] static void Settle(Isa /*isa*/, const void* program, void* erased,
                                            int64_t count) {
    auto* totals = static_cast<Total*>(erased);
    for (int64_t i = 0; i < count; ++i)
      totals[i] = static_cast<const Program*>(program)->Settle(totals[i]);
  }

  [[gnu::always_inline]] static void Spread(Isa isa, const void* erased, void* const* blocks,
                                            const void* totals, int64_t count) {
    const Program program = *static_cast<const Program*>(erased);
    BlockLoop<typename Program::Shape>(blocks).Run(
        isa, count, [&](int64_t i, C* out, const C* in) PHI_INLINE_LAMBDA {
          program.Spread(out, in, static_cast<const Total*>(totals)[i]);
        });
  }

  [[gnu::always_inline]] static void SpreadOne(Isa isa, const void* erased, void* const* blocks,
                                               const void* settled, int64_t count) {
    const Program program = *static_cast<const Program*>(erased);
    const Total total = *static_cast<const Total*>(settled);
    BlockLoop<typename Program::Shape>(blocks).RunInAnyOrder(
        isa, count, [&](int64_t /*i*/, C* out, const C* in) PHI_INLINE_LAMBDA {
          program.Spread(out, in, total);
        });
  }
};

// `Shape` may leave out inputs that the terms do not depend on.
template <typename Program, typename Shape = typename Program::Shape>
BlockProgram LoopsOf(const Program& program, Isa isa) {
  using Reducer = ReducerLoops<typename Program::Reducer>;
  BlockProgram loops = {&program,
                        Shape::kTypes,
                        sizeof(typename Program::C),
                        sizeof(funcs::TotalOf<Program>),
                        Program::kCost,
                        nullptr,
                        Vectorized<&Reducer::Clear>::For(isa),
                        Vectorized<&Reducer::Absorb>::For(isa),
                        Vectorized<&Reducer::Combine>::For(isa),
                        nullptr,
                        nullptr,
                        nullptr,
                        nullptr};
  using FirstInput = InBlock<
      typename Program::template Stored<std::min(Program::kOutputs, Program::kOperands - 1)>>;
  if constexpr (!requires { Program::kTermIsInput; } ||
                !std::is_same_v<FirstInput, typename Program::C>)
    loops.terms = Vectorized<&ProgramLoops<Program>::template Terms<Shape>>::For(isa);
  if constexpr (funcs::kSpreads<Program>) {
    loops.settle = Vectorized<&ProgramLoops<Program>::Settle>::For(isa);
    loops.spread = Vectorized<&ProgramLoops<Program>::Spread>::For(isa);
    loops.spread_one = Vectorized<&ProgramLoops<Program>::SpreadOne>::For(isa);
  } else {
    loops.results = Vectorized<&Reducer::Results>::For(isa);
  }
  return loops;
}

}  // namespace phi::inline v1::cpu
