#pragma once

#include <cstdint>

// The GPU's tuning constants, but for those that shape one kernel's own arrays. Figures are from an
// H100 and an H200.
namespace phi::inline v1::gpu {

inline constexpr int kBlockThreads = 256;
inline constexpr int kWarpThreads = 32;
inline constexpr int kMaxBlockThreads = 1024;
inline constexpr int kPortableCluster = 8;
inline constexpr int kSectorBytes = 32;
// Packs in a cache line.
inline constexpr int kLinePacks = 8;
// Shared memory that a block gets without asking, and that every supported GPU gives if asked. Each
// leaves a little for a kernel's own variables.
inline constexpr int kDefaultSharedBytes = 47 << 10;
inline constexpr int kMostSharedBytes = 98 << 10;

// Kernels index with 32 bits, which halves their arithmetic. Larger jobs take several launches.
inline constexpr int64_t kMaxLaunchSteps = int64_t{1} << 30;
// The same limit when a RouteProbe asks small tensors to act large.
inline constexpr int64_t kProbeLaunchSteps = 1000;

// Copies.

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

// Along one side of a transposition's tile: words, or squares of that many a side.
constexpr int TileSide(int word, int square) { return word <= 4 && square == 1 ? 64 : 32; }
// A source that is copied several times is read from memory once if it is this large, and its rows
// this long.
inline constexpr int64_t kRepeatedSourceBytes = 8 << 20;
inline constexpr int64_t kRepeatedRowBytes = 2 << 10;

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
// Packs that a thread clears before and after a gradient's slice.
inline constexpr int kClearPacksPerThread = 4;

// The parts of a join or a split that a launch takes, with small arguments and with large ones.
inline constexpr int kFewParts = 16;
inline constexpr int kMostParts = 512;
// Packs for each thread of the runs route. Runs shorter than so many bytes go through shared
// memory.
inline constexpr int kRunsTurns = 2;
inline constexpr int kShortRunBytes = 256;
// There, what a block takes of the whole and of each part; its most threads; and the most channels
// of a transposition.
inline constexpr int kInterleavedBytes = 16 << 10;
inline constexpr int kInterleavedPartBytes = 256;
inline constexpr int kMostInterleavingThreads = 512;
inline constexpr int kMostInterleavedChannels = 63;

// Words that a gather's thread has in flight. Rows of so many narrow words take the runs route.
constexpr int PicksInFlight(int word) { return word <= 4 ? 4 : 2; }
inline constexpr int kFewestPickedWords = 32;
// Indices are sorted in one launch while a multiprocessor has at most so many to read. Each band of
// values counts as no fewer than the second number.
inline constexpr int64_t kMostCountedIndices = 1 << 17;
inline constexpr int64_t kBandCostInIndices = 1 << 13;
// The values in a band, and the indices that a thread has in flight.
inline constexpr int kBandValues = 256;
inline constexpr int kCountedInFlight = 8;
// A gradient along the last axis: the lines of a block, and the shortest line of results. With
// half of kMaxBlockThreads, long lines are 10 to 40% slower.
inline constexpr int kShortLinesAtOnce = 4;
inline constexpr int kFewestLineResults = 64;
// Its longest line of terms, in shared memory and for the rounding error of a sum.
inline constexpr int kMostLineBytes = 64 << 10;
inline constexpr int kMostLinePicks = 16 << 10;
// The arrays that one launch adds up, and those that a thread has in flight.
inline constexpr int kSummedArrays = 128;
inline constexpr int kArraysInFlight = 4;
// Up to here a thread's few terms do not pay for setting up the reduce engine.
inline constexpr int kFewTerms = 16;

// Elementwise ops.

// Packs for each thread, once there are enough to fill the device, if an input is broadcast or
// strided. They share the work of finding it: an outer product is 40% faster with four than with
// one. With a contiguous input to stream, a fourth costs 6%.
inline constexpr int64_t kMapTurnsFromPacks = 1 << 20;
constexpr int MapTurns(int contiguous_inputs, bool has_short_lines) {
  return contiguous_inputs == 0 ? 4 : has_short_lines ? 3 : 2;
}

// Elements of a progression for each thread.
inline constexpr int kProgressionTurns = 8;

// With this many operands, a loop of up to so many steps has a thread for each.
inline constexpr int kManyOperands = 6;
inline constexpr int64_t kMostSmallLoopSteps = 1 << 18;
inline constexpr int kSmallLoopThreads = 128;

// Reductions. A turn is one pack for each thread.

// What a multiprocessor holds at 64 registers a thread.
inline constexpr int kResidentThreads = 1024;
// Loads in flight for a lone input: 5 to 20% faster than one.
inline constexpr int kReduceBatch = 4;
// A partial total stands for at least so many times its bytes of terms: under 5% of the input.
inline constexpr int kTermsAPartial = 24;
// Turns for a thread of a plain reduction, and the waves of blocks to aim for.
inline constexpr int kLightTurns = 16;
inline constexpr int kWaves = 8;
// The same along rows for a program with more operands, which gains up to 8% from brief blocks.
inline constexpr int kBriefTurns = 4;
inline constexpr int kBriefWaves = 64;
// Below this, setting a thread up and combining its totals outweigh its turns.
inline constexpr int kFewestTurns = 8;
// Bounds the rounding error of a thread's running total.
inline constexpr int kMaxSerialTurns = 512;
// Up to here one large block is quicker than a second kernel.
inline constexpr int64_t kOneKernelSteps = 1 << 16;
// So is a cluster for each of a few rows, while a block reads no more than this.
inline constexpr int kClusteredBytes = 384 << 10;
inline constexpr int kMostClusteredRows = 12;
// Shorter lines are joined into one row; in a loop this long, they are read as columns.
inline constexpr int kMinLinePacks = 16;
inline constexpr int64_t kFoldFromSteps = 1 << 20;
// A row that is kept for a second pass is shared by a cluster above this. Half of it costs 6%.
inline constexpr int kStashBytes = 64 << 10;
constexpr int StashTurns(int64_t packs) { return packs > 1024 ? 20 : 10; }
// The slabs route: the longest row, the largest slab of columns, and a block's share.
inline constexpr int kMaxSlabPacks = 32;
inline constexpr int kMaxColumnsSlab = 2048;
inline constexpr int kSlabsBytes = 32 << 10;
constexpr int SlabsTurns(bool spreads) { return spreads ? 8 : 4; }
// Left to choose, the compiler aims for eight, and a 7x7 mean is 10% slower.
inline constexpr int kSlabsResidentBlocks = 6;

// Segments.

// Small blocks are not held back by one long range: up to 10% faster than 256.
inline constexpr int kGatherThreads = 128;
// Rows for each thread in a range of the average length. With 8, width 1 is a third slower.
constexpr int RangeRowsEach(int64_t width) { return width <= 4 ? 32 : 16; }
// The same in an entry of the pyramid. More would leave long ends to ranges' own threads.
inline constexpr int kRowsEachInEntry = 64;
// Up to here every entry is computed, which saves two launches.
inline constexpr int kUnmarkedBytes = 4 << 20;
// From here a thread takes several columns of rows that are not whole packs: 2.6 times as fast for
// 101 halves.
inline constexpr int kFewestSpacedColumns = 32;
// From here a thread takes several packs of a picked row: 11% faster at 1,024 columns.
inline constexpr int kFewestWideColumns = 256;
// Picked rows make short ranges, so a thread needs several packs of each to keep memory busy.
inline constexpr int kPickedLanes = 16;
// One block reads so many ids in less than the time of a launch.
inline constexpr int kMostIdsInBlock = 8 << 10;
// Half as many cost up to 6%.
inline constexpr int kSpreadTurns = 8;
// Below so many packs of results, ranges take narrow strips: 20% faster for 16 long ones.
inline constexpr int64_t kFewResultPacks = 1 << 14;
// The tiles route: a tile's terms, of which half cost up to 20%; the fewest elements; and the
// longest average range. Longer ones leave most of a block idle, and meet in banks.
inline constexpr int kTileBytes = 16 << 10;
inline constexpr int64_t kFewestTiledElements = 1 << 13;
constexpr int64_t LongestTiledRange(int64_t width) { return width < 8 ? 16 * width : 128; }
// A whole warp takes a range once that gives each thread more rows than this.
inline constexpr int kWarpRowsEach = 4;
// The block that adds up partial totals of tiles, and its most columns.
inline constexpr int kCrossingThreads = 128;
inline constexpr int kCrossingColumns = 64;
// Those that its thread adds one after another.
inline constexpr int kSerialPartials = 64;
// A weighted sum's tile, of which twice as much costs 10%; and that of a small job.
inline constexpr int kWeightedSteps = 512;
inline constexpr int kFewestWeightedSteps = 64;
// Rows that its thread has in flight, within the registers of so many resident blocks. Without
// dots, six are 5% faster than four.
constexpr int WeightedBatch(bool has_dots) { return has_dots ? 4 : 6; }
inline constexpr int kWeightedResidentBlocks = 4;
// Picks for each thread that finds dots alone.
inline constexpr int kDotsInFlight = 4;

// Regions of interest.

// What one block pools. Half the channels cost 20 to 45%.
inline constexpr int kBlockBins = 64;
inline constexpr int kBlockChannels = 64;
// Weighted bins gain 10 to 15% from small blocks, and a maximum loses 5%.
constexpr int PoolingThreads(bool is_max) { return is_max ? 256 : 128; }
// Copying features to channels-last pays once there is a bin for every so many cells.
constexpr int PackingCellsABin(bool has_channels_last) { return has_channels_last ? 2 : 4; }
// So much of that copy is made at a time. Pieces that fit in L2 are slower.
inline constexpr int64_t kPackedBytes = 256 << 20;
// The taps along an axis that a block's table holds.
inline constexpr int kTapsAnAxis = 128;
// Those that a thread has in flight.
inline constexpr int kTapsAtOnce = 4;
// Bounds the rounding error of a bin that takes many tables of taps.
inline constexpr int kMaxSerialRounds = 4;
// A gradient's tile is this many cells a side, each a register of a thread.
inline constexpr int kSumsSide = 8;
// Bins along the side of a patch, whose loads are in flight together.
inline constexpr int kPatchSide = 4;
// With more boxes a gradient sorts them by district, which costs 10 to 20 microseconds and is up to
// 20 times as fast for a million. The marks are read by a warp for averages, and else by a block.
constexpr int MostUnsortedBoxes(bool is_average) { return is_average ? 2048 : 8192; }
// A tile is crowded if more than so many boxes touch it, and more than one in so many of all.
inline constexpr int kCrowdBoxes = 64;
inline constexpr int kCrowdShare = 16;
// A gradient is cleared first if it has more cells than this for each box, and is large enough to
// hide two more launches.
inline constexpr int64_t kSparseCellsABox = 2048;
inline constexpr int64_t kFewestSparseBytes = 16 << 20;
// Bounds the rounding error of a gradient's running sums.
inline constexpr int kMaxSerialPatches = 2048;
// A maximum's gradient: the most and fewest sums of a block, of which four fit a multiprocessor;
// the blocks to aim at for each multiprocessor; and the patches that a warp has in flight.
inline constexpr int kTileSumsBytes = 36 << 10;
inline constexpr int64_t kFewestTileCells = 64;
constexpr int ScatterBlocks(bool by_channel) { return by_channel ? 8 : 2; }
inline constexpr int kTurnPatches = 2;
// The gradient of averages: the most cells in a warp's tile, and the warps to aim at for each
// multiprocessor.
inline constexpr int kMostAveragedCells = 768;
inline constexpr int kAveragingWarps = 32;
// Below these, too many of a warp's threads would have no channel, or no bin.
inline constexpr int kFewestLaneChannels = 8;
inline constexpr int kFewestLaneBins = 16;

}  // namespace phi::inline v1::gpu
