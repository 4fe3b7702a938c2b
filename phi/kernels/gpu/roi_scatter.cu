// The gradient of a maximum. A warp holds a tile of one or a few channels in shared memory. Its
// threads take consecutive bins, and those that name the same cell add in turn.
#include <algorithm>
#include <limits>

#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/roi_patches.cuh"

namespace phi::inline v1::gpu {
namespace {

constexpr int kWarps = kBlockThreads / kWarpThreads;
// With channels last a warp takes a sector's worth.
constexpr int kSectorChannels = 8;
constexpr int kMeetingSlots = 128;

struct ScatterLaunch {
  BoxIndex index;
  funcs::RoiTiling tiling;
  funcs::Divisor width;
  DataErrorFlag failure;
};

// What a block's warps need of each bin in a batch. Their sums follow it in shared memory.
template <typename C>
struct BinBatch {
  PatchWalker<1> walker;
  const std::byte* given[kBlockThreads];
  const std::byte* place[kBlockThreads];
  funcs::Rectangle cells[kBlockThreads];
  C score[kBlockThreads];
  uint32_t tables[kWarps][kMeetingSlots];
};

// How many lower lanes may have the same slot, or -1 for a lane that has none. They meet in a small
// table of zeros, which is 10 to 25% faster overall than __match_any_sync.
__device__ int TurnOf(int slot, uint32_t* table) {
  const uint32_t own = 1U << threadIdx.x % kWarpThreads;
  uint32_t* const entry = table + (slot & (kMeetingSlots - 1));
  if (slot >= 0) atomicOr(entry, own);
  __syncwarp();
  const uint32_t peers = *entry;
  __syncwarp();
  if (slot >= 0) *entry = 0;
  return slot < 0 ? -1 : __popc(peers & (own - 1));
}

template <typename T, int kChannels>
__global__ void __launch_bounds__(kBlockThreads, kResidentThreads / kBlockThreads)
    ScatterRegionsKernel(const __grid_constant__ funcs::RoiJob job,
                         const __grid_constant__ ScatterLaunch launch) {
  using C = funcs::ComputeType<T>;
  constexpr int kBinsAStep = kWarpThreads / kChannels;
  BinBatch<C>& batch = *SharedMemory<BinBatch<C>>();
  PatchWalker<1>& walker = batch.walker;
  const auto tiles = static_cast<uint32_t>(launch.tiling.count());
  const funcs::RoiTile tile = launch.tiling.At(job, blockIdx.x % tiles);
  const int warp = threadIdx.x / kWarpThreads;
  const int lane = threadIdx.x % kWarpThreads;
  const int channel = (blockIdx.x / tiles * kWarps + warp) * kChannels + lane % kChannels;
  const bool exists = channel < job.channels;
  C* const sums = reinterpret_cast<C*>(&batch + 1) + warp * launch.tiling.most_cells() * kChannels;
  for (int slot = lane; slot < tile.cell_count() * kChannels; slot += kWarpThreads) sums[slot] = 0;
  for (int slot = lane; slot < kMeetingSlots; slot += kWarpThreads) batch.tables[warp][slot] = 0;

  int has_stray = 0;
  const bool has_bad_box = walker.template ForEachBatch<kBlockThreads>(
      job, launch.index, tile, [&](int first, int count) {
        if (const int own = threadIdx.x; own < count) {
          const auto [box, bins] = walker.At(first + own);
          const int* const pooled = job.sampling.pooled;
          const funcs::Interval* cells =
              launch.index.bin_cells + int64_t{box} * (pooled[0] + pooled[1]);
          batch.given[own] = job.pooled.At(box, 0, bins[0].begin, bins[1].begin);
          batch.place[own] = job.arg_max.At(box, 0, bins[0].begin, bins[1].begin);
          batch.cells[own] =
              funcs::Rectangle::Of(cells[bins[0].begin], cells[pooled[0] + bins[1].begin]);
          if (job.scores.first != nullptr)
            batch.score[own] = static_cast<C>(launch.index.boxes[box].score);
        }
        __syncthreads();
        if (channel - lane % kChannels >= job.channels) return;
        const int64_t place_offset = Pinned(channel * job.arg_max.channel_stride);
        const int64_t given_offset = Pinned(channel * job.pooled.channel_stride);
        const funcs::Rectangle own_cells = tile.rectangle();
#pragma unroll 1
        for (int begin = 0; begin < count; begin += kScatterSteps * kBinsAStep) {
          T given[kScatterSteps] = {};
          int places[kScatterSteps];
          PHI_UNROLL
          for (int step = 0; step < kScatterSteps; ++step) {
            const int own = begin + step * kBinsAStep + lane / kChannels;
            places[step] = -1;
            if (own >= count || !exists) continue;
            places[step] = *InGlobalMemory<int>(batch.place[own] + place_offset);
            given[step] = *InGlobalMemory<T>(batch.given[own] + given_offset);
          }
          PHI_UNROLL
          for (int step = 0; step < kScatterSteps; ++step) {
            if (begin + step * kBinsAStep >= count) break;
            const int own = begin + step * kBinsAStep + lane / kChannels;
            const funcs::NamedCell cell(places[step], launch.width);
            if (cell.StraysFrom(batch.cells[own])) has_stray = 1;
            auto value = static_cast<C>(given[step]);
            if (job.scores.first != nullptr) value *= batch.score[own];
            const int slot =
                cell.IsIn(own_cells)
                    ? static_cast<int>(cell.NumberIn(own_cells)) * kChannels + lane % kChannels
                    : -1;
            const int turn = TurnOf(slot, batch.tables[warp]);
            const int last_turn = __reduce_max_sync(~0U, turn);
#pragma unroll 1
            for (int now = 0; now <= last_turn; ++now) {
              if (now == turn) sums[slot] += value;
              __syncwarp();
            }
          }
        }
      });

  __syncwarp();
  if (has_stray != 0) launch.failure.Raise();
  const bool is_spoilt = __any_sync(~0U, has_stray) != 0 || has_bad_box;
  if (!exists) return;
  const funcs::Planes& map = job.levels[0].planes;
  const int width = tile.cells[1].count();
  for (int row = 0; row < tile.cells[0].count(); ++row) {
    for (int column = lane / kChannels; column < width; column += kBinsAStep) {
      const C sum = sums[(row * width + column) * kChannels + lane % kChannels];
      *reinterpret_cast<T*>(
          map.At(tile.image, channel, tile.cells[0].begin + row, tile.cells[1].begin + column)) =
          static_cast<T>(is_spoilt ? std::numeric_limits<C>::quiet_NaN() : sum);
    }
  }
}

}  // namespace

void ScatterRegions(const GPUContext& context, const funcs::RoiJob& job) {
  constexpr int64_t kFewestCells = 128;
  const bool channels_last = job.arg_max.has_channels_last() && job.channels >= kSectorChannels;
  const int channels = channels_last ? kSectorChannels : 1;
  const int64_t cell_bytes = channels * std::max(SizeOf(job.dtype), 4);
  const int64_t channel_blocks = funcs::CeilDiv(job.channels, kWarps * channels);
  // Small maps get small tiles, so that the device has enough blocks.
  const int64_t work = job.cells() * channel_blocks;
  const int64_t fair_cells = work / (int64_t{kScatterBlocks} * context.multiprocessor_count());
  const int64_t cells =
      funcs::Routing(context.route_probe()).act_large()
          ? funcs::kProbeTileCells
          : std::min(kWarpSumsBytes / cell_bytes, std::max(fair_cells, kFewestCells));
  ScatterLaunch launch = {{},
                          funcs::RoiTiling::InBands(job, cells),
                          funcs::Divisor(std::max(job.levels[0].size[1], 1)),
                          context.ErrorFlag(job.errors[funcs::kBadArgMax])};
  const std::shared_ptr<void> memory = IndexBoxes(context, job, &launch.tiling, &launch.index);
  const Grid grid = {CheckedBlocks(launch.tiling.count() * channel_blocks), kBlockThreads,
                     static_cast<int>(kWarps * launch.tiling.most_cells() * cell_bytes +
                                      sizeof(BinBatch<double>))};
  if (grid.blocks == 0) return;
  funcs::VisitFloating(job.dtype, [&]<typename T>(std::type_identity<T>) {
    Erase(channels_last ? ScatterRegionsKernel<T, kSectorChannels> : ScatterRegionsKernel<T, 1>)(
        context, grid, &job, &launch);
  });
}

}  // namespace phi::inline v1::gpu
