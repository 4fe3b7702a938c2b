#pragma once

#include <cstdint>

namespace phi::inline v1::cpu {

// Regions of interest.

// Channels that go through a box together: a cache line of float32.
inline constexpr int kGroupChannels = 16;
// Bins whose results wait in L1 for their place in the output.
inline constexpr int kStagedBins = 256;
// A copy with channels last is made in runs of this many cells, and this much of it at a time.
inline constexpr int kPackedRun = 16;
inline constexpr int64_t kPackedBytes = 8 << 20;
// A gradient's tile stays in L2.
inline constexpr int64_t kGradientTileBytes = 256 << 10;
// Boxes that are added one after another, before their sum joins the total.
inline constexpr int kSerialBoxes = 256;

}  // namespace phi::inline v1::cpu
