#pragma once

#include <cstdint>

// The CPU's tuning constants, but for those that shape one loop's own arrays. Figures are from two
// cores of an AMD EPYC (Zen 5).
namespace phi::inline v1::cpu {

inline constexpr int64_t kCacheLine = 64;

inline int64_t OffsetInLine(const void* address) {
  return reinterpret_cast<int64_t>(address) & (kCacheLine - 1);
}

// Bytes read and written that are worth a thread: waking one costs about a microsecond.
inline constexpr int64_t kGrainBytes = 128 << 10;
// Once a pool is awake, a further thread costs little.
inline constexpr int64_t kFinestGrainBytes = 16 << 10;
// A thread's share up to this is taken to be in its cache, and is not prefetched.
inline constexpr int64_t kCachedBytes = 2 << 20;

// Outputs are stored past the cache once a call touches this much, a little more than a 32 MiB
// last-level cache holds. Below that, streaming takes up to twice the time. The size that the
// system reports is no guide: in a virtual machine it is the whole socket's.
inline constexpr int64_t kStreamBytes = 36 << 20;

// The buffer in which streamed lines are put together. Larger ones make reads and writes take
// turns; smaller ones spend their time flushing.
inline constexpr int64_t kStageBytes = 1024;

// How far ahead a streamed copy prefetches. It doubles the speed of rows with gaps between them.
inline constexpr int64_t kPrefetchBytes = 4096;
// In a run this long the hardware's prefetcher does as well, and Eigen's index arithmetic is
// hidden.
inline constexpr int64_t kSelfPrefetchingBytes = 16 << 10;

// A run this long is streamed straight to memory, without that buffer.
inline constexpr int64_t kLongRunBytes = 1024;

// Lines with fewer elements are taken column by column, so many lines at a time.
inline constexpr int64_t kShortLine = 12;
inline constexpr int64_t kShortLinesAtOnce = 128;

// Words along one side of a transposition's tile: two buffers of it fit in L1.
constexpr int64_t TileSide(int word) { return word == 1 ? 128 : word <= 4 ? 64 : 32; }
// Below this a transposed source is in L1 anyway.
inline constexpr int64_t kMinTiledBytes = 16 << 10;

// Rows that are joined or split together, in L1.
inline constexpr int64_t kInterleavedBytes = 16 << 10;
inline constexpr int kFewestBlockRows = 8;
// A transposition with so few channels is one of those. Up to four are shuffled in registers.
inline constexpr int kMostInterleavedChannels = 7;
inline constexpr int kMostZippedParts = 4;
// A shorter run has too many partial lines to store past the cache.
inline constexpr int64_t kFewestStreamedBytes = 512;
// The most rows that a gather prefetches ahead, and what an index costs besides its row.
inline constexpr int64_t kPickedAhead = 16;
inline constexpr int64_t kPickCostBytes = 16;
// The most rows that a sum prefetches ahead. With 16, rows of 32 bytes take a third longer.
inline constexpr int64_t kSummedAhead = 64;
// A gather's gradient sorts the indices if rows are this wide.
inline constexpr int64_t kFewestSortedColumns = 8;

// A block of the widest operand.
inline constexpr int64_t kBlockBytes = 4096;
// A streamed output leaves in pieces of a block, and larger ones make reads and writes take turns.
inline constexpr int64_t kStreamedBlockBytes = 2048;
// What a loop over a block reads between its prefetches.
inline constexpr int kChunkBytes = 512;
// A function of one half is tabulated first if a thread has so many elements, and each costs this
// much, or half with vectors narrower than 64 bytes.
inline constexpr int64_t kTableFromElements = 1 << 18;
inline constexpr int kTableFromCost = 100;
// The piece of a transposed input that is turned round at once.
inline constexpr int64_t kPanelRows = 64;
inline constexpr int64_t kPanelBytes = 4096;

// Limits on a reduction's block, which size its buffers.
inline constexpr int64_t kMostTerms = 2048;
inline constexpr int64_t kMostTotalBytes = 16;
// Blocks at once where terms are read in place.
inline constexpr int64_t kDirectBlocks = 4;
// The totals of a strip of columns stay in L1.
inline constexpr int64_t kStripBytes = 16 << 10;
// Rows that are added one after another, before sums are paired.
inline constexpr int64_t kLeafRows = 32;
// A partial total stands for at least so many times its bytes of terms: under 5% of the input.
inline constexpr int64_t kTermsAPartial = 24;
// The most pieces that ranges are cut into, give or take a factor of two, and what one range costs.
inline constexpr int64_t kSegmentPieces = 256;
inline constexpr int64_t kRangeCostInElements = 100;
// In bytes: what a term costs if its total has several parts, and what a finished total does.
inline constexpr int64_t kCompoundTermCost = 32;
inline constexpr int64_t kTotalCost = 16;
inline constexpr int64_t kRowCost = 512;
// A strip that is cut only to share it among threads has at least so many bytes of terms, if they
// are read in place.
inline constexpr int64_t kFewestStripBytes = 1024;
// A row this long gets its total once, and not for each element.
inline constexpr int64_t kFewestUniformTerms = 128;
// Lines of terms shorter than this many bytes are read as columns, and folded afterwards.
inline constexpr int64_t kFoldedLineBytes = 256;
// A large reduction is cut into at least this many pieces, for the threads to share.
inline constexpr int64_t kReduceItems = 64;

// Below this a copy costs less than planning anything clever.
inline constexpr int64_t kTinyBytes = 512;

// A gradient that writes under 1 byte in this many is cleared whole, then scattered into.
inline constexpr int64_t kSparseRatio = 16;

// Regions of interest.

// Channels that go through a box together: a cache line of float32.
inline constexpr int kGroupChannels = 16;
// What finding one bin's taps costs, in bytes of traffic.
inline constexpr int64_t kBinCost = 512;
// Bins whose results wait in L1 for their place in the output.
inline constexpr int kStagedBins = 256;
// A copy with channels last is made in runs of this many cells, and this much of it at a time.
inline constexpr int kPackedRun = 16;
inline constexpr int64_t kPackedBytes = 8 << 20;
// A gradient's tile stays in L2.
inline constexpr int64_t kGradientTileBytes = 512 << 10;
// Cells of it that are turned round at a time, on their way past the cache.
inline constexpr int64_t kStreamedCells = 1024;
// With channels last, a tile has this much of each cell.
inline constexpr int64_t kGradientCellBytes = 1024;
// What is added one after another before sums are paired: a bin's taps along an axis, and the bins
// of a tile's gradient.
inline constexpr int kSerialTaps = 128;
inline constexpr int kSerialBins = 16384;
// Boxes that nms compares one with at once.
inline constexpr int kNmsLanes = 32;
// Boxes that the threads compare with all those kept before, ahead of the serial pass over them.
inline constexpr int kNmsStripe = 512;

}  // namespace phi::inline v1::cpu
