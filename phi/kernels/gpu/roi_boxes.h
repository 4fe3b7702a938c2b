#pragma once

#include <memory>

#include "phi/kernels/funcs/roi_districts.h"

namespace phi::inline v1::gpu {

// A call's boxes in the device's memory, and for a gradient a quick way to find a tile's.
struct BoxIndex {
  // A row of marks has a bit for each box, in `order`. A box is marked in one of 32 rows for its
  // map, in those for the rows of tiles that it may touch, and in those for the columns.
  enum Marks : int { kRows = 0, kColumns = 32, kMaps = 64, kBad = 96, kMarkRows };

  // One of the words of marks that a tile must read.
  struct Found {
    int word;
    // The boxes that may touch the tile.
    uint32_t marks;
    // If any box is bad, the first word or a later one says so.
    bool has_bad_box;
    // How many words the tile has.
    int words;
  };

  PHI_INLINE uint32_t* MarksOf(Marks kind, uint32_t number = 0) const {
    return marks + int64_t{words} * (kind + number % 32);
  }
  static PHI_INLINE uint32_t MapNumber(const funcs::RoiJob& job, int image, int level) {
    return static_cast<uint32_t>(image) * job.level_count + level;
  }

  // Past the tile's last word, it finds no marks.
  PHI_INLINE Found Find(const funcs::RoiJob& job, const funcs::RoiTile& tile, int number) const {
    if (order == nullptr) {
      if (number >= words) return {.words = words};
      return {number, MarksIn(job, tile, number), MarksOf(kBad)[number] != 0, words};
    }
    Found found = {.has_bad_box = starts[districts.bad_key()] < job.boxes};
    districts.ForEachNear(job, tiling, tile, [&](int64_t first_key, int64_t last_key) {
      const int first = starts[first_key];
      const int last = starts[last_key + 1] - 1;
      if (last < first) return;
      if (const int word = first / 32 + number - found.words;
          word >= first / 32 && word <= last / 32) {
        found.word = word;
        found.marks = (word == first / 32 ? ~0U << first % 32 : ~0U) &
                      (word == last / 32 ? ~0U >> (31 - last % 32) : ~0U);
      }
      found.words += last / 32 - first / 32 + 1;
    });
    found.marks &= MarksIn(job, tile, found.word);
    return found;
  }
  PHI_INLINE int BoxAt(int word, int bit) const {
    return order != nullptr ? order[word * 32 + bit] : word * 32 + bit;
  }
#ifdef __CUDACC__
  // The order of the list changes no result.
  __device__ void List(int tile) const { listed[1 + atomicAdd(listed, 1)] = tile; }
#endif

  // With no tiles, as in the forward direction, there are only `boxes`.
  funcs::RoiTiling tiling;
  funcs::PlacedBox* boxes;
  uint32_t* marks;
  int words;
  // Unless bins are sampled: the cells of each box's rows of bins, then of its columns.
  funcs::Interval* bin_cells;
  // Tiles that a later kernel is to take: a count, which starts at 0, and then their numbers.
  int* listed;
  // The boxes by district, and where each key's begin. Null if they are few, and stay as given.
  int* order;
  int* starts;
  funcs::Districts districts;

 private:
  PHI_INLINE uint32_t MarksIn(const funcs::RoiJob& job, const funcs::RoiTile& tile,
                              int word) const {
    return MarksOf(kMaps, MapNumber(job, tile.image, tile.level))[word] &
           MarksOf(kRows, tile.index[0])[word] & MarksOf(kColumns, tile.index[1])[word];
  }
};

// Checks and places the boxes, and fills in the index around its `tiling`. Returns the memory that
// it lies in. The next kernel may start early.
std::shared_ptr<void> IndexBoxes(const GPUContext& context, const funcs::RoiJob& job,
                                 BoxIndex* index);

// Refuses a grid that CUDA would.
int64_t CheckedBlocks(int64_t blocks);

}  // namespace phi::inline v1::gpu
