#pragma once

#include <memory>

#include "phi/kernels/funcs/roi_tiles.h"

namespace phi::inline v1::gpu {

// A call's boxes in the device's memory, and for a gradient a quick way to find a tile's.
struct BoxIndex {
  // A row of marks has a bit for each box. A box is marked in one of 32 rows for its map, in those
  // for the rows of tiles that it may touch, and in those for the columns.
  enum Marks : int { kRows = 0, kColumns = 32, kMaps = 64, kBad = 96, kMarkRows };

  PHI_INLINE uint32_t* MarksOf(Marks kind, uint32_t number = 0) const {
    return marks + int64_t{words} * (kind + number % 32);
  }
  static PHI_INLINE uint32_t MapNumber(const funcs::RoiJob& job, int image, int level) {
    return static_cast<uint32_t>(image) * job.level_count + level;
  }
  // A word of the boxes that may touch a tile.
  PHI_INLINE uint32_t MarksIn(const funcs::RoiJob& job, const funcs::RoiTile& tile,
                              int word) const {
    return MarksOf(kMaps, MapNumber(job, tile.image, tile.level))[word] &
           MarksOf(kRows, tile.index[0])[word] & MarksOf(kColumns, tile.index[1])[word];
  }
#ifdef __CUDACC__
  // The order of the list changes no result.
  __device__ void List(int tile) const { listed[1 + atomicAdd(listed, 1)] = tile; }
#endif

  funcs::PlacedBox* boxes;
  uint32_t* marks;
  int words;
  // Unless bins are sampled: the cells of each box's rows of bins, then of its columns.
  funcs::Interval* bin_cells;
  // Tiles that a later kernel is to take: a count, which starts at 0, and then their numbers.
  int* listed;
};

// Checks and places the boxes. `tiling` is null in the forward direction. Returns the memory that
// the index lies in. The next kernel may start early.
std::shared_ptr<void> IndexBoxes(const GPUContext& context, const funcs::RoiJob& job,
                                 const funcs::RoiTiling* tiling, BoxIndex* index);

// Refuses a grid that CUDA would.
int64_t CheckedBlocks(int64_t blocks);

}  // namespace phi::inline v1::gpu
