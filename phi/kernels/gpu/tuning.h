#pragma once

#include <cstdint>
#include <cstdlib>

// Every GPU tuning constant. Figures are from an H100 and an H200.
namespace phi::inline v1::gpu {

inline int Knob(const char* n, int d) { const char* v = std::getenv(n); return v ? std::atoi(v) : d; }
inline constexpr int kBlockThreads = 256;
inline constexpr int kWarpThreads = 32;
inline constexpr int kMaxBlockThreads = 1024;

inline constexpr int64_t kMapTurnsFromPacks = 1 << 20;
inline constexpr int kResidentThreads = 1024;
// Shared memory that a block gets without asking, and that every supported GPU gives if asked. Each
// leaves a little for a kernel's own variables.
inline constexpr int kDefaultSharedBytes = 47 << 10;
inline constexpr int kMostSharedBytes = 98 << 10;
inline constexpr int kLinePacks = 8;
inline constexpr int kReduceBatch = 4;
inline constexpr int kPortableCluster = 8;
inline constexpr int kSlabsBytes = 32 << 10;
inline constexpr int kMaxSerialTurns = 512;
inline constexpr int64_t kOneKernelSteps = 1 << 16;

// Kernels index with 32 bits, which halves their arithmetic. Larger jobs take several launches.
inline constexpr int64_t kMaxLaunchSteps = int64_t{1} << 30;
// The same limit when a RouteProbe asks small tensors to act large.
inline constexpr int64_t kProbeLaunchSteps = 1000;

// Up to here a copy's time is its launch, so the plainest kernel wins.
inline constexpr int64_t kSmallCopyWords = 1 << 17;

// A TensorArray entry below this shares its launch with others.
inline constexpr int64_t kBatchEntryWords = 1 << 18;
// Kernel arguments of one batched launch: about 140 contiguous entries.
inline constexpr int kBatchArgumentBytes = 12 << 10;

// A gradient that writes under 1 byte in this many is cleared whole, then scattered into.
inline constexpr int64_t kSparseRatio = 32;

// Words that a thread of the Eigen and walk routes has in flight. With 16-byte words, one is 3%
// faster than four.
constexpr int LoadsInFlight(int word) { return word <= 4 ? 4 : 16 / word; }

// Words along one side of a transposition's tile.
constexpr int TileSide(int word) { return word <= 4 ? 64 : 32; }

// Words in a weave's pack. Eight bytes a pack run up to 18% slower than four.
constexpr int WeaveLanes(int word) { return word <= 4 ? 4 : 16 / word; }
// Packs that a weave's thread loads at once, and how many such batches it does; the later ones are
// prefetched to L2 meanwhile. Narrow words need more to cover the latency, and a gradient needs
// more to pay for its set-up. Each batch beyond these costs 3 to 10%.
constexpr int WeaveTurns(int word, bool has_holes) { return word <= 2 || has_holes ? 4 : 2; }
constexpr int WeaveBatches(int word) { return word == 1 ? 3 : word == 2 ? 2 : 1; }
// Caps the registers. Narrow words gain 5% from five resident blocks; more would spill.
inline constexpr int kWeaveResidentBlocks = 5;
// A thread whose packs lie further apart than this costs up to 6%.
inline constexpr int64_t kNearPeriodBytes = 32 << 10;

}  // namespace phi::inline v1::gpu
