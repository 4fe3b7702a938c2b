#pragma once

#include "phi/kernels/funcs/reduce_job.h"
#include "phi/kernels/gpu/packs.cuh"

// A program's two passes over one pack.
namespace phi::inline v1::gpu {

// More than 8 lanes would take too many registers for their totals.
template <typename Program>
inline constexpr int kReduceLanes = std::min(LanesOf(Program::kTypes), 8);

// One input and no outputs. Capping its registers, so that kResidentThreads fit, makes it spill
// none.
template <typename Program>
inline constexpr bool kIsLight = Program::kOperands == 1;

template <typename Program>
using ProgramPacks = Packs<typename Program::Shape, kReduceLanes<Program>>;

// The lanes whose bits are set, as a run of terms.
template <typename C, int kLanes>
struct LaneTerms {
  template <typename Folder, int kFirst = 0, int kCount = kLanes, typename Map>
  __device__ typename Folder::Total Fold(const Map& map) const {
    if constexpr (kCount == 1) {
      const typename Folder::Total total = map(terms[kFirst]);
      return (mask >> kFirst & 1) != 0 ? total : Folder::Identity();
    } else {
      return Folder::Combine(Fold<Folder, kFirst, kCount / 2>(map),
                             Fold<Folder, kFirst + kCount / 2, kCount / 2>(map));
    }
  }

  template <typename Test>
  __device__ int64_t Find(const Test& test) const {
    int found = kLanes - 1;
    PHI_UNROLL
    for (int lane = kLanes - 2; lane >= 0; --lane)
      found = (mask >> lane & 1) != 0 && test(terms[lane]) ? lane : found;
    return position + found;
  }

  template <typename Visit>
  __device__ void ForEach(const Visit& visit) const {
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      if ((mask >> lane & 1) != 0) visit(terms[lane]);
    }
  }

  const C (&terms)[kLanes];
  uint32_t mask;
  int64_t position;
};

template <typename Program>
struct PackTerms {
  using C = typename Program::C;
  using Reducer = typename Program::Reducer;
  using Total = typename Reducer::Total;
  using Operands = gpu::Operands<Program::kOperands>;
  static constexpr int kLanes = kReduceLanes<Program>;

  // Also stores the program's outputs for the steps in [begin, end), unless it spreads.
  __device__ PackTerms(const Program& program, const Operands& operands,
                       ProgramPacks<Program> packs, int index, int begin, int end) {
    packs.Apply([&](int lane, C* out, const C* in) { terms[lane] = program.Term(out, in); });
    if constexpr (!funcs::kSpreads<Program>) packs.Store(operands, index, begin, end);
  }

  // Takes the lanes in [begin, end) into one total.
  __device__ Total AddTo(Total total, int64_t first_position, int begin, int end) {
    // The vote keeps a warp on one path. Both give the same bits.
    if (__all_sync(__activemask(), begin <= 0 && end >= kLanes))
      return Reducer::Absorb(total, LaneTerms<C, kLanes>{terms, ~0U, first_position});
    const uint32_t mask = (~0U << max(begin, 0)) & ~(~0U << min(end, kLanes));
    return Reducer::Absorb(total, LaneTerms<C, kLanes>{terms, mask, first_position});
  }

  C terms[kLanes];
};

// total_of(lane) gives the settled total.
template <typename Program, typename TotalOfLane>
__device__ void SpreadPack(const Program& program, const Operands<Program::kOperands>& operands,
                           ProgramPacks<Program> packs, int index, int begin, int end,
                           const TotalOfLane& total_of) {
  using C = typename Program::C;
  packs.Apply([&](int lane, C* out, const C* in) { program.Spread(out, in, total_of(lane)); });
  packs.Store(operands, index, begin, end);
}

// The start of the aligned run of `steps`, a power of two, that holds a step.
__device__ inline int AlignedStart(int index, int skew, int steps) {
  return ((index + skew) & -steps) - skew;
}

// Calls visit(packs, index) for index = first, first + stride, ... below `end`.
template <typename Program, bool kInBatches = true, typename Visit>
__device__ void ForEachPack(const Operands<Program::kOperands>& operands, int index, int stride,
                            int end, const Visit& visit) {
  using Packs = ProgramPacks<Program>;
  // A lone input's one load a turn is too little to keep memory busy.
  if constexpr (kInBatches && Packs::kInputs == 1) {
    const int inside_end = min(end, operands.count - kReduceLanes<Program> + 1);
    while (operands.of[Program::kOutputs].is_dense && index >= 0 && index < inside_end) {
      Packs batch[kReduceBatch];
      PHI_UNROLL
      for (int turn = 0; turn < kReduceBatch; ++turn) {
        if (turn * stride < inside_end - index)
          batch[turn].LoadDense(operands, index + turn * stride);
      }
      PHI_UNROLL
      for (int turn = 0; turn < kReduceBatch && index < inside_end; ++turn, index += stride)
        visit(batch[turn], index);
    }
  }
  Packs packs;
#pragma unroll 1
  for (; index < end; index += stride) {
    packs.Load(operands, index);
    visit(packs, index);
  }
}

}  // namespace phi::inline v1::gpu
