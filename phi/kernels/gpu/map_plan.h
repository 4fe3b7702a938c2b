#pragma once

#include "phi/backends/data_error.h"
#include "phi/common/macros.h"
#include "phi/kernels/gpu/kernel.h"
#include "phi/kernels/gpu/operand.h"

namespace phi::inline v1::gpu {

// Which packs each thread takes.
struct PackOrder {
  // The flat index of a thread's first pack, which is the loop's count or more if there is none.
  template <int kLanes>
  PHI_INLINE int FirstIndex(uint32_t block, uint32_t thread, int count, int skew) const {
    if (pitch == 0) return (block * turns * kBlockThreads + thread) * kLanes - skew;
    const int row = tiles_across.Split(block) * (kBlockThreads / kLinePacks) + thread / kLinePacks;
    if (row >= rows) return count;
    const int pack = block * kLinePacks + thread % kLinePacks;
    // A pack belongs to the row in which it ends.
    const int index = ((row * pitch + skew) & -kLanes) + pack * kLanes - skew;
    return index + kLanes <= (row + 1) * pitch || row + 1 == rows ? index : count;
  }

  int turns;
  // If not 0, the steps are seen as rows of this length, and a block takes a tile of them. Then a
  // transposed input is read in whole sectors too.
  int pitch;
  int rows;
  funcs::Divisor tiles_across;
  // A lone contiguous input, whose one load a turn is too little to keep memory busy; or null.
  const std::byte* prefetched;
  int prefetched_width;
};

// A small loop with a thread for each step. Its time is the latency of one thread, so the kernel
// has few branches and few bytes of arguments.
template <int N>
struct SmallLoop {
  static constexpr int kRank = 4;
  struct Operand {
    std::byte* base;
    // Innermost first.
    int strides[kRank];
  };

  uint32_t count;
  funcs::Divisor sizes[kRank - 1];
  Operand of[N];
};

struct MapKernels {
  Kernel packs;
  // Its entry is null unless the functor has many operands.
  Kernel elements;
};

struct MapPlan {
  PackOrder order;
  int64_t blocks;
};

PHI_API MapPlan PlanMap(const funcs::OperandLoop& loop, const funcs::OperandTypes& types,
                        const Operands<funcs::kMaxOperands>& operands,
                        const funcs::Routing& routing);

PHI_API void RunMapKernel(const GPUContext& context, const funcs::OperandLoop& loop,
                          const funcs::OperandTypes& types, const MapKernels& kernels,
                          const void* functor, const DataError& failure);

}  // namespace phi::inline v1::gpu
