#include <bit>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/gather_job.h"
#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::gpu {
namespace {

constexpr int kWarps = kMaxBlockThreads / kWarpThreads;

// A bad one becomes picks.length.
__device__ uint32_t KeyOf(const funcs::Picks& picks, int64_t index, const DataErrorFlag& failure) {
  if (picks.Allows(index)) return static_cast<uint32_t>(index);
  failure.Raise();
  return static_cast<uint32_t>(picks.length);
}

// A counting sort in one launch. Each block reads every index, and places those in its band of
// values. Each of its warps has a stretch of the indices, and a count of its own for each value.
__global__ void __launch_bounds__(kMaxBlockThreads)
    CountingSortKernel(funcs::Picks picks, DataErrorFlag failure, int32_t* order,
                       int32_t* boundaries) {
  using Scan = cub::BlockScan<int, kMaxBlockThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan;
  __shared__ int counts[kWarps][kBandValues];
  __shared__ int below_band;
  const int lane = threadIdx.x % kWarpThreads;
  const int warp = threadIdx.x / kWarpThreads;
  const int band = blockIdx.x * kBandValues;
  const auto count = static_cast<int>(picks.count);
  const int stretch = (count + kMaxBlockThreads - 1) / kMaxBlockThreads * kWarpThreads;
  const int end = min(count, (warp + 1) * stretch);
  // Calls visit(place, value less the band's first) in the whole warp.
  const auto for_each_index = [&](const auto& visit) {
    for (int first = warp * stretch; first < end; first += kCountedInFlight * kWarpThreads) {
      int64_t indices[kCountedInFlight];
      PHI_UNROLL
      for (int i = 0; i < kCountedInFlight; ++i)
        indices[i] = picks.indices[min(first + i * kWarpThreads + lane, end - 1)];
      PHI_UNROLL
      for (int i = 0; i < kCountedInFlight && first + i * kWarpThreads < end; ++i) {
        const int place = first + i * kWarpThreads + lane;
        visit(place, place < end ? static_cast<int>(KeyOf(picks, indices[i], failure)) - band
                                 : kBandValues);
      }
    }
  };

  for (int value = lane; value < kBandValues; value += kWarpThreads) counts[warp][value] = 0;
  if (threadIdx.x == 0) below_band = 0;
  __syncthreads();
  int below = 0;
  for_each_index([&](int /*place*/, int value) {
    below += value < 0 ? 1 : 0;
    if (value >= 0 && value < kBandValues) atomicAdd(&counts[warp][value], 1);
  });
  below = __reduce_add_sync(~0U, below);
  if (lane == 0) atomicAdd(&below_band, below);
  __syncthreads();

  // Counts become places. A thread takes some of the warps for one value.
  constexpr int kShare = kWarps * kBandValues / kMaxBlockThreads;
  const int own_value = threadIdx.x / (kWarps / kShare);
  const int first_warp = threadIdx.x % (kWarps / kShare) * kShare;
  int starts[kShare];
  PHI_UNROLL
  for (int i = 0; i < kShare; ++i) starts[i] = counts[first_warp + i][own_value];
  Scan(scan).ExclusiveSum(starts, starts);
  PHI_UNROLL
  for (int i = 0; i < kShare; ++i) counts[first_warp + i][own_value] = below_band + starts[i];
  if (first_warp == 0 && band + own_value <= picks.length)
    boundaries[band + own_value] = below_band + starts[0];
  __syncthreads();

  for_each_index([&](int place, int value) {
    const bool is_in_band = value >= 0 && value < kBandValues;
    const uint32_t takers = __ballot_sync(~0U, is_in_band);
    if (!is_in_band) return;
    const uint32_t peers = __match_any_sync(takers, value);
    const int rank = __popc(peers & ((1U << lane) - 1));
    const int start = rank == 0 ? atomicAdd(&counts[warp][value], __popc(peers)) : 0;
    order[__shfl_sync(takers, start, __ffs(peers) - 1) + rank] = place;
  });
}

__global__ void __launch_bounds__(kBlockThreads)
    ListKeysKernel(funcs::Picks picks, DataErrorFlag failure, uint32_t* keys, int32_t* places) {
  const auto place = static_cast<int32_t>(blockIdx.x * kBlockThreads + threadIdx.x);
  if (place >= picks.count) return;
  keys[place] = KeyOf(picks, picks.indices[place], failure);
  places[place] = place;
}

__global__ void __launch_bounds__(kBlockThreads)
    FindRunsKernel(const uint32_t* keys, int count, uint32_t length, int32_t* boundaries) {
  const uint32_t value = blockIdx.x * kBlockThreads + threadIdx.x;
  if (value <= length)
    boundaries[value] = funcs::PartitionPoint(0, count, [&](int i) { return keys[i] < value; });
}

void RadixSort(const GPUContext& context, const funcs::Picks& picks, int32_t* order,
               int32_t* boundaries) {
  const DeviceGuard guard(context.GetPlace().GetDeviceId());
  const auto count = static_cast<int>(picks.count);
  const auto length = static_cast<uint32_t>(picks.length);
  size_t spare_bytes = 0;
  const auto sort = [&](void* spare, const uint32_t* keys, uint32_t* sorted,
                        const int32_t* places) {
    PADDLE_ENFORCE_GPU_SUCCESS(
        cub::DeviceRadixSort::SortPairs(spare, spare_bytes, keys, sorted, places, order, count, 0,
                                        std::bit_width(length), context.stream()));
  };
  sort(nullptr, nullptr, nullptr, nullptr);
  const int64_t room = funcs::RoundUp(count, kWarpThreads);
  const std::shared_ptr<void> memory = context.Workspace(3 * room * sizeof(uint32_t) + spare_bytes);
  auto* const keys = static_cast<uint32_t*>(memory.get());
  uint32_t* const sorted = keys + room;
  auto* const places = reinterpret_cast<int32_t*>(sorted + room);
  Launch(context, ListKeysKernel, funcs::CeilDiv(count, kBlockThreads), picks,
         context.ErrorFlag(*picks.error), keys, places);
  sort(places + room, keys, sorted, places);
  Launch(context, FindRunsKernel, funcs::CeilDiv(picks.length + 1, kBlockThreads), sorted, count,
         length, boundaries);
}

}  // namespace
}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

void SortPicks(const GPUContext& context, const Picks& picks, int32_t* order, int32_t* boundaries) {
  const Routing routing(context.route_probe());
  const int64_t bands = CeilDiv(picks.length + 1, gpu::kBandValues);
  const int64_t waves = CeilDiv(bands, context.multiprocessor_count());
  const bool counts =
      routing.Wants("counting", waves * std::max(picks.count, gpu::kBandCostInIndices) <=
                                    gpu::kMostCountedIndices);
  routing.Record(counts ? "counting" : "radix", 1);
  if (!counts) return gpu::RadixSort(context, picks, order, boundaries);
  const DataErrorFlag failure = context.ErrorFlag(*picks.error);
  gpu::Erase(gpu::CountingSortKernel)(context, {bands, gpu::kMaxBlockThreads}, &picks, &failure,
                                      &order, &boundaries);
}

}  // namespace phi::inline v1::funcs
