#pragma once

#include <algorithm>
#include <vector>

#include "phi/kernels/cpu/buckets.h"
#include "phi/kernels/cpu/roi_boxes.h"
#include "phi/kernels/funcs/roi_districts.h"

namespace phi::inline v1::cpu {

// Finds the boxes that touch a tile of a gradient, without looking at those far from it.
template <typename C>
class TileBoxes {
 public:
  // There is at least one tile.
  TileBoxes(const funcs::RoiJob& job, const BoxTable<C>& table, const funcs::RoiTiling& tiling)
      : job_(job),
        table_(table),
        tiling_(tiling),
        districts_(job, tiling),
        sorted_(job.boxes, districts_.bad_key(),
                [&](int box) { return districts_.KeyOf(job, tiling, table[box].placed); }) {}

  const BoxTable<C>& table() const { return table_; }

  // In the order given.
  void Find(const funcs::RoiTile& tile, std::vector<int>* boxes) const {
    boxes->clear();
    districts_.ForEachNear(job_, tiling_, tile, [&](int64_t first_key, int64_t last_key) {
      for (const int box : sorted_.Of(first_key, last_key)) {
        if (tile.Meets(table_[box].footprint)) boxes->push_back(box);
      }
    });
    std::ranges::sort(*boxes);
  }

 private:
  const funcs::RoiJob& job_;
  const BoxTable<C>& table_;
  const funcs::RoiTiling& tiling_;
  funcs::Districts districts_;
  Buckets sorted_;
};

}  // namespace phi::inline v1::cpu
