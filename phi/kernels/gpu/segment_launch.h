#pragma once

#include <cstdint>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/segment_job.h"
#include "phi/kernels/gpu/kernel.h"
#include "phi/kernels/gpu/operand.h"

namespace phi::inline v1::gpu {

inline constexpr int kMaxLevels = 9;
inline constexpr int kMaxRowInputs = 2;

// No thread walks a long range. Level 0 is the rows; an entry of each level above is the total of
// 2^bits entries below it. Only those that some range holds whole are computed.
struct Pyramid {
  // Entries of `level`, which may be taken from the levels below `top`.
  struct Runs {
    int level;
    int top;
    int64_t begin;
    int64_t end;
  };

  // Calls visit(level, begin, count) on the entries at both ends that the next level cannot stand
  // for, and returns the rest as entries of that level.
  template <typename Visit>
  PHI_INLINE Runs TakeEnds(const Runs& runs, const Visit& visit) const {
    const int64_t first = (runs.begin + (1 << bits) - 1) >> bits;
    const int64_t last = runs.end >> bits;
    const bool climbs = runs.level + 1 < runs.top && first < last;
    int64_t begin = runs.begin;
    auto count = static_cast<int>((climbs ? first << bits : runs.end) - begin);
    // A loop, so that `visit` is compiled once.
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int side = climbs ? 0 : 1; side < 2; ++side) {
      if (count > 0) visit(runs.level, begin, count);
      begin = last << bits;
      count = static_cast<int>(runs.end - begin);
    }
    return {runs.level + 1, runs.top, first, climbs ? last : first};
  }

  PHI_INLINE bool IsWanted(int level, int64_t entry) const {
    if (marks == nullptr) return true;
    uint32_t found = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
    for (; level < levels; ++level, entry >>= bits) found |= marks[starts[level] + entry];
    return found != 0;
  }

  int levels;
  int bits;
  // Where each level above 0 starts among the marks, and among the rows of totals. It ends with a
  // spare entry, which is above the last few entries below it and is never marked.
  int64_t starts[kMaxLevels + 1];
  // Set for an entry that a range uses. Those below it are wanted too. Null if all are computed.
  uint8_t* marks;
  // [outer, starts[levels], width]
  void* totals;
};

// A tensor seen as [outer, rows, width].
struct RowTensor {
  PHI_INLINE std::byte* FirstRow(uint32_t outer_index, uint32_t column) const {
    return base + (outer_index > 0 ? outer.At(outer_index).of[0] : 0) +
           (is_dense ? column * step : columns.At(column).of[0]);
  }

  std::byte* base;
  int64_t row_stride;
  int64_t step;
  // Whether the columns are `step` apart.
  int is_dense;
  funcs::IndexWalker<1> outer;
  funcs::IndexWalker<1> columns;
};

// An item is one range or one entry, in one strip of columns. A group of threads in a warp takes
// it.
struct GatherLaunch {
  // The level to compute, or 0 for the ranges.
  int level;
  int64_t first_entry;
  int items;
  int width;
  funcs::Divisor strips;
  // A group is `across` packs wide, and takes `down` rows at once.
  funcs::Divisor across;
  funcs::Divisor group;
  int down;
  int down_bits;
  int groups_in_warp;
  int first_outer;
  funcs::Divisor entries;
  // Whether the first input is one contiguous column.
  int is_one_run;
  int is_mean;
  int empty_gives_zero;
  funcs::Ranges ranges;
  Pyramid pyramid;
  DataErrorFlag failure;
  // For a program that spreads: [outer, ranges, width] settled totals, in place of the results.
  void* settled;
  const int32_t* order;
  RowTensor results;
  RowTensor inputs[kMaxRowInputs];
};

// What the kernel that builds a RangeIndex has found.
struct RangeSummary {
  funcs::RangeIndex index;
  int has_bad_range;
};

struct SpreadLaunch {
  const RangeSummary* summary;
  // For each tile of a slab's steps: how many ranges begin by its first row, and by its last.
  const int* counts;
  funcs::Divisor tiles;
  int turns;
  int slab;
  funcs::Divisor width;
  // Whether every pack lies in one row, and is aligned in the tensors that have one for each range.
  int packs_fit_rows;
  // These two start at this launch's first slab. They are contiguous.
  const void* per_range;
  const void* settled;
  int is_mean;
  funcs::Ranges ranges;
};

struct SegmentKernels {
  funcs::OperandTypes row_types;
  int total_bytes;
  int lanes;
  // For one element of a row at a time, and for a pack of `lanes`. Null if it gathers nothing.
  Kernel gather_elements;
  Kernel gather_packs;
  // For as many columns that lie apart, and for kPickedLanes in packs. These may be null.
  Kernel gather_spaced;
  Kernel gather_wide;
  // Null if it does not spread.
  Kernel spread;
  // The three steps of the `tiles` route. Those that a program lacks or does not need are null.
  Kernel tile_ranges;
  Kernel tile_crossings;
  Kernel tile_ends;
};

// The second pass of a program that spreads, from the first one's `settled` totals if it has any.
void SpreadOverRows(const GPUContext& context, const funcs::SegmentJob& job,
                    const SegmentKernels& kernels, const void* settled, const void* program);

PHI_API void RunSegmentKernels(const GPUContext& context, const funcs::SegmentJob& job,
                               const SegmentKernels& kernels, const void* program);

}  // namespace phi::inline v1::gpu
