#pragma once

#include <cstdint>
#include <cstdlib>

namespace phi::inline v1::gpu {

inline int64_t Knob(const char* name, int64_t value) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoll(text) : value;
}

// Regions of interest.

// Bins that one block pools, and the shared memory for the channels of each.
inline constexpr int kBlockBins = 64;
inline constexpr int kBinBytes = 512;
// Features are copied to channels-last once there is a bin for every this many cells.
inline constexpr int64_t kPackingCellsABin = 2;
// So much of that copy is made at a time.
inline constexpr int64_t kPackedBytes = 64 << 20;
// A gradient's tile is this many cells a side, each a register of a thread.
inline constexpr int kSumsSide = 8;
// Bins along the side of a patch, whose loads are in flight together.
inline constexpr int kPatchSide = 4;
// A tile that more boxes touch, and more than this share of all, gets a block for every warp.
inline constexpr int kCrowdBoxes = 64;
inline constexpr int kCrowdShare = 16;
// The sums of one warp of a maximum's gradient, and the loads that a thread has in flight.
constexpr int PlaneBytes(bool channels_last) { return channels_last ? 8 << 10 : 4 << 10; }
inline constexpr int kScatterSteps = 8;

}  // namespace phi::inline v1::gpu
