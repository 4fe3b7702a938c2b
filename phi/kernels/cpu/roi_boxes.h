#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "phi/kernels/cpu/buckets.h"
#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/funcs/roi_job.h"

namespace phi::inline v1::cpu {

// The bytes that so many cells of so many groups come to, for sharing work among threads.
inline int64_t GroupTraffic(double cells, int64_t groups) {
  return static_cast<int64_t>(std::min(cells * static_cast<double>(groups * kCacheLine), 0x1p60));
}

[[noreturn]] void ThrowBadBox(const funcs::RoiJob& job, funcs::RoiFault fault, int box);

// A call's boxes with their taps, which are found once for all channels. Throws at a bad box.
template <typename C>
class BoxTable {
 public:
  struct Tap {
    int cell;
    C weight;
  };
  struct Box {
    // For each axis and bin: its cells for RoiKind::kMax, and otherwise its run of `taps`.
    std::array<const funcs::Interval*, 2> bins;
    std::array<const Tap*, 2> taps;
    std::array<funcs::Interval, 2> footprint;
    funcs::PlacedBox placed;
  };

  BoxTable(const CPUContext& context, const funcs::RoiJob& job);

  const Box& operator[](int box) const { return boxes_[box]; }
  // The boxes of one image on one level, in order.
  std::span<const int> OnMap(int level, int image) const {
    const int64_t map = int64_t{level} * images_ + image;
    return by_map_.Of(map, map);
  }
  // Every box, map by map.
  const std::vector<int>& order() const { return by_map_.order(); }
  // Cells read for one channel of all the boxes.
  double reads() const { return reads_; }

 private:
  void Place(const funcs::RoiJob& job);
  void FindTaps(const CPUContext& context, const funcs::RoiJob& job);

  int images_;
  std::vector<Box> boxes_;
  Buckets by_map_;
  std::shared_ptr<void> bins_;
  std::shared_ptr<void> taps_;
  double reads_ = 0;
};

}  // namespace phi::inline v1::cpu
