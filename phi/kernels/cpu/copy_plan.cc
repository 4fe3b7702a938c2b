#include "phi/kernels/cpu/copy_plan.h"

#include <algorithm>
#include <cstdlib>

#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/index_walker.h"

namespace phi::inline v1::cpu {
namespace {

using funcs::CopyJob;
using funcs::kDst;
using funcs::kSrc;
namespace route = funcs::copy_route;

std::optional<Shuffle> ShuffleAlong(const CopyJob& job, int axis) {
  constexpr int64_t kMaxWindow = int64_t{Shuffle::kBytes} * Shuffle::kMaxVectors;
  const auto [size, stride] = job.loop.axes[axis];
  const OffsetRange inside = job.loop.Reach(kSrc, axis + 1);
  const int64_t step_window = inside.high - inside.low + job.run;
  if (stride[kDst] > Shuffle::kBytes || step_window > kMaxWindow) return std::nullopt;
  const int64_t steps =
      std::min({size, Shuffle::kBytes / stride[kDst],
                (kMaxWindow - step_window) / std::max<int64_t>(std::abs(stride[kSrc]), 1) + 1});

  funcs::StridedLoop<2> pattern = job.loop;
  for (int outer = 0; outer < axis; ++outer) pattern.axes[outer].size = 1;
  pattern.axes[axis].size = steps;
  const OffsetRange reach = pattern.Reach(kSrc);
  const int64_t vectors = funcs::CeilDiv(reach.high - reach.low + job.run, Shuffle::kBytes);
  if (pattern.count() <= vectors) return std::nullopt;

  // The window's spare bytes lie in the direction of travel, so only a line's end can overrun.
  const int64_t offset =
      stride[kSrc] < 0 ? reach.high + job.run - vectors * Shuffle::kBytes : reach.low;
  Shuffle shuffle = {
      axis, static_cast<int>(steps), static_cast<int>(offset), static_cast<int>(vectors), {}};
  shuffle.source.fill(Shuffle::kZero);
  funcs::LineWalker<2> line(pattern, pattern.rank, 0);
  do {
    for (int64_t i = 0; i < pattern.inner().size; ++i) {
      const int64_t to = line.offset(kDst) + i * pattern.inner().stride[kDst];
      const int64_t from = line.offset(kSrc) + i * pattern.inner().stride[kSrc] - offset;
      for (int64_t byte = 0; byte < job.run; ++byte)
        shuffle.source[to + byte] = static_cast<uint8_t>(from + byte);
    }
  } while (line.NextLine());
  return shuffle;
}

// Along the outermost axis that allows one, which gives the longest lines.
std::optional<Shuffle> PlanShuffle(const CopyJob& job) {
  for (int axis = 0; axis < job.loop.rank; ++axis) {
    if (auto shuffle = ShuffleAlong(job, axis)) return shuffle;
  }
  return std::nullopt;
}

// Whether a line repeats or reverses words in whole vectors. From memory, a shuffle reverses
// faster.
bool HasVectorLines(const CopyJob& job, bool is_streamed) {
  const auto& [size, stride] = job.loop.inner();
  const int64_t bytes = IsOfWords(job.run, stride) ? size * job.run : 0;
  return bytes >= kCacheLine && (stride[kSrc] == 0 || (stride[kSrc] == -job.run && !is_streamed));
}

}  // namespace

int AxisAboveShortLines(const CopyJob& job) {
  int64_t runs = 1;
  for (int axis = job.loop.rank - 1; axis >= 0 && job.run <= funcs::kMaxWordBytes; --axis) {
    if (runs * job.loop.axes[axis].size > kShortLine)
      return runs > 1 && job.loop.axes[axis].size > runs ? axis : -1;
    runs *= job.loop.axes[axis].size;
  }
  return -1;
}

CopyPlan PlanCopy(const CopyJob& job, const funcs::Routing& routing) {
  const int64_t bytes = job.bytes();
  const int64_t written = std::max(bytes, job.zeroed.size());
  // A short run still costs its cache line, unless its neighbours share it.
  const int64_t read = std::max(
      bytes, job.loop.count() * std::min(std::abs(job.loop.inner().stride[kSrc]), kCacheLine));
  const bool sequential = job.is_sequential();
  CopyPlan plan;
  plan.route = route::kWalk;
  plan.traffic = read + written;
  // A source that is repeated takes its room in the cache once.
  plan.stream =
      sequential && ShouldStream(written + std::min(read, job.Extent(kSrc).size()), routing);

  if (routing.Wants(route::kTile, bytes >= kMinTiledBytes)) {
    plan.tiles = funcs::AsTransposition(job);
    if (plan.tiles && routing.Wants(route::kTile, plan.tiles->is_worth_tiling())) {
      plan.route = route::kTile;
      return plan;
    }
  }

  const bool sparse = bytes * kSparseRatio <= job.zeroed.size();
  const bool long_runs = job.run >= kSelfPrefetchingBytes;
  if (routing.Wants(route::kEigen, job.has_holes() ? sparse && job.run >= kCacheLine : long_runs)) {
    plan.slice = funcs::AsEigenSlice(job, 1);
  }
  if (!plan.slice && sequential &&
      routing.Wants(route::kShuffle, written > kTinyBytes && !HasVectorLines(job, plan.stream)))
    plan.shuffle = PlanShuffle(job);
  // A line costs the other routes as much as twenty runs cost the walk.
  const int above = AxisAboveShortLines(job);
  if (above >= 0 && !plan.slice && !(plan.shuffle && plan.shuffle->axis <= above) &&
      routing.Wants(route::kWalk, true))
    return {route::kWalk, plan.traffic, false, {}, {}, {}};
  if (plan.slice) {
    plan.route = route::kEigen;
  } else if (plan.shuffle) {
    plan.route = route::kShuffle;
  } else if (sequential && routing.Wants(route::kWeave, plan.stream || (job.has_holes() &&
                                                                        written > kTinyBytes))) {
    plan.route = route::kWeave;
  }
  return plan;
}

}  // namespace phi::inline v1::cpu
