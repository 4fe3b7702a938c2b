// The gradient of weighted bins. A thread holds one channel of a tile in registers, and adds the
// boxes that touch it in order. A block finds their weights once for all its channels.
#include <algorithm>
#include <bit>
#include <limits>

#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/funcs/word.h"
#include "phi/kernels/gpu/addresses.h"
#include "phi/kernels/gpu/carries.cuh"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/roi_patches.cuh"
#include "phi/kernels/gpu/roi_sparse.h"

namespace phi::inline v1::gpu {
namespace {

constexpr int kWarps = kBlockThreads / kWarpThreads;
// A thread weighs one row or column of a patch's bins.
constexpr int kBatchPatches = kBlockThreads / (2 * kPatchSide);
// Sums leave two rows at a time. A gap after each cell spreads either order over the banks.
constexpr int kStagedCells = 2 * kSumsSide;
constexpr int kStageGap = 2;
constexpr int kTileCells = kSumsSide * kSumsSide;

struct TileSumsLaunch {
  BoxIndex index;
  // A block's warps take this many runs of 32 channels. Those on the same run take turns at the
  // patches.
  int runs;
  int channel_blocks;
  // A tile with more boxes is listed for a second launch. One with 0 here takes only listed tiles.
  int crowd;
  bool is_sparse;
};

template <typename C>
struct WeighedPatch {
  funcs::Pack<C, kSumsSide> weights[2][kPatchSide];
  const std::byte* first;
  C score;
  int count[2];
};

template <typename C>
__device__ void WeighPatch(const funcs::RoiJob& job, const BoxIndex& index,
                           const funcs::RoiTile& tile, const Patch& patch,
                           WeighedPatch<C>* weighed) {
  const int axis = threadIdx.x / kPatchSide % 2;
  const int own = threadIdx.x % kPatchSide;
  const funcs::PlacedBox& box = index.boxes[patch.box];
  const funcs::Interval bins = axis == 0 ? patch.bins[0] : patch.bins[1];
  if (own == 0) weighed->count[axis] = bins.count();
  if (own == 0 && axis == 0) {
    weighed->first = job.pooled.At(patch.box, 0, patch.bins[0].begin, patch.bins[1].begin);
    weighed->score = static_cast<C>(box.score);
  }
  if (own >= bins.count()) return;
  const funcs::Bin bin = job.BinsOf(box, axis)[bins.begin + own];
  const int first_cell = axis == 0 ? tile.cells[0].begin : tile.cells[1].begin;
  weighed->weights[axis][own] = {};
  // Starting at the bin's own cells keeps a warp's threads busy together.
  const int end = min(bin.cells.end, first_cell + kSumsSide);
#pragma unroll 1
  for (int cell = max(bin.cells.begin, first_cell); cell < end; ++cell)
    weighed->weights[axis][own].lane[cell - first_cell] = static_cast<C>(bin.WeightOf(cell));
}

template <bool kSkipsZeros, typename C>
__device__ void AddBins(const WeighedPatch<C>& patch, const C (&given)[kPatchSide][kPatchSide],
                        C (&sums)[kTileCells]) {
  const int rows = patch.count[0];
  const int columns = patch.count[1];
  PHI_UNROLL
  for (int i = 0; i < kPatchSide; ++i) {
    if (i >= rows) break;
    C line[kSumsSide] = {};
    PHI_UNROLL
    for (int j = 0; j < kPatchSide; ++j) {
      if (j > 0 && j >= columns) break;
      const auto across = patch.weights[1][j];
      PHI_UNROLL
      for (int x = 0; x < kSumsSide; ++x) {
        if (!kSkipsZeros || across.lane[x] != 0) line[x] += across.lane[x] * given[i][j];
      }
    }
    const auto down = patch.weights[0][i];
    PHI_UNROLL
    for (int y = 0; y < kSumsSide; ++y) {
      if (kSkipsZeros && down.lane[y] == 0) continue;
      PHI_UNROLL
      for (int x = 0; x < kSumsSide; ++x) sums[y * kSumsSide + x] += down.lane[y] * line[x];
    }
  }
}

template <typename T, typename C>
__device__ void AddPatch(const funcs::Planes& pooled, const WeighedPatch<C>& patch,
                         int64_t channel_offset, C (&sums)[kTileCells]) {
  T stored[kPatchSide][kPatchSide] = {};
  const std::byte* line = patch.first + channel_offset;
  const int rows = patch.count[0];
  const int columns = patch.count[1];
  PHI_UNROLL
  for (int i = 0; i < kPatchSide; ++i, line = Pinned(line + pooled.stride[0])) {
    if (i >= rows) break;
    const std::byte* bin = line;
    PHI_UNROLL
    for (int j = 0; j < kPatchSide; ++j, bin = Pinned(bin + pooled.stride[1])) {
      if (j == 0 || j < columns) stored[i][j] = *InGlobalMemory<T>(bin);
    }
  }
  C given[kPatchSide][kPatchSide];
  C total = 0;
  PHI_UNROLL
  for (int i = 0; i < kPatchSide * kPatchSide; ++i) {
    given[i / kPatchSide][i % kPatchSide] =
        static_cast<C>(stored[i / kPatchSide][i % kPatchSide]) * patch.score;
    total += given[i / kPatchSide][i % kPatchSide];
  }
  // Times a weight of 0, a gradient that is not finite would spoil the whole tile.
  __all_sync(~0U, std::isfinite(total)) != 0 ? AddBins<false>(patch, given, sums)
                                             : AddBins<true>(patch, given, sums);
}

// Lets `change` index the sums freely, though they stay in registers.
template <typename C, typename Change>
__device__ void InMemory(C (&sums)[kTileCells], const Change& change) {
  C copy[kTileCells];
  PHI_UNROLL
  for (int i = 0; i < kTileCells; ++i) copy[i] = sums[i];
  change(copy);
  PHI_UNROLL
  for (int i = 0; i < kTileCells; ++i) sums[i] = copy[i];
}

// Adds up the warps that shared a run of channels, and stores two rows in the map's own order.
template <typename T, typename C>
__device__ void StoreRows(const funcs::RoiJob& job, const funcs::RoiTile& tile, int runs,
                          int first_channel, int first_row, const C* stage, C start) {
  const funcs::Planes map = job.levels[tile.level].planes;
  const int channels = min(runs * kWarpThreads, job.channels - first_channel);
  const int rows = min(tile.cells[0].end - first_row, kStagedCells / kSumsSide);
  const int columns = tile.cells[1].count();
  const int pitch = runs * kWarpThreads + kStageGap;
  // From the stage's `at`, `count` sums that lie `step` apart there and `stride` in the map.
  const auto store = [&](const std::byte* address, int64_t stride, int at, int step, int count) {
#pragma unroll 2
    for (int i = 0; i < count; ++i, at += step, address += stride) {
      C sum = start + stage[at];
      if (runs < kWarps) {
#pragma unroll 1
        for (int warp = runs, way = 1; warp < kWarps; warp += runs, ++way)
          sum += stage[way * kStagedCells * pitch + at];
      }
      *InGlobalMemory<T>(address) = static_cast<T>(sum);
    }
  };
  if (const int own = threadIdx.x; map.has_channels_last()) {
    for (int row = 0; row < rows && own < channels; ++row)
      store(map.At(tile.image, first_channel + own, first_row + row, tile.cells[1].begin),
            map.stride[1], row * kSumsSide * pitch + own, pitch, columns);
  } else if (const int cell = own % kStagedCells;
             cell / kSumsSide < rows && cell % kSumsSide < columns) {
    constexpr int kStep = kBlockThreads / kStagedCells;
    const int channel = own / kStagedCells;
    store(map.At(tile.image, first_channel + channel, first_row + cell / kSumsSide,
                 tile.cells[1].begin + cell % kSumsSide),
          kStep * map.channel_stride, cell * pitch + channel, kStep,
          (channels - channel + kStep - 1) / kStep);
  }
}

template <typename T>
__global__ void __launch_bounds__(kBlockThreads, sizeof(T) == 8 ? 1 : 2)
    SpreadRegionsKernel(const __grid_constant__ funcs::RoiJob job,
                        const __grid_constant__ TileSumsLaunch launch) {
  using C = funcs::ComputeType<T>;
  __shared__ PatchWalker walker;
  __shared__ funcs::RoiTile tile;
  __shared__ union {
    WeighedPatch<C> patches[kBatchPatches];
    C stage[kWarps * kStagedCells * (kWarpThreads + kStageGap)];
  } shared;
  const bool takes_list = launch.crowd == 0;
  if (!launch.is_sparse) WaitForKernelAhead();
  const auto tiles =
      static_cast<uint32_t>(takes_list ? *launch.index.listed : launch.index.tiling.count());
  const uint32_t items = tiles * launch.channel_blocks;

  for (uint32_t item = blockIdx.x; item < items; item += gridDim.x) {
    const int number = takes_list ? launch.index.listed[1 + item % tiles] : item % tiles;
    const int first_channel = item / tiles * launch.runs * kWarpThreads;
    // The last block of channels may need fewer runs.
    const int run_shift =
        32 -
        __clz(min(max(job.channels - first_channel, kWarpThreads), launch.runs * kWarpThreads) - 1);
    const int run_threads = 1 << run_shift;
    const int runs = run_threads / kWarpThreads;
    const int way = threadIdx.x >> run_shift;
    __syncthreads();
    if (threadIdx.x == 0) tile = launch.index.tiling.At(job, number);
    __syncthreads();
    if (!takes_list && launch.crowd < job.boxes &&
        walker.CountBoxes(job, launch.index, tile) > launch.crowd) {
      if (threadIdx.x == 0 && first_channel == 0) launch.index.List(number);
      continue;
    }

    C sums[kTileCells] = {};
    Carries<C, kTileCells> carries;
    constexpr PatchShape kShape = {kPatchSide, kPatchSide};
    const bool has_bad_box = walker.template ForEachBatch<kBatchPatches>(
        job, launch.index, tile, kShape, [&](int first, int count) {
          if (carries.IsDueAfter(count, kMaxSerialPatches))
            InMemory(sums, [&](C* copy) { carries.Take({copy, kTileCells}); });
          if (const int own = threadIdx.x / (2 * kPatchSide); own < count)
            WeighPatch(job, launch.index, tile, walker.At(first + own, kShape),
                       &shared.patches[own]);
          __syncthreads();
          const int channel = first_channel + (threadIdx.x & (run_threads - 1));
          if (channel / kWarpThreads * kWarpThreads >= job.channels) return;
          const int64_t offset = Pinned(min(channel, job.channels - 1) * job.pooled.channel_stride);
#pragma unroll 1
          for (int own = way; own < count; own += kBlockThreads >> run_shift)
            AddPatch<T>(job.pooled, shared.patches[own], offset, sums);
        });
    if (carries.has_any()) InMemory(sums, [&](C* copy) { carries.GiveBack({copy, kTileCells}); });
    WaitForKernelAhead();

    PHI_UNROLL
    for (int row = 0; row < kSumsSide; row += kStagedCells / kSumsSide) {
      PHI_UNROLL
      for (int cell = 0; cell < kStagedCells; ++cell)
        shared.stage[(way * kStagedCells + cell) * (run_threads + kStageGap) +
                     (threadIdx.x & (run_threads - 1))] = sums[row * kSumsSide + cell];
      __syncthreads();
      StoreRows<T>(job, tile, runs, first_channel, tile.cells[0].begin + row, shared.stage,
                   has_bad_box ? std::numeric_limits<C>::quiet_NaN() : 0);
      __syncthreads();
    }
  }
  if (blockIdx.x == 0) WaitForKernelAhead();
}

}  // namespace
}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

void SpreadRegions(const GPUContext& context, const RoiJob& job) {
  if (job.sampling.kind == RoiKind::kMax) return gpu::ScatterRegions(context, job);
  gpu::TileSumsLaunch launch = {{RoiTiling(job, gpu::kSumsSide, gpu::kSumsSide)}};
  const std::shared_ptr<void> memory = gpu::IndexBoxes(context, job, &launch.index);
  const int64_t tiles = launch.index.tiling.count();
  const auto all_runs = static_cast<int>(CeilDiv(job.channels, gpu::kWarpThreads));
  if (gpu::CheckedBlocks(tiles * all_runs) == 0) return;

  const Routing routing(context.route_probe());
  launch.is_sparse = gpu::IsSparse(job, routing);
  const int64_t resident = 2 * context.multiprocessor_count();
  const auto run = [&](int64_t most_blocks) {
    launch.channel_blocks = static_cast<int>(CeilDiv(all_runs, launch.runs));
    VisitFloating(job.dtype, [&]<typename T>(std::type_identity<T>) {
      gpu::LaunchEarly(context, gpu::SpreadRegionsKernel<T>,
                       std::min(tiles * launch.channel_blocks, most_blocks), job, launch);
    });
  };
  launch.runs = static_cast<int>(std::bit_ceil<uint32_t>(std::min(all_runs, gpu::kWarps)));
  while (launch.runs > 1 && !routing.act_large() &&
         tiles * CeilDiv(all_runs, launch.runs) < resident)
    launch.runs /= 2;
  if (launch.is_sparse) {
    gpu::ListAndClear(context, job, launch.index);
    return run(resident);
  }
  const int64_t share = int64_t{job.boxes} * CeilDiv(all_runs, launch.runs) / gpu::kCrowdShare;
  const int64_t crowd = routing.act_large() ? 2 : std::max<int64_t>(gpu::kCrowdBoxes, share);
  launch.crowd = static_cast<int>(launch.runs == 1 || crowd >= job.boxes ? job.boxes + 1 : crowd);
  run(std::numeric_limits<int>::max());
  if (launch.crowd > job.boxes) return;
  launch.runs = 1;
  launch.crowd = 0;
  run(resident);
}

}  // namespace phi::inline v1::funcs
