#pragma once

#include <algorithm>

#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/funcs/roi_tiles.h"
#include "phi/kernels/funcs/routing.h"

namespace phi::inline v1::cpu {

// How a region's gradient is shared among threads, and stored.
struct SpreadPlan {
  // A little over a power of two keeps the channels out of each other's cache sets.
  static constexpr int64_t kTurnedPitch = kStreamedCells + kCacheLine / 2;

  // Room in which sums take the map's order before they are streamed.
  int64_t OutboxElements() const {
    return streams ? std::max(kTurnedPitch * kGroupChannels,
                              int64_t{tiling.most_cells()} * channels_at_once)
                   : 0;
  }

  funcs::RoiTiling tiling;
  // Several groups if the channels are last, so that whole runs of memory are stored at once.
  int channels_at_once;
  bool streams;
};

inline SpreadPlan PlanSpread(const funcs::RoiJob& job, const funcs::Routing& routing) {
  const int64_t width = SizeOf(job.dtype);
  const bool streams = routing.act_large() || job.cells() * job.channels * width >= kStreamBytes;
  const int64_t channels = streams && job.levels[0].planes.channel_stride == width
                               ? std::clamp<int64_t>(funcs::RoundUp(job.channels, kGroupChannels),
                                                     kGroupChannels, kGradientCellBytes / width)
                               : kGroupChannels;
  const int64_t cells = kGradientTileBytes / std::max(channels * width, kCacheLine);
  return {funcs::RoiTiling::InBands(job, routing.act_large() ? funcs::kProbeTileCells : cells),
          static_cast<int>(channels), streams};
}

}  // namespace phi::inline v1::cpu
