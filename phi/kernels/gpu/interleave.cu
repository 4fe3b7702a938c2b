// The interleave route. A block holds some rows of each part in shared memory, one part after
// another, so that both sides move in whole packs. On the side of the whole, a thread's packs lie a
// whole number of rows apart: it locates its lanes once, and then adds a constant to each.
#include <algorithm>
#include <numeric>
#include <utility>

#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/rank_switch.h"
#include "phi/kernels/funcs/word.h"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/parts.h"

namespace phi::inline v1::gpu {
namespace {

constexpr int kSlotBytes = funcs::kMaxWordBytes;

// Lengths count bytes.
struct InterleaveLaunch {
  std::byte* whole;
  int64_t rows;
  int64_t whole_stride;
  int64_t part_stride;
  funcs::Divisor row_bytes;
  funcs::Divisor tiles;
  int tile_rows;
  int period_rows;
};

// A part's extra is its first slot of shared memory. It has one to spare, so that its bytes can lie
// there as they do in the packs of global memory.
template <int kWord, int kCapacity>
class InterleavedTile {
 public:
  using Table = PartTable<kCapacity>;

  __device__ InterleavedTile(const InterleaveLaunch& launch, const Table& table)
      : launch_(launch), table_(table) {
    uint32_t tile = blockIdx.x;
    const uint32_t batch = launch.tiles.Split(tile);
    first_row_ = int64_t{tile} * launch.tile_rows;
    rows_ = static_cast<int>(min(launch.rows - first_row_, int64_t{launch.tile_rows}));
    bytes_ = rows_ * launch.row_bytes.value();
    part_offset_ = batch * launch.part_stride;
    whole_ = launch.whole + batch * launch.whole_stride + first_row_ * launch.row_bytes.value();
    period_ = launch.period_rows * launch.row_bytes.value();
  }

  __device__ void Join() {
    MoveParts<funcs::kJoin>();
    int at = LocateLanes();
    WaitForCopiesToShared();
    __syncthreads();
#pragma unroll 2
    for (; at < bytes_; at += period_) {
      Pack pack;
      if (IsInside(at)) {
        PHI_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) pack.lane[lane] = Staged(lane);
        *reinterpret_cast<Pack*>(whole_ + at) = pack;
      } else {
        ForEachLaneInside(at, [&](Word& in_whole, Word& staged) { in_whole = staged; });
      }
      NextPeriod();
    }
  }

  __device__ void Split() {
    constexpr int kLoads = kWord == 1 ? 8 : 4;
    for (int at = LocateLanes(); at < bytes_;) {
      // As whole registers, since narrow lanes would each take one.
      funcs::Word<sizeof(Pack)> packs[kLoads] = {};
      PHI_UNROLL
      for (int turn = 0; turn < kLoads; ++turn) {
        if (IsInside(at + turn * period_))
          packs[turn] =
              *reinterpret_cast<const funcs::Word<sizeof(Pack)>*>(whole_ + at + turn * period_);
      }
      PHI_UNROLL
      for (int turn = 0; turn < kLoads && at < bytes_; ++turn, at += period_) {
        if (IsInside(at)) {
          const auto pack = BitCast<Pack>(packs[turn]);
          PHI_UNROLL
          for (int lane = 0; lane < kLanes; ++lane) Staged(lane) = pack.lane[lane];
        } else {
          ForEachLaneInside(at, [&](Word& in_whole, Word& staged) { staged = in_whole; });
        }
        NextPeriod();
      }
    }
    __syncthreads();
    MoveParts<funcs::kSplit>();
  }

 private:
  using Word = funcs::Word<kWord>;
  static constexpr int kLanes = WeaveLanes(kWord);
  using Pack = funcs::Pack<Word, kLanes>;

  __device__ std::byte* FirstOf(int part) const {
    return table_.parts[part].data + part_offset_ + first_row_ * table_.RunOf(part);
  }
  static __device__ int SkewOf(const std::byte* address, int alignment) {
    return static_cast<int>(reinterpret_cast<uintptr_t>(address) & (alignment - 1));
  }

  template <funcs::Direction kDirection>
  __device__ void MoveParts() const {
#pragma unroll 1
    for (int slot = threadIdx.x; slot < table_.parts[table_.count].extra; slot += blockDim.x) {
      const int part = table_.Find(&Table::Part::extra, slot);
      std::byte* const first = FirstOf(part);
      const int bytes = rows_ * table_.RunOf(part);
      const int at = (slot - table_.parts[part].extra) * kSlotBytes - SkewOf(first, kSlotBytes);
      std::byte* const staged = SharedMemory<std::byte>(slot * kSlotBytes);
      if (at < 0 || at + kSlotBytes > bytes) {
        if (at < bytes) MoveEdge<kDirection>(first + at, staged, -at, bytes - at);
      } else if constexpr (kDirection == funcs::kJoin) {
        CopyToSharedAsync(staged, first + at);
      } else {
        using Slot = funcs::Word<kSlotBytes>;
        *reinterpret_cast<Slot*>(first + at) = *reinterpret_cast<const Slot*>(staged);
      }
    }
  }

  // The bytes of a slot that lie in [begin, end).
  template <funcs::Direction kDirection>
  static __device__ void MoveEdge(std::byte* own, std::byte* staged, int begin, int end) {
    const auto* from = reinterpret_cast<const Word*>(kDirection == funcs::kJoin ? own : staged);
    auto* to = reinterpret_cast<Word*>(kDirection == funcs::kJoin ? staged : own);
    Word words[kSlotBytes / kWord] = {};
    PHI_UNROLL
    for (int i = 0; i * kWord < kSlotBytes; ++i) {
      if (i * kWord >= begin && i * kWord < end) words[i] = from[i];
    }
    PHI_UNROLL
    for (int i = 0; i * kWord < kSlotBytes; ++i) {
      if (i * kWord >= begin && i * kWord < end) to[i] = words[i];
    }
  }

  // Returns where the thread's first pack is in the tile, which may be a little before it.
  __device__ int LocateLanes() {
    const int offset = threadIdx.x * sizeof(Pack);
    const int at = offset - SkewOf(whole_, kSectorBytes);
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      uint32_t column = at + lane * kWord + kSectorBytes * launch_.row_bytes.value();
      const int row = static_cast<int>(launch_.row_bytes.Split(column)) - kSectorBytes;
      const int part = table_.Find(&Table::Part::column, column);
      const int run = table_.RunOf(part);
      staged_[lane] = table_.parts[part].extra * kSlotBytes + SkewOf(FirstOf(part), kSlotBytes) +
                      row * run + column - table_.parts[part].column;
      steps_[lane] = launch_.period_rows * run;
    }
    return offset < period_ ? at : bytes_;
  }

  __device__ bool IsInside(int at) const {
    return at >= 0 && at + static_cast<int>(sizeof(Pack)) <= bytes_;
  }
  __device__ Word& Staged(int lane) const { return *SharedMemory<Word>(staged_[lane]); }
  __device__ void NextPeriod() {
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) staged_[lane] += steps_[lane];
  }

  template <typename Visit>
  __device__ void ForEachLaneInside(int at, const Visit& visit) const {
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane, at += kWord) {
      if (at >= 0 && at < bytes_) visit(*reinterpret_cast<Word*>(whole_ + at), Staged(lane));
    }
  }

  const InterleaveLaunch& launch_;
  const Table& table_;
  int64_t first_row_;
  int64_t part_offset_;
  std::byte* whole_;
  int rows_;
  int bytes_;
  int period_;
  int staged_[kLanes];
  int steps_[kLanes];
};

template <int kWord, int kCapacity, funcs::Direction kDirection>
__global__ void __launch_bounds__(kMostInterleavingThreads, 3)
    InterleaveKernel(const __grid_constant__ InterleaveLaunch launch,
                     const __grid_constant__ PartTable<kCapacity> table) {
  InterleavedTile<kWord, kCapacity> tile(launch, table);
  if constexpr (kDirection == funcs::kJoin) {
    tile.Join();
  } else {
    tile.Split();
  }
}

template <int kWord, int kCapacity>
Kernel KernelFor(funcs::Direction direction) {
  return Erase(direction == funcs::kJoin ? InterleaveKernel<kWord, kCapacity, funcs::kJoin>
                                         : InterleaveKernel<kWord, kCapacity, funcs::kSplit>);
}

}  // namespace

bool InterleaveInTiles(const GPUContext& context, const funcs::Interleaving& job, int word) {
  const int64_t pack = int64_t{word} * WeaveLanes(word);
  // Whole sectors, if the threads allow.
  int64_t period = std::lcm(job.row_bytes, kSectorBytes);
  if (period > kBlockThreads * pack) period = std::lcm(job.row_bytes, pack);
  if (period > kMostInterleavingThreads * pack || !job.has_dense_parts()) return false;
  period *= std::max<int64_t>(kBlockThreads * pack / period, 1);

  // Each part's rows are whole sectors, and with luck a few lines.
  const int64_t parts = std::ssize(job.parts);
  const int64_t row_step = kSectorBytes / word;
  const int64_t room = kDefaultSharedBytes - parts * kSlotBytes;
  const int64_t wanted = funcs::Routing(context.route_probe()).act_large()
                             ? 1
                             : std::max<int64_t>(kInterleavedBytes, parts * kInterleavedPartBytes);
  const int64_t most_rows =
      std::max(std::min(wanted, room) / job.row_bytes / row_step, int64_t{1}) * row_step;
  const int64_t tile_rows = funcs::RoundUp(funcs::Evenly(job.rows, most_rows), row_step);
  const int64_t tiles = funcs::CeilDiv(job.rows, tile_rows);
  if (tile_rows * job.row_bytes > room || tiles * job.batches > kMaxLaunchSteps) return false;

  const InterleaveLaunch launch = {job.whole,
                                   job.rows,
                                   job.whole_stride,
                                   job.part_stride,
                                   funcs::Divisor(job.row_bytes),
                                   funcs::Divisor(tiles),
                                   static_cast<int>(tile_rows),
                                   static_cast<int>(period / job.row_bytes)};
  VisitCapacity(parts, [&]<int kCapacity>(std::integral_constant<int, kCapacity>) {
    int64_t slots = 0;
    const PartTable<kCapacity> table(job, 0, [&](const funcs::Interleaving::Part* part) {
      return static_cast<int>(std::exchange(
          slots, slots + (part != nullptr ? tile_rows * part->run / kSlotBytes + 1 : 0)));
    });
    const Grid grid = {tiles * job.batches,
                       static_cast<int>(funcs::RoundUp(period / pack, kWarpThreads)),
                       static_cast<int>(slots * kSlotBytes)};
    PHI_WIDTH_SWITCH(word, kWord,
                     KernelFor<kWord, kCapacity>(job.direction)(context, grid, &launch, &table));
  });
  return true;
}

}  // namespace phi::inline v1::gpu
