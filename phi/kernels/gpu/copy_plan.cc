#include "phi/kernels/gpu/copy_plan.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <span>

#include "phi/kernels/gpu/tuning.h"

namespace phi::inline v1::gpu {
namespace {

using funcs::CeilDiv;
using funcs::CopyJob;
using funcs::kDst;
using funcs::kSrc;
namespace route = funcs::copy_route;

constexpr int64_t kWarp = kWarpThreads;

// One way to lay a weave's threads over the destination. Lengths count words.
struct WeaveLayout {
  int axis = 0;
  int64_t slab = 0;
  int64_t alignment = 0;
  int64_t steps_per_period = 0;
  int64_t stints = 0;
  int64_t turns = 0;
  int64_t threads = 0;
  // Roughly the instructions issued.
  double cost = std::numeric_limits<double>::infinity();
};

WeaveLayout LayOut(const CopyJob& job, int axis, int64_t slab, int64_t alignment_bytes) {
  const auto word = static_cast<int>(job.run);
  const int lanes = WeaveLanes(word);
  const int64_t wanted_turns = WeaveTurns(word, job.has_holes()) * WeaveBatches(word);
  const auto [size, stride] = job.loop.axes[axis];
  const int64_t extent = job.Extent(kDst).size() / word;
  const int64_t slabs = CeilDiv(extent, slab);

  WeaveLayout layout = {axis, slab, alignment_bytes / word};
  // Bytes are read as words if a period keeps the source's alignment too. Both are powers of two.
  const int64_t least_steps = std::max(alignment_bytes / std::gcd(alignment_bytes, stride[kDst]),
                                       word == 1 ? 4 / std::gcd(4, stride[kSrc]) : 1);
  const int64_t least_period = least_steps * (stride[kDst] / word);
  if (least_period > 2 * slab + layout.alignment || least_period * wanted_turns > kMaxLaunchSteps)
    return {};
  layout.steps_per_period =
      least_steps * std::clamp<int64_t>(slab / (least_period * wanted_turns), 1,
                                        CeilDiv(int64_t{kBlockThreads} * lanes, least_period));
  const int64_t period = layout.steps_per_period * (stride[kDst] / word);
  if (std::abs(stride[kSrc]) > std::numeric_limits<int32_t>::max() / layout.steps_per_period)
    return {};
  layout.stints = CeilDiv(CeilDiv(slab, period), wanted_turns);
  layout.turns = CeilDiv(CeilDiv(slab, period), layout.stints);
  const int64_t columns = period / lanes;
  layout.threads = slabs * layout.stints * columns;
  if (layout.threads > std::numeric_limits<int32_t>::max() - kBlockThreads) return {};

  const int64_t locate = 60 + 10 * axis + int64_t{10} * lanes * (job.loop.rank - axis);
  const int64_t move = wanted_turns * (4 * lanes + 4);
  const int64_t edges = slabs * funcs::RoundUp(layout.alignment, kWarp) * locate;
  // Narrow periods split a warp's accesses, and unaligned ones split sectors and lines.
  const double scatter =
      1 + 8.0 / static_cast<double>(columns) + 4.0 / static_cast<double>(alignment_bytes);
  layout.cost = static_cast<double>(layout.threads * (locate + move) + edges) * scatter;
  if (period * word > kNearPeriodBytes) layout.cost *= 1.4;
  return layout;
}

WeaveLayout BestLayout(const CopyJob& job) {
  const auto word = static_cast<int>(job.run);
  const int64_t pack_bytes = int64_t{word} * WeaveLanes(word);
  WeaveLayout best;
  int64_t outer_pitch = 0;
  for (int axis = 0; axis < job.loop.rank; ++axis) {
    const int64_t needed = job.loop.Reach(kDst, axis).high + word;
    const int64_t slab = axis == 0 ? needed : outer_pitch;
    for (const int64_t alignment : {int64_t{128}, int64_t{32}, pack_bytes}) {
      const WeaveLayout layout =
          slab >= needed ? LayOut(job, axis, slab / word, alignment) : WeaveLayout();
      if (layout.cost < best.cost) best = layout;
    }
    outer_pitch = std::gcd(outer_pitch, job.loop.axes[axis].stride[kDst]);
  }
  return best;
}

std::optional<Weave> PlanWeave(const CopyJob& job) {
  const WeaveLayout layout = BestLayout(job);
  if (layout.threads == 0) return std::nullopt;
  const auto word = static_cast<int>(job.run);
  const auto [size, stride] = job.loop.axes[layout.axis];
  const funcs::ByteSpan copied = job.Extent(kDst);
  const int64_t period = layout.steps_per_period * stride[kDst] / word;

  Weave weave;
  weave.destination = job.loop.base[kDst];
  weave.source = job.loop.base[kSrc];
  weave.readable = job.Extent(kSrc);
  weave.blank = job.blank;
  weave.word = word;
  weave.has_holes = job.has_holes();
  weave.rank = job.loop.rank;
  weave.period_axis = layout.axis;
  weave.extent = static_cast<int32_t>(copied.size() / word);
  weave.slab = static_cast<int32_t>(layout.slab);
  weave.axis_extent = static_cast<int32_t>(std::min(size * stride[kDst] / word, layout.slab));
  weave.period = static_cast<int32_t>(period);
  weave.alignment = static_cast<int32_t>(layout.alignment);
  weave.stint = static_cast<int32_t>(layout.turns * period);
  weave.source_period = static_cast<int32_t>(layout.steps_per_period * stride[kSrc]);
  weave.stint_travel = (layout.turns - 1) * weave.source_period;
  weave.columns = funcs::Divisor(period / WeaveLanes(word));
  weave.stints = funcs::Divisor(layout.stints);
  weave.threads = static_cast<uint32_t>(layout.threads);
  weave.lead_bytes = copied.begin - job.written().begin;
  weave.tail_bytes = job.written().end - copied.end;
  weave.lead_blocks = static_cast<uint32_t>(CeilDiv(weave.lead_bytes, kClearBytesPerBlock));
  weave.tail_blocks = static_cast<uint32_t>(CeilDiv(weave.tail_bytes, kClearBytesPerBlock));
  for (int axis = 0; axis < job.loop.rank; ++axis) {
    const auto& along = job.loop.axes[axis];
    weave.axes[axis] = {funcs::Divisor(along.stride[kDst] / word),
                        static_cast<uint32_t>(along.size), along.stride[kSrc]};
  }
  return weave;
}

// In the destination's order, a source that outgrows the cache would be fetched for each repeat.
std::optional<CopyJob> WithRepeatsTogether(const CopyJob& in_words) {
  const funcs::StridedLoop<2>& loop = in_words.loop;
  if (in_words.run != funcs::kMaxWordBytes || loop.rank < 3 || loop.axes[0].stride[kSrc] != 0 ||
      loop.inner().size * in_words.run < kRepeatedRowBytes ||
      in_words.Extent(kSrc).size() < kRepeatedSourceBytes)
    return std::nullopt;
  CopyJob job = in_words;
  const auto outer = std::span(loop.axes).first(loop.rank - 1);
  const auto repeats = [](const auto& axis) { return axis.stride[kSrc] == 0; };
  std::ranges::copy_if(
      outer, std::ranges::remove_copy_if(outer, job.loop.axes.begin(), repeats).out, repeats);
  return job;
}

CopyPlan PlanLaunch(const CopyJob& job, const funcs::Routing& routing, bool may_weave) {
  if (const auto tiles = funcs::AsTransposition(job);
      tiles && routing.Wants(route::kTile, tiles->is_worth_tiling())) {
    return {.route = route::kTile, .tiles = tiles};
  }
  const bool suits_eigen =
      job.has_holes() ? job.bytes() * kSparseRatio <= job.zeroed.size() &&
                            job.zeroed.size() > kSmallCopyWords * job.run
                      : job.run == funcs::kMaxWordBytes || job.loop.count() <= kSmallCopyWords;
  if (routing.Wants(route::kEigen, suits_eigen)) {
    if (auto slice = PlanEigen(job)) return {.route = route::kEigen, .slice = slice};
  }
  if (may_weave) {
    if (auto weave = PlanWeave(job)) return {.route = route::kWeave, .weave = weave};
  }
  return {.route = route::kWalk};
}

}  // namespace

std::optional<funcs::EigenSlice> PlanEigen(const CopyJob& in_words) {
  auto slice = funcs::AsEigenSlice(in_words, static_cast<int>(in_words.run));
  // Eigen's divisor needs its operands below 2^31 - 1.
  if (slice && slice->parent_count() >= std::numeric_limits<int32_t>::max()) return std::nullopt;
  return slice;
}

void PlanCopy(const CopyJob& job, const funcs::Routing& routing,
              const std::function<void(const CopyJob&, const CopyPlan&)>& run) {
  const CopyJob whole = job.InWords(job.WidestWord());
  const bool may_weave = whole.is_sequential() && routing.Wants(route::kWeave, true);
  const int64_t steps = may_weave ? whole.Extent(kDst).size() / whole.run : whole.loop.count();
  if (steps <= LaunchSteps(routing) && routing.Wants(route::kWalk, true)) {
    if (const auto reordered = WithRepeatsTogether(whole))
      return run(*reordered, {.route = route::kWalk});
  }
  if (steps <= LaunchSteps(routing)) return run(whole, PlanLaunch(whole, routing, may_weave));

  // Halves of the outermost axis, each with the zeros on its side.
  const int64_t size = whole.loop.axes[0].size;
  CopyJob low = whole;
  CopyJob high = whole;
  low.loop.Narrow(0, 0, size / 2);
  high.loop.Narrow(0, size / 2, size);
  if (whole.has_holes()) low.zeroed.end = high.zeroed.begin = high.loop.base[kDst];
  for (CopyJob* half : {&low, &high}) {
    half->loop.MergeAxes();
    if (half->loop.rank == 0) half->loop.axes[half->loop.rank++] = {1, {half->run, half->run}};
    PlanCopy(*half, routing, run);
  }
}

}  // namespace phi::inline v1::gpu
