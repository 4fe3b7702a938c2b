#include "phi/kernels/gpu/roi_gather_plan.h"

#include <algorithm>
#include <bit>

#include "phi/kernels/funcs/word.h"
#include "phi/kernels/gpu/tuning.h"

namespace phi::inline v1::gpu {
namespace {

using funcs::CeilDiv;
using funcs::Divisor;
using funcs::Evenly;

// Whether every level's channels can be read in aligned packs.
bool HasPacks(const funcs::RoiJob& job) {
  const int width = SizeOf(job.dtype);
  return job.sampling.kind != funcs::RoiKind::kAverage &&
         std::all_of(job.levels, job.levels + job.level_count, [&](const funcs::RoiLevel& level) {
           const funcs::Planes& planes = level.planes;
           const int64_t bytes = reinterpret_cast<int64_t>(planes.data) | planes.item_stride |
                                 planes.stride[0] | planes.stride[1] |
                                 int64_t{job.channels} * width;
           return planes.channel_stride == width && bytes % funcs::kMaxWordBytes == 0;
         });
}

// Whether each box's results are contiguous.
bool IsFlat(const funcs::RoiJob& job, const funcs::Planes& planes, int64_t width) {
  return planes.data == nullptr ||
         (planes.stride[1] == width && planes.stride[0] == width * job.sampling.pooled[1] &&
          planes.channel_stride == width * job.bins());
}

}  // namespace

GatherPlan PlanGather(const funcs::RoiJob& job, int multiprocessors,
                      const funcs::Routing& routing) {
  const int64_t word = SizeOf(job.dtype);
  const int64_t pack_lanes = funcs::kMaxWordBytes / word;
  const int64_t cells_a_bin = PackingCellsABin(job.levels[0].planes.has_channels_last());
  const bool pays = !HasPacks(job) && job.channels >= 2 * pack_lanes &&
                    int64_t{job.boxes} * job.bins() * cells_a_bin >= job.cells();
  const bool packs = job.sampling.kind != funcs::RoiKind::kAverage && job.cells() > 0 &&
                     routing.Wants("packed", pays);
  routing.Record(packs ? "packed" : "direct", 4);
  const bool is_wide = packs ? job.channels >= pack_lanes : HasPacks(job);
  const bool is_max = job.sampling.kind == funcs::RoiKind::kMax;

  const int64_t lanes = is_wide ? pack_lanes : 1;
  const int64_t width = Evenly(job.sampling.pooled[1], kWarpThreads);
  const auto most_packs =
      std::bit_floor<uint32_t>(std::min(kBlockChannels / lanes, kBlockThreads / width));
  // A copy holds whole blocks of channels, and no more than the features. A last pack that is not
  // full is read with what the copy before it left there.
  const int64_t channels =
      lanes * (job.channels % lanes == 0 && !packs
                   ? Evenly(job.channels / lanes, most_packs)
                   : std::min(std::bit_floor<uint32_t>(job.channels / lanes), most_packs));
  const int64_t row_threads = width * channels / lanes;
  // A few boxes are cut finer, so that they fill the device.
  const bool is_sparse =
      !routing.act_large() && job.boxes * CeilDiv(job.channels, channels) < 2 * multiprocessors;
  const int64_t most_rows = std::min<int64_t>(kBlockBins / width, kWarpThreads);
  const int64_t height =
      Evenly(job.sampling.pooled[0],
             is_sparse ? std::min(most_rows, kBlockThreads / row_threads) : most_rows);
  const int64_t row_step =
      Evenly(height, std::max<int64_t>(PoolingThreads(is_max) / row_threads, 1));

  GatherPlan plan = {};
  plan.launch.tiles[0] = Divisor(CeilDiv(job.sampling.pooled[0], height));
  plan.launch.tiles[1] = Divisor(CeilDiv(job.sampling.pooled[1], width));
  plan.launch.box_count = Divisor(job.boxes);
  plan.launch.side[0] = Divisor(height);
  plan.launch.side[1] = Divisor(width);
  plan.launch.bins = Divisor(height * width);
  plan.launch.channels = Divisor(channels);
  plan.launch.packs = Divisor(channels / lanes);
  plan.launch.row_step = static_cast<int>(row_step);
  plan.is_wide = is_wide;
  // A warp finds the bins of each axis, and storing needs a thread for each bin or channel.
  plan.threads = static_cast<int>(funcs::RoundUp(
      std::max({row_step * row_threads, height * width, channels, int64_t{2} * kWarpThreads}),
      kWarpThreads));
  // Odd strides, and a pack's lanes apart, keep both orders of access out of each other's banks.
  const auto bins = static_cast<int>(height * width);
  const bool is_flat = bins == job.bins() && bins % 2 == 1 && IsFlat(job, job.pooled, word) &&
                       IsFlat(job, job.arg_max, sizeof(int));
  plan.launch.is_flat = is_flat;
  plan.launch.bin_pitch = is_flat ? 1 : static_cast<int>(channels | 1);
  plan.launch.pack_pitch = is_flat ? static_cast<int>(lanes * bins) : 1;
  plan.launch.lane_pitch = is_flat ? bins : static_cast<int>(channels / lanes);
  plan.launch.stage_size = static_cast<int>(bins * (channels | 1));
  plan.stage_bytes =
      static_cast<int>(plan.launch.stage_size * (std::max<int64_t>(word, 4) + (is_max ? 4 : 0)));
  if (packs) {
    const int64_t blocks =
        (routing.act_large() ? 0 : kPackedBytes) / (job.cells() * channels * word);
    plan.packed_channels =
        static_cast<int>(std::clamp<int64_t>(blocks, 1, job.channels / channels) * channels);
  }
  return plan;
}

}  // namespace phi::inline v1::gpu
