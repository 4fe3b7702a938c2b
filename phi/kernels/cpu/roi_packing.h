#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/roi_job.h"

// Where the region engine reads each group of channels.
namespace phi::inline v1::cpu {

inline int GroupsOf(const funcs::RoiJob& job) {
  return static_cast<int>(funcs::CeilDiv(job.channels, kGroupChannels));
}

// Every box, for some groups.
struct GatherPass {
  // An item's box, as a place in BoxTable::order(), and group. Groups that lie side by side go
  // through a box together; otherwise all boxes take a group while it is in the cache.
  std::pair<int, int> Split(int64_t item) const {
    if (is_wide && packed == nullptr)
      return {item / groups.count(), groups.begin + item % groups.count()};
    return {item % job->boxes, groups.begin + item / job->boxes};
  }

  // With the group's first lane as channel 0.
  funcs::RoiLevel LevelOf(int index, int group) const {
    funcs::RoiLevel level = job->levels[index];
    if (packed != nullptr) {
      level.planes = packed[index];
      level.planes.data += (group - groups.begin) * packed_group_bytes;
    } else {
      const int channel = group * kGroupChannels;
      level.planes.data =
          level.planes.At(0, is_wide ? std::min(channel, job->channels - kGroupChannels) : channel);
    }
    return level;
  }

  const funcs::RoiJob* job;
  funcs::Interval groups;
  // A group's channels are neighbours in memory, and there are enough for a full one.
  bool is_wide;
  const funcs::Planes* packed = nullptr;
  int64_t packed_group_bytes = 0;
  void* dots = nullptr;
};

// A copy of the features with channels last: a few groups at a time, and only the cells that boxes
// need.
class PackedMaps {
 public:
  // Cells of one row.
  struct Run {
    int level;
    int image;
    funcs::Interval rows;
    funcs::Interval columns;
  };

  PackedMaps(const CPUContext& context, const funcs::RoiJob& job);

  int groups_at_once() const { return groups_at_once_; }
  void Need(const funcs::PlacedBox& box, const std::array<funcs::Interval, 2>& footprint);
  GatherPass Fill(funcs::Interval groups);

 private:
  void ListRuns();

  const CPUContext& context_;
  const funcs::RoiJob& job_;
  int groups_at_once_;
  int64_t group_bytes_ = 0;
  std::shared_ptr<void> memory_;
  std::array<funcs::Planes, kMaxRoiLevels> planes_ = {};
  // For each level, a flag for every kPackedRun cells of every row.
  std::array<std::vector<uint8_t>, kMaxRoiLevels> needed_;
  std::vector<Run> runs_;
  int64_t cells_ = 0;
};

}  // namespace phi::inline v1::cpu
