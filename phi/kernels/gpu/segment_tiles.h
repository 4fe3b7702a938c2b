#pragma once

#include <cstdint>
#include <memory>

#include "phi/kernels/gpu/segment_launch.h"

// The `tiles` route, for narrow contiguous rows between boundaries that rise. Rows and boundaries
// are counted together, in order, and cut into equal tiles. A block finishes the ranges inside its
// tile in shared memory. The two that cross its ends leave partial totals for later kernels.
namespace phi::inline v1::gpu {

// A tile's pieces of ranges. The first began earlier. The last goes on, and may be the first.
// Rows outside the boundaries count as the ranges -1 and ranges.count.
struct RangeTile {
  int first_range;
  int pieces;
  int first_row;
  int rows;
};

struct TileLaunch {
  PHI_INLINE int BoundaryAt(int i) const {
    const int64_t row = ranges.begins[i];
    return static_cast<int>(row < 0 ? 0 : row < ranges.rows ? row : ranges.rows);
  }
  // Its place among the rows and boundaries.
  PHI_INLINE int StepOf(int boundary) const { return BoundaryAt(boundary) + boundary; }

  PHI_INLINE RangeTile TileAt(int tile) const {
    const int first = cuts[tile];
    const int last = cuts[tile + 1];
    const int row = tile * steps_each - first;
    const int end = (tile + 1) * steps_each - last;
    return {first - 1, last - first + 1, row,
            (end < ranges.rows ? end : static_cast<int>(ranges.rows)) - row};
  }

  PHI_INLINE bool IsRange(int range) const { return range >= 0 && range < ranges.count; }

  int starts_bytes() const { return (steps_each + 2) * static_cast<int>(sizeof(uint16_t)); }

  template <typename T>
  PHI_INLINE T* PerRangeAt(int64_t range, int column) const {
    return static_cast<T*>(per_range) + range * width.value() + column;
  }
  template <typename Total>
  PHI_INLINE Total* PartialAt(int64_t tile, bool is_last, int column) const {
    return static_cast<Total*>(partials) + (2 * tile + (is_last ? 1 : 0)) * width.value() + column;
  }

  funcs::Ranges ranges;
  int tiles;
  int steps_each;
  funcs::Divisor width;
  // The columns of a block that adds up partial totals.
  int strip;
  funcs::Divisor strips;
  // A warp takes `groups` short ranges at once, or `down` rows of a long one.
  int groups;
  int down;
  int longest_short;
  // Of one input's rows in shared memory.
  int buffer_bytes;
  int is_mean;
  int empty_gives_zero;
  // For each tile, and after the last: how many boundaries come before it.
  int* cuts;
  // Whether each of the blocks that checked the boundaries found a bad one.
  int* findings;
  int checkers;
  // [tiles, 2, width] totals of each tile's first and last piece. The last one's is then replaced
  // by the settled total of its whole range.
  void* partials;
  const int32_t* order;
  const void* inputs[kMaxRowInputs];
  // The results, or what a program that spreads is given for each range.
  void* per_range;
  void* spread;
};

// Checks the boundaries and cuts the tiles, given the launch's ranges, steps_each and width.
// Returns the memory that the launch then points at.
std::shared_ptr<void> CutTiles(const GPUContext& context, int total_bytes, const DataError& error,
                               TileLaunch* launch);

inline Grid CrossingsGrid(const TileLaunch& launch) {
  return {.blocks = int64_t{launch.tiles} * launch.strips.value(),
          .threads = kCrossingThreads,
          .start = Grid::kEarly};
}

// Does nothing, and returns false, if the route does not suit the job.
bool RunInTiles(const GPUContext& context, const funcs::SegmentJob& job,
                const SegmentKernels& kernels, const void* program);

}  // namespace phi::inline v1::gpu
