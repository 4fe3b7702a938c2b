#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/funcs/index_walker.h"
#include "phi/kernels/funcs/word.h"

// Kernels count a loop's steps with one flat index, and take them a pack of lanes at a time. Each
// operand turns that index into an address along its own merged axes.
namespace phi::inline v1::gpu {

struct Operand {
  struct Place {
    std::byte* address;
    // Along the last axis, and the one before it.
    uint32_t column;
    uint32_t line;
  };

  Operand() = default;
  Operand(funcs::StridedLoop<1> loop, int width)
      : base(loop.base[0]),
        has_planes(loop.rank > 2),
        repeats(loop.inner().stride[0] == 0),
        has_runs(loop.inner().stride[0] == width),
        is_contiguous(has_runs && loop.inner().size == loop.count()),
        is_dense(is_contiguous),
        step(loop.axes[loop.rank - 1].stride[0]),
        line_step(loop.axes[loop.rank - 2].stride[0]),
        columns(loop.axes[loop.rank - 1].size),
        lines(loop.axes[loop.rank - 2].size) {
    loop.rank -= 2;
    planes = funcs::IndexWalker<1>(loop);
  }

  PHI_INLINE Place Locate(uint32_t index) const {
    uint32_t line = columns.Split(index);
    std::byte* address = base + index * step;
    if (has_planes) address += planes.At(lines.Split(line)).of[0];
    return {address + line * line_step, index, line};
  }

  // Null for an output that is not wanted.
  std::byte* base;
  // The flags are whole words, which a kernel tests in one instruction.
  int has_planes;
  // Whether the step is 0, or one element.
  int repeats;
  int has_runs;
  int is_contiguous;
  // Contiguous, and every pack is aligned.
  int is_dense;
  // One line that repeats, in which a thread's turns all meet the same place.
  int is_periodic = 0;
  int64_t step;
  int64_t line_step;
  funcs::Divisor columns;
  funcs::Divisor lines;
  funcs::IndexWalker<1> planes;
};

// A kernel takes only as many as it has, from the front of the host's Operands<kMaxOperands>.
template <int N>
struct Operands {
  int count;
  // Steps from the start of a cache line to the first one. Aligned packs are counted from there.
  int skew;
  Operand of[N];
};

// A pack is 16 bytes of the widest operand, or 32 if the outputs are narrower.
constexpr int LanesOf(const funcs::OperandTypes& types) {
  int lanes = funcs::kMaxWordBytes;
  for (int k = 0; k < types.count; ++k) {
    const bool may_double = k >= types.outputs && types.outputs > 0;
    lanes = std::min(lanes, (may_double ? 2 : 1) * funcs::kMaxWordBytes / types.width(k));
  }
  return lanes;
}

// Packs are aligned for the first operand that is contiguous.
PHI_API Operands<funcs::kMaxOperands> DescribeOperands(const funcs::OperandLoop& loop,
                                                       const funcs::OperandTypes& types, int lanes);

}  // namespace phi::inline v1::gpu
