#pragma once

#include "phi/kernels/cpu/program_loops.h"
#include "phi/kernels/funcs/segment_job.h"

// The segment engine.
namespace phi::inline v1::cpu {

// Gives each range's results, or if the program spreads, its settled totals in [outer, ranges,
// width].
PHI_API void GatherRanges(const CPUContext& context, const funcs::SegmentJob& job,
                          const BlockProgram& program, std::byte* settled);

[[noreturn]] void ThrowBadRange(const funcs::Ranges& ranges, const DataError& error, int64_t range);

struct SpreadLoops {
  const void* program;
  const funcs::OperandTypes& row_types;
  int sum_bytes;
  int total_bytes;
  // Every array has one entry for each element.
  void (*spread)(const void* program, void* const* blocks, const void* totals, int64_t count);
  // Where ranges overlap, adds to `sums` what one of them gives.
  void (*add)(const void* program, void* const* blocks, const void* totals, void* sums, void* lost,
              int64_t count);
  void (*store)(void* block, void* sums, int64_t count);
  // Null if the program gathers.
  void (*share)(const funcs::SegmentJob& job, int64_t range, void* total);
};

PHI_API void SpreadRanges(const CPUContext& context, const funcs::SegmentJob& job,
                          const SpreadLoops& loops, const std::byte* settled);

template <typename Program>
[[gnu::always_inline]] inline void AddSpread(Isa isa, const void* erased, void* const* blocks,
                                             const void* totals, void* sums, void* lost,
                                             int64_t count) {
  using C = typename Program::C;
  const Program program = *static_cast<const Program*>(erased);
  BlockLoop<typename Program::Shape, false>(blocks).Run(
      isa, count, [&](int64_t i, C* out, const C* in) PHI_INLINE_LAMBDA {
        program.Spread(out, in, static_cast<const funcs::TotalOf<Program>*>(totals)[i]);
        funcs::AddCompensated(static_cast<C*>(sums)[i], static_cast<C*>(lost)[i], out[0]);
      });
}

template <typename T, typename C>
[[gnu::always_inline]] inline void StoreSums(Isa isa, void* block, void* sums, int64_t count) {
  void* const blocks[] = {block, sums};
  BlockLoop<funcs::FunctorShape<C, 1, T, C>>(blocks).Run(
      isa, count, [](int64_t /*i*/, C* out, const C* in) PHI_INLINE_LAMBDA { out[0] = in[0]; });
}

// A softmax's totals of narrow rows. Taking the largest terms first lets the exponentials overlap;
// row by row, each would wait for the one before.
template <typename C, bool kRough>
[[gnu::always_inline]] inline void AbsorbExponentials(Isa isa, void* erased_totals,
                                                      const void* erased_terms,
                                                      const TermShape& given) {
  using Reducer = funcs::SumOfExp<C, kRough>;
  constexpr int kLanes = 8;
  const TermShape shape = given;
  if (shape.columns % kLanes != 0 || shape.columns > 4 * kLanes || shape.slabs > 1)
    return Vectorized<&ReducerLoops<Reducer>::Absorb>::For(isa)(erased_totals, erased_terms, given);
  const auto for_each_lane = [](const auto& body) PHI_INLINE_LAMBDA {
    PHI_NO_DEPENDENCE
#pragma GCC unroll 1
    for (int lane = 0; lane < kLanes; ++lane) body(lane);
  };
  for (int64_t column = 0; column < shape.columns; column += kLanes) {
    auto* const totals = static_cast<typename Reducer::Total*>(erased_totals) + column;
    const C* const terms = static_cast<const C*>(erased_terms) + column;
    C largest[kLanes];
    C shifts[kLanes];
    C sums[kLanes];
    for_each_lane([&](int i) PHI_INLINE_LAMBDA { largest[i] = totals[i].largest; });
    for (int64_t at = 0; at < shape.rows * shape.columns; at += shape.columns) {
      PrefetchAhead<1>(terms + at);
      for_each_lane(
          [&](int i) PHI_INLINE_LAMBDA { largest[i] = math::Maximum(largest[i], terms[at + i]); });
    }
    for_each_lane([&](int i) PHI_INLINE_LAMBDA {
      // Infinity minus itself would be NaN.
      shifts[i] = largest[i] == funcs::Max<C>::Identity() ? 0 : largest[i];
      sums[i] = totals[i].sum * math::ExpOfTerm<kRough>(totals[i].largest - shifts[i]);
    });
    for (int64_t at = 0; at < shape.rows * shape.columns; at += shape.columns)
      for_each_lane([&](int i) PHI_INLINE_LAMBDA {
        sums[i] += math::ExpOfTerm<kRough>(terms[at + i] - shifts[i]);
      });
    for_each_lane([&](int i) PHI_INLINE_LAMBDA {
      totals[i].largest = largest[i];
      totals[i].sum = sums[i];
    });
  }
}

}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

template <typename Program>
void RunSegments(const CPUContext& context, const SegmentJob& job, const Program& program) {
  if constexpr (!kSpreads<Program>) {
    cpu::GatherRanges(context, job, cpu::LoopsOf(program, context.isa()), nullptr);
  } else {
    using C = typename Program::C;
    cpu::SpreadLoops loops = {
        &program,
        RowShape<Program>::kTypes,
        sizeof(C),
        sizeof(TotalOf<Program>),
        cpu::Vectorized<&cpu::ProgramLoops<Program>::Spread>::For(context.isa()),
        cpu::Vectorized<&cpu::AddSpread<Program>>::For(context.isa()),
        cpu::Vectorized<&cpu::StoreSums<typename Program::template Stored<0>, C>>::For(
            context.isa()),
        nullptr};
    std::shared_ptr<void> settled;
    if constexpr (kGathers<Program>) {
      settled =
          context.Workspace(job.outer * job.ranges.count * job.width * sizeof(TotalOf<Program>));
      cpu::BlockProgram gathering =
          cpu::LoopsOf<Program, RowShape<Program>>(program, context.isa());
      constexpr bool kRough = kIsSmallFloat<typename Program::template Stored<0>>;
      if constexpr (std::is_same_v<typename Program::Reducer, SumOfExp<C, kRough>>)
        gathering.absorb = cpu::Vectorized<&cpu::AbsorbExponentials<C, kRough>>::For(context.isa());
      cpu::GatherRanges(context, job, gathering, static_cast<std::byte*>(settled.get()));
    } else {
      loops.share = [](const SegmentJob& own, int64_t range, void* total) {
        *static_cast<C*>(total) = ShareOf<C>(own.ranges, range, own.is_mean);
      };
    }
    cpu::SpreadRanges(context, job, loops, static_cast<const std::byte*>(settled.get()));
  }
}

}  // namespace phi::inline v1::funcs
