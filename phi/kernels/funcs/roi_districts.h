#pragma once

#include <algorithm>
#include <cstdint>

#include "phi/kernels/funcs/roi_tiles.h"

namespace phi::inline v1::funcs {

// Keys that sort boxes by place and size, so that a tile need not look at them all. Each map is cut
// into square districts of 4 tiles a side, and again of 16, 64 and so on. A box belongs to the
// smallest that is as large as itself and holds its first cell. So it can reach only that district
// and the next along each axis.
class Districts {
 public:
  Districts() = default;
  Districts(const RoiJob& job, const RoiTiling& tiling)
      : tiles_(tiling.count()),
        sizes_(1 + SizeFor(static_cast<int>(std::max((job.Longest(0) - 1) / tiling.side(0),
                                                     (job.Longest(1) - 1) / tiling.side(1))))) {}

  // The last key.
  PHI_INLINE int64_t bad_key() const { return sizes_ * tiles_; }

  PHI_INLINE int64_t KeyOf(const RoiJob& job, const RoiTiling& tiling, const PlacedBox& box) const {
    if (box.is_bad()) return bad_key();
    const Interval rows = tiling.TilesUnder(job, box, 0);
    const Interval columns = tiling.TilesUnder(job, box, 1);
    if (rows.count() == 0 || columns.count() == 0) return 0;
    const int size = SizeFor((rows.count() > columns.count() ? rows : columns).count() - 1);
    return size * tiles_ + tiling.NumberOf(job, box.level, box.image, rows.begin & -Side(size),
                                           columns.begin & -Side(size));
  }

  // Calls visit(first, last) on runs of keys, which hold every box that touches the tile.
  template <typename Visit>
  PHI_INLINE void ForEachNear(const RoiJob& job, const RoiTiling& tiling, const RoiTile& tile,
                              const Visit& visit) const {
    for (int size = 0; size < sizes_; ++size) {
      const int side = Side(size);
      const int row = tile.index[0] & -side;
      const int column = tile.index[1] & -side;
      for (int top = row > 0 ? row - side : 0; top <= row; top += side) {
        const int64_t key =
            size * tiles_ + tiling.NumberOf(job, tile.level, tile.image, top, column);
        visit(column > 0 ? key - side : key, key);
      }
    }
  }

 private:
  static PHI_INLINE int Side(int size) { return 4 << 2 * size; }
  // For a box whose last tile is so far from its first.
  static PHI_INLINE int SizeFor(int distance) {
    int size = 0;
    while (Side(size) < distance) ++size;
    return size;
  }

  int64_t tiles_ = 0;
  int sizes_ = 0;
};

}  // namespace phi::inline v1::funcs
