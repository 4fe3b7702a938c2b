// The gradient of a maximum. A block holds a tile of sums in shared memory. Its warps load and
// check bins side by side, and then add them one warp after another, in the boxes' order.
#include <algorithm>
#include <limits>

#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/gpu/addresses.h"
#include "phi/kernels/gpu/carries.cuh"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/roi_patches.cuh"
#include "phi/kernels/gpu/roi_sparse.h"

namespace phi::inline v1::gpu {
namespace {

constexpr int kWarps = kBlockThreads / kWarpThreads;
// A patch is two steps: its even rows of bins, and its odd ones. So bins that only overlap their
// neighbours can name the same cell in one step only if they are in one row.
constexpr int kSteps = 2 * kTurnPatches;

struct ScatterLaunch {
  BoxIndex index;
  funcs::Divisor map_width;
  funcs::Divisor tile_width;
  funcs::Divisor patch_width;
  int patch_height;
  // From one cell's sums to the next one's.
  int pitch;
  int channel_blocks;
  bool is_sparse;
  DataErrorFlag failure;
};

struct alignas(16) PlacedPatch {
  const std::byte* given;
  const std::byte* places;
  // The cells of its rows of bins. Those of its columns come `to_columns` later.
  const funcs::Interval* cells;
  uint16_t to_columns;
  // Threads further apart than this have bins that share no cell.
  uint16_t reach;
  uint16_t count[2];
};

// The sums follow this in shared memory.
template <typename C>
struct Tables {
  PatchWalker walker;
  PlacedPatch patches[kBlockThreads];
  C scores[kBlockThreads];
};

// Each warp has a barrier, at which the warp before it hands over.
__device__ void AwaitTurn(uint32_t turn) {
  __syncwarp();
  asm volatile("bar.sync %0, %1;" ::"r"(1 + turn % kWarps), "n"(2 * kWarpThreads) : "memory");
}
__device__ void PassTurn(uint32_t turn) {
  asm volatile("bar.arrive %0, %1;" ::"r"(1 + (turn + 1) % kWarps), "n"(2 * kWarpThreads)
               : "memory");
}

// A warp's threads take 32 channels of one bin if kByChannel, and otherwise the bins of one
// channel.
template <typename T, bool kByChannel>
class BlockScatterer {
 public:
  using C = funcs::ComputeType<T>;
  static constexpr int kChannels = kByChannel ? kWarpThreads : 1;

  __device__ BlockScatterer(const funcs::RoiJob& job, const ScatterLaunch& launch,
                            const funcs::RoiTile& tile, int first_channel)
      : job_(job),
        launch_(launch),
        tile_(tile),
        own_(tile.rectangle()),
        tables_(*SharedMemory<Tables<C>>()),
        sums_(SharedMemory<C>(sizeof(Tables<C>))),
        first_channel_(first_channel) {}

  __device__ void Run() {
    const int slots = launch_.index.tiling.most_cells() * pitch();
    for (int slot = threadIdx.x; slot < slots; slot += kBlockThreads) sums_[slot] = 0;
    Carries<C, kTileSumsBytes / sizeof(C) / kBlockThreads> carries;
    const PatchShape shape =
        kByChannel ? PatchShape{2, 1} : PatchShape{launch_.patch_height, patch_width()};
    const bool has_bad_box = tables_.walker.template ForEachBatch<kBlockThreads>(
        job_, launch_.index, tile_, shape, [&](int first, int count) {
          if (carries.IsDueAfter(count, kMaxSerialPatches))
            carries.Take(carries.ShareOf(sums_, slots));
          Place(threadIdx.x < count ? tables_.walker.At(first + threadIdx.x, shape) : Patch());
          __syncthreads();
          AddBatch(count);
        });
    if (carries.has_any()) carries.GiveBack(carries.ShareOf(sums_, slots));
    if (strays_ != 0) launch_.failure.Raise();
    const bool is_spoilt = __syncthreads_or(strays_) != 0 || has_bad_box;
    WaitForKernelAhead();
    Store(is_spoilt);
  }

 private:
  // What a thread adds in one step. A slot below 0 is none.
  struct Term {
    int slot;
    C value;
  };

  __device__ int pitch() const { return kByChannel ? launch_.pitch : 1; }
  __device__ int patch_width() const { return launch_.patch_width.value(); }

  // Neighbouring threads write neighbouring memory.
  __device__ void Store(bool is_spoilt) const {
    const funcs::Planes& map = job_.levels[0].planes;
    const int channels = min(kChannels, job_.channels - first_channel_);
    const int cells = tile_.cells[0].count() * launch_.tile_width.value();
    const bool lanes_take_channels = kByChannel && map.has_channels_last();
    const int lane = lanes_take_channels ? threadIdx.x % kChannels : 0;
    const int step = lanes_take_channels ? kChannels : 1;
#pragma unroll 1
    for (int cell = threadIdx.x / step; cell < cells; cell += kBlockThreads / step) {
      uint32_t column = cell;
      const uint32_t row = launch_.tile_width.Split(column);
      if (column >= own_.width) continue;
      std::byte* address =
          map.At(tile_.image, first_channel_ + lane, own_.top + row, own_.left + column);
      for (int channel = lane; channel < channels; channel += step, address += map.channel_stride) {
        const C sum =
            is_spoilt ? std::numeric_limits<C>::quiet_NaN() : sums_[cell * pitch() + channel];
        if (sum != 0 || !launch_.is_sparse) *InGlobalMemory<T>(address) = static_cast<T>(sum);
      }
    }
  }

  __device__ void Place(const Patch& patch) {
    const auto& [box, bins] = patch;
    PlacedPatch placed = {};
    if (bins[0].count() > 0) {
      const int* const pooled = job_.sampling.pooled;
      const funcs::PlacedBox& whole = launch_.index.boxes[box];
      placed = {job_.pooled.At(box, 0, bins[0].begin, bins[1].begin),
                job_.arg_max.At(box, 0, bins[0].begin, bins[1].begin),
                launch_.index.bin_cells + int64_t{box} * (pooled[0] + pooled[1]) + bins[0].begin,
                static_cast<uint16_t>(pooled[0] - bins[0].begin + bins[1].begin),
                0,
                {static_cast<uint16_t>(bins[0].count()), static_cast<uint16_t>(bins[1].count())}};
      const auto reach = [&](int axis) {
        return min(job_.BinsOf(whole, axis).MostOverlapped(), bins[axis].count() - 1);
      };
      if constexpr (!kByChannel) placed.reach = reach(0) / 2 * patch_width() + reach(1);
      tables_.scores[threadIdx.x] = static_cast<C>(whole.score);
    }
    tables_.patches[threadIdx.x] = placed;
  }

  __device__ void AddBatch(int count) {
    const int warp = threadIdx.x / kWarpThreads;
    const int lane = threadIdx.x % kWarpThreads;
    uint32_t column = kByChannel ? 0 : lane;
    const int pair = kByChannel ? 0 : launch_.patch_width.Split(column);
    const int channel = first_channel_ + lane % kChannels;
    // No patch has so many rows.
    const uint32_t row = Pinned(channel < job_.channels ? 2 * pair : kBlockThreads);
    const auto offset_in = [&](const funcs::Planes& planes) {
      return Pinned(channel * planes.channel_stride + row * planes.stride[0] +
                    column * planes.stride[1]);
    };
    const int64_t given_offset = offset_in(job_.pooled);
    const int64_t place_offset = offset_in(job_.arg_max);
#pragma unroll 1
    for (int first = warp * kTurnPatches; first < count; first += kWarps * kTurnPatches) {
      T given[kSteps] = {};
      int places[kSteps];
      funcs::Interval down[kSteps] = {};
      funcs::Interval across[kTurnPatches] = {};
      PHI_UNROLL
      for (int i = 0; i < kTurnPatches; ++i) {
        const PlacedPatch patch = tables_.patches[first + i];
        const int steps =
            Pinned(column < patch.count[1] ? static_cast<int>(patch.count[0] - row) : 0);
        const std::byte* place = patch.places + place_offset;
        const std::byte* value = patch.given + given_offset;
        const auto* rows = InGlobalMemory<funcs::Interval>(Pinned(patch.cells + row));
        if (steps > 0)
          across[i] = InGlobalMemory<funcs::Interval>(patch.cells)[patch.to_columns + column];
        PHI_UNROLL
        for (int step = 0; step < 2; ++step) {
          places[2 * i + step] = -1;
          if (step >= steps) continue;
          places[2 * i + step] = *InGlobalMemory<int>(place + step * job_.arg_max.stride[0]);
          given[2 * i + step] = *InGlobalMemory<T>(value + step * job_.pooled.stride[0]);
          down[2 * i + step] = rows[step];
        }
      }
      Term terms[kSteps];
      PHI_UNROLL
      for (int step = 0; step < kSteps; ++step) {
        terms[step] = {SlotOf(places[step], down[step], across[step / 2]),
                       static_cast<C>(given[step]) * tables_.scores[first + step / 2]};
      }
      if constexpr (kByChannel) {
        Accumulate(terms);
      } else {
        PHI_UNROLL
        for (int i = 0; i < kTurnPatches; ++i)
          Merge(terms + 2 * i, tables_.patches[first + i].reach, lane);
      }
      const bool has_next = Pinned(count - first) > kTurnPatches;
      const int turn = first / kTurnPatches;
      if (turn > 0) AwaitTurn(turn);
      constexpr int kAtOnce = kByChannel ? kSteps : 1;
      PHI_UNROLL
      for (int step = 0; step < kSteps; step += kAtOnce) Add<kAtOnce>(terms + step);
      if (has_next) PassTurn(turn);
    }
  }

  __device__ int SlotOf(int place, funcs::Interval down, funcs::Interval across) {
    const funcs::NamedCell cell(place, launch_.map_width);
    const bool is_in_bin = cell.IsIn(down, across);
    strays_ = Pinned(strays_ | (is_in_bin ? 0 : ~place));
    const int slot =
        cell.NumberIn(own_, launch_.tile_width.value()) * pitch() + threadIdx.x % kChannels;
    return Pinned((is_in_bin & cell.IsIn(own_)) != 0 ? slot : -1);
  }

  // In each of a patch's two steps, the last thread that names a cell takes the others' values.
  static __device__ void Merge(Term* terms, int reach, int lane) {
    const Term alone[2] = {terms[0], terms[1]};
    const auto merge = [&](int distance) {
      PHI_UNROLL
      for (int i = 0; i < 2; ++i) {
        const int before = __shfl_up_sync(~0U, alone[i].slot, distance);
        const int after = __shfl_down_sync(~0U, alone[i].slot, distance);
        const C value = __shfl_up_sync(~0U, alone[i].value, distance);
        if (before == alone[i].slot && lane >= distance) terms[i].value += value;
        if (after == alone[i].slot && lane + distance < kWarpThreads) terms[i].slot = -1;
      }
    };
    merge(1);
#pragma unroll 1
    for (int distance = 2; distance <= reach; ++distance) merge(distance);
  }

  // Each value becomes the total so far for its slot, so that no sum need wait for the one before.
  static __device__ void Accumulate(Term (&terms)[kSteps]) {
    PHI_UNROLL
    for (int step = 1; step < kSteps; ++step) {
      C earlier = 0;
      PHI_UNROLL
      for (int i = 0; i < step; ++i)
        earlier = terms[i].slot == terms[step].slot ? terms[i].value : earlier;
      terms[step].value += earlier;
    }
  }

  template <int kCount>
  __device__ void Add(Term* terms) {
    PHI_UNROLL
    for (int i = 0; i < kCount; ++i) {
      if (auto& [slot, value] = terms[i]; slot >= 0) value += sums_[slot];
    }
    PHI_UNROLL
    for (int i = 0; i < kCount; ++i) {
      if (const auto [slot, value] = terms[i]; slot >= 0) sums_[slot] = value;
    }
    __syncwarp();
  }

  const funcs::RoiJob& job_;
  const ScatterLaunch& launch_;
  const funcs::RoiTile& tile_;
  funcs::Rectangle own_;
  Tables<C>& tables_;
  C* sums_;
  int first_channel_;
  // Not 0 once an arg_max has strayed from its bin.
  int strays_ = 0;
};

template <typename T, bool kByChannel>
__global__ void __launch_bounds__(kBlockThreads, kResidentThreads / kBlockThreads)
    ScatterRegionsKernel(const __grid_constant__ funcs::RoiJob job,
                         const __grid_constant__ ScatterLaunch launch) {
  using Scatterer = BlockScatterer<T, kByChannel>;
  const bool takes_list = kByChannel && launch.is_sparse;
  if (!takes_list) WaitForKernelAhead();
  const auto tiles =
      static_cast<uint32_t>(takes_list ? *launch.index.listed : launch.index.tiling.count());
  for (uint32_t item = blockIdx.x; item < tiles * launch.channel_blocks; item += gridDim.x) {
    const funcs::RoiTile tile = launch.index.tiling.At(
        job, takes_list ? launch.index.listed[1 + item % tiles] : item % tiles);
    Scatterer(job, launch, tile, item / tiles * Scatterer::kChannels).Run();
    if (!takes_list) return;
    __syncthreads();
  }
  if (blockIdx.x == 0) WaitForKernelAhead();
}

}  // namespace

void ScatterRegions(const GPUContext& context, const funcs::RoiJob& job) {
  const funcs::Routing routing(context.route_probe());
  const bool is_sparse = IsSparse(job, routing);
  const bool suits_channels = job.channels >= kFewestLaneChannels &&
                              (job.arg_max.has_channels_last() || job.bins() < kFewestLaneBins);
  const bool by_channel = is_sparse || routing.Wants("by_channel", suits_channels);
  routing.Record(by_channel ? "by_channel" : "by_bin", 4);
  const int channels = by_channel ? kWarpThreads : 1;
  // Lanes that read down the cells, to store them, keep out of each other's banks.
  const int pitch = job.levels[0].planes.has_channels_last() ? channels : channels | 1;
  const int64_t sum_bytes = std::max(SizeOf(job.dtype), 4);
  const int64_t channel_blocks = funcs::CeilDiv(job.channels, channels);
  // Small maps get small tiles, so that the device has enough blocks.
  const int64_t fair_cells = job.cells() * channel_blocks /
                             (int64_t{ScatterBlocks(by_channel)} * context.multiprocessor_count());
  const funcs::RoiTiling tiling = funcs::RoiTiling::InBands(
      job, routing.act_large() ? funcs::kProbeTileCells
                               : std::min(kTileSumsBytes / (pitch * sum_bytes),
                                          std::max(fair_cells, kFewestTileCells)));
  const int64_t patch_width = funcs::Evenly(job.sampling.pooled[1], kWarpThreads);
  ScatterLaunch launch = {{tiling},
                          funcs::Divisor(std::max(job.levels[0].size[1], 1)),
                          funcs::Divisor(tiling.side(1)),
                          funcs::Divisor(patch_width),
                          static_cast<int>(kWarpThreads / patch_width * 2),
                          pitch,
                          static_cast<int>(channel_blocks),
                          is_sparse,
                          context.ErrorFlag(job.errors[funcs::kBadArgMax])};
  const std::shared_ptr<void> memory = IndexBoxes(context, job, &launch.index);
  int64_t blocks = CheckedBlocks(tiling.count() * channel_blocks);
  if (blocks == 0) return;
  if (is_sparse) {
    ListAndClear(context, job, launch.index);
    blocks = std::min<int64_t>(blocks,
                               kResidentThreads / kBlockThreads * context.multiprocessor_count());
  }
  funcs::VisitFloating(job.dtype, [&]<typename T>(std::type_identity<T>) {
    const auto bytes =
        sizeof(Tables<funcs::ComputeType<T>>) + tiling.most_cells() * pitch * sum_bytes;
    Erase(by_channel ? ScatterRegionsKernel<T, true> : ScatterRegionsKernel<T, false>)(
        context, {.blocks = blocks, .shared_bytes = static_cast<int>(bytes), .start = Grid::kEarly},
        &job, &launch);
  });
}

}  // namespace phi::inline v1::gpu
