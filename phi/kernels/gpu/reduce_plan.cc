#include "phi/kernels/gpu/reduce_plan.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace phi::inline v1::gpu {
namespace {

using funcs::CeilDiv;
using funcs::Divisor;
using funcs::RoundUp;

int Log2(int64_t power_of_two) { return std::countr_zero(static_cast<uint64_t>(power_of_two)); }

int64_t FewestSplitTerms(const ReduceTraits& traits) {
  return kTermsAPartial * traits.total_bytes /
         std::max(traits.types.width(traits.types.outputs), 1);
}

class Planner {
 public:
  Planner(const funcs::ReduceShape& shape, const ReduceTraits& traits, int multiprocessors,
          const funcs::Routing& routing)
      : shape_(shape),
        traits_(traits),
        lanes_(traits.lanes),
        resident_threads_(int64_t{multiprocessors} * kResidentThreads),
        is_light_(traits.types.count == 1),
        acts_large_(routing.act_large()) {}

  ReducePlan Rows(int max_cluster) const {
    const int64_t packs = CeilDiv(shape_.length, lanes_);
    const int inputs = traits_.types.count - traits_.types.outputs;
    const int64_t row_bytes = packs * inputs * funcs::kMaxWordBytes;
    const int spare_bytes = (kMaxBlockThreads + 2 * kLinePacks) * inputs * funcs::kMaxWordBytes;
    const bool stashes = traits_.spreads && shape_.lines == 1 && max_cluster > 0 &&
                         row_bytes <= max_cluster * (kMostSharedBytes - spare_bytes) &&
                         !acts_large_;
    int cluster = 1;
    while (stashes && cluster < max_cluster && row_bytes > cluster * kStashBytes) cluster *= 2;
    const bool is_small = shape_.outputs() * shape_.terms() <= kOneKernelSteps;
    if (is_light_ && !is_small && shape_.lines == 1 && shape_.outputs() <= kMostClusteredRows &&
        row_bytes <= max_cluster * kClusteredBytes && !acts_large_)
      cluster = max_cluster;

    int64_t across = 1;
    int64_t down = 1;
    const auto turns = [&] {
      return CeilDiv(packs, across * cluster) * CeilDiv(shape_.lines, down);
    };
    const auto is_idle = [&] { return shape_.outputs() * across * down < resident_threads_; };
    while (across < kWarpThreads &&
           packs >= 2 * across * (is_idle() ? 1 : (across < kLinePacks ? 2 : kReduceBatch)))
      across *= 2;
    const int most_turns = stashes     ? StashTurns(packs) / inputs
                           : is_light_ ? kLightTurns
                                       : kBriefTurns;
    const bool is_whole = stashes || cluster > 1;
    const int most_threads = is_whole || (is_small && is_light_) ? kMaxBlockThreads : kBlockThreads;
    while (across * down < most_threads && turns() > (is_idle() ? 2 : most_turns))
      (packs >= 2 * across * most_turns || 2 * down > shape_.lines ? across : down) *= 2;

    const int64_t group = across * down;
    const int64_t splits = is_whole ? cluster : Splits(shape_.outputs() * group, turns(), turns());
    const int64_t lines_each = RoundUp(CeilDiv(shape_.lines, splits), down);
    const int64_t line_splits = CeilDiv(shape_.lines, lines_each);
    const int64_t length_each = RoundUp(
        CeilDiv(shape_.length, std::max<int64_t>(splits / line_splits, 1)), kLinePacks * lanes_);
    const int64_t length_splits = is_whole ? cluster : CeilDiv(shape_.length, length_each);
    const int64_t groups = shape_.outputs() * line_splits * length_splits;
    const auto threads =
        static_cast<int>(cluster > 1 ? group : std::max<int64_t>(group, kBlockThreads));
    const int alignment = traits_.types.outputs > 0 ? std::min<int64_t>(across, kLinePacks) : 1;
    const int64_t slots = CeilDiv(std::min(packs, length_each / lanes_) + 1, across) * threads;
    return {route::kRows,
            {CeilDiv(groups * group, threads), threads,
             stashes ? static_cast<int>(slots * inputs * funcs::kMaxWordBytes) : 0, cluster},
            static_cast<int>(line_splits * length_splits / cluster),
            {.rows = {static_cast<int>(shape_.lines), static_cast<int>(shape_.length),
                      Divisor(shape_.kept), Log2(across), Log2(group), static_cast<int>(groups),
                      static_cast<int>(length_each), static_cast<int>(lines_each),
                      Divisor(length_splits), Divisor(line_splits), cluster, alignment, stashes}}};
  }

  ReducePlan Columns() const {
    const int64_t columns = shape_.kept;
    const int64_t slab = shape_.lines * columns;
    // Stores should fill whole sectors, which hold two packs.
    int alignment = lanes_ * (traits_.types.outputs > 0 && columns > kBlockThreads ? 2 : 1);
    int64_t period = std::lcm(columns, int64_t{alignment});
    // Several strips cannot add up each other's copies of a column, so each copy is a split.
    const bool is_aligned = period <= kBlockThreads * lanes_ || period == columns ||
                            shape_.lines >= 2 * period / columns * MinTermsForSplit();
    if (!is_aligned) {
      period = columns;
      alignment = 1;
    }
    const int64_t packs = CeilDiv(period, lanes_);
    const int64_t periods = CeilDiv(slab, period);
    const bool is_idle = shape_.outer * packs < resident_threads_;
    const int64_t deepest = std::max<int64_t>(periods / (is_idle ? 2 : kFewestTurns), 1);
    int64_t across = packs;
    if (packs > kBlockThreads || (period == columns && packs % kWarpThreads == 0)) {
      // Packs of bytes are half as long as the others.
      const int64_t line = kWarpThreads * (traits_.types.widest() == 1 ? 2 : 1);
      const int64_t widest = std::max<int64_t>(line, kBlockThreads / deepest);
      across =
          std::min(RoundUp(funcs::Evenly(packs, widest), kWarpThreads), int64_t{kBlockThreads});
    }
    const int64_t down = std::min(kBlockThreads / across, deepest);
    const int64_t strips = CeilDiv(packs, across);
    const int64_t copies = strips > 1 ? period / columns : 1;
    const int64_t all_turns = CeilDiv(periods, down);
    const int64_t turns =
        CeilDiv(all_turns, Splits(shape_.outer * strips * across * down, all_turns,
                                  shape_.lines / copies / MinTermsForSplit()));
    const int64_t splits = CeilDiv(all_turns, turns);
    return {
        route::kColumns,
        {shape_.outer * splits * strips, static_cast<int>(RoundUp(across * down, kWarpThreads)),
         static_cast<int>(across * down * lanes_ * traits_.total_bytes)},
        static_cast<int>(splits * copies * shape_.folded),
        {.columns = {static_cast<int>(slab), Divisor(columns), static_cast<int>(period), alignment,
                     Divisor(across), static_cast<int>(down), static_cast<int>(turns),
                     Divisor(strips), Divisor(splits), Divisor(shape_.folded)}}};
  }

  ReducePlan Slabs() const {
    const int64_t slab = shape_.terms() * shape_.kept;
    const int64_t slab_bytes =
        slab * traits_.term_bytes + (traits_.spreads ? shape_.kept * traits_.total_bytes : 0);
    const int64_t blocks_wanted = 2 * resident_threads_ / kBlockThreads;
    int64_t each = std::min(
        {kSlabsBytes / slab_bytes, SlabsTurns(traits_.spreads) * kBlockThreads * lanes_ / slab,
         std::max(shape_.outer / blocks_wanted, kBlockThreads * lanes_ / slab)});
    // Blocks then meet at the edge of a pack, and their threads have equal numbers of outputs.
    const int64_t round = shape_.kept == 1 && each >= kBlockThreads ? kBlockThreads : lanes_;
    each = each >= round ? each / round * round : std::max<int64_t>(each, 1);
    int64_t group = 1;
    while (group < kWarpThreads && 2 * group * each * shape_.kept <= kBlockThreads &&
           2 * group <= shape_.terms()) {
      group *= 2;
    }
    // Rows a multiple of four apart would crowd into few of shared memory's banks.
    if (shape_.kept == 1) group = std::max(group, std::gcd(slab, int64_t{kWarpThreads}) / 4);
    const int64_t offset = RoundUp((each * slab + 2 * lanes_) * traits_.term_bytes, 16);
    const int64_t totals = traits_.spreads ? each * shape_.kept * traits_.total_bytes : 0;
    return {route::kSlabs,
            {CeilDiv(shape_.outer, each), kBlockThreads, static_cast<int>(offset + totals)},
            1,
            {.slabs = {static_cast<int>(shape_.terms()), Divisor(shape_.kept), Divisor(slab),
                       static_cast<int>(each), Log2(group), static_cast<int>(offset)}}};
  }

 private:
  int64_t MinTermsForSplit() const { return acts_large_ ? 1 : FewestSplitTerms(traits_); }

  // How many parts to make of the `turns` that each of `threads` would take.
  int64_t Splits(int64_t threads, int64_t turns, int64_t most) const {
    const bool is_brief = !is_light_ && !shape_.is_columns();
    // Either all blocks run at once, or there are so many waves that the last one matters little.
    const int64_t wanted =
        threads <= resident_threads_ && shape_.is_columns() && is_light_
            ? std::min(resident_threads_ / threads, turns / (acts_large_ ? 1 : kFewestTurns))
            : std::min(CeilDiv((is_brief ? kBriefWaves : kWaves) * resident_threads_, threads),
                       turns / (acts_large_ ? 1
                                : is_brief  ? kBriefTurns
                                            : kLightTurns));
    return std::max<int64_t>(
        std::min(std::max<int64_t>(wanted, 1) *
                     CeilDiv(turns, std::max<int64_t>(wanted, 1) * kMaxSerialTurns),
                 most),
        1);
  }

  const funcs::ReduceShape& shape_;
  const ReduceTraits& traits_;
  int lanes_;
  int64_t resident_threads_;
  bool is_light_;
  bool acts_large_;
};

}  // namespace

funcs::LineLimits LimitsOfLines(int64_t steps, const ReduceTraits& traits,
                                const funcs::Routing& routing) {
  if (routing.act_large()) return {steps > 0 ? 4 : 0, 2, 2};
  const int64_t shortest = int64_t{kMinLinePacks} * traits.lanes;
  return {steps >= kFoldFromSteps ? shortest : 0, FewestSplitTerms(traits), shortest};
}

ReducePlan PlanReduce(const funcs::ReduceShape& shape, const ReduceTraits& traits,
                      int multiprocessors, int max_cluster, const funcs::Routing& routing) {
  const Planner planner(shape, traits, multiprocessors, routing);
  const int64_t slab = shape.terms() * shape.kept;
  const bool fits = (shape.lines == 1 || shape.length == 1) && shape.folded == 1 &&
                    slab * traits.term_bytes + shape.kept * traits.total_bytes <= kSlabsBytes;
  // Rows of whole packs need no shared memory to be read well. Large totals take long to
  // combine across a block of the columns route.
  const bool is_short = shape.is_columns()
                            ? slab <= kMaxColumnsSlab * (traits.total_bytes > 8 ? 4 : 1)
                            : slab < kMaxSlabPacks * traits.lanes &&
                                  (slab % traits.lanes != 0 ||
                                   slab < (traits.spreads ? kLinePacks : 2) * traits.lanes);
  if (fits && routing.Wants(route::kSlabs, is_short)) return planner.Slabs();
  return shape.is_columns() ? planner.Columns() : planner.Rows(max_cluster);
}

}  // namespace phi::inline v1::gpu
