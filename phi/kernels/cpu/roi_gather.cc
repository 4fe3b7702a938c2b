// The region engine's forward direction.
#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>

#include "phi/kernels/cpu/dispatch.h"
#include "phi/kernels/cpu/roi_boxes.h"
#include "phi/kernels/cpu/roi_packing.h"
#include "phi/kernels/cpu/traffic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/roi_gather.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "phi/kernels/cpu/roi_group-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

using funcs::Interval;

// Pools kLanes neighbouring channels of one image, for one box.
template <typename T, int kLanes>
class Pooler {
 public:
  using C = funcs::ComputeType<T>;
  using Box = typename BoxTable<C>::Box;

  Pooler(const Box& box, const funcs::RoiLevel& level, int64_t channel)
      : box_(box), first_(level.planes.At(box.placed.image, channel)), level_(level) {}

  HWY_INLINE void Weigh(int row, int column, C* out) const {
    const std::byte* const plane =
        first_ + row * level_.bin_stride[0] + column * level_.bin_stride[1];
    const Interval down = box_.bins[0][row];
    const Interval across = box_.bins[1][column];
    std::max(down.count(), across.count()) <= kSerialTaps ? Sum(plane, down, across, out)
                                                          : SumHalves(plane, down, across, out);
  }

  // Pairwise, so that the error does not grow with the bin.
  HWY_NOINLINE void SumHalves(const std::byte* plane, Interval down, Interval across,
                              C* out) const {
    Interval& longer = down.count() > across.count() ? down : across;
    if (longer.count() <= kSerialTaps) return Sum(plane, down, across, out);
    const int end = std::exchange(longer.end, longer.begin + longer.count() / 2);
    SumHalves(plane, down, across, out);
    longer = {longer.end, end};
    alignas(kCacheLine) C second[kLanes];
    SumHalves(plane, down, across, second);
    for (int lane = 0; lane < kLanes; ++lane) out[lane] += second[lane];
  }

  HWY_INLINE void Sum(const std::byte* plane, Interval down, Interval across, C* out) const {
    Vector sums[kVectors];
    for (Vector& sum : sums) sum = hn::Zero(Tag());
    for (int y = down.begin; y < down.end; ++y) {
      const std::byte* const line = plane + box_.taps[0][y].cell * level_.planes.stride[0];
      Vector parts[kVectors];
      for (Vector& part : parts) part = hn::Zero(Tag());
      for (int x = across.begin; x < across.end; ++x) {
        const auto [cell, weight] = box_.taps[1][x];
        for (int v = 0; v < kVectors; ++v)
          parts[v] = hn::Add(parts[v], hn::Mul(hn::Set(Tag(), weight), Load(line, cell, v)));
      }
      for (int v = 0; v < kVectors; ++v)
        sums[v] = hn::Add(sums[v], hn::Mul(hn::Set(Tag(), box_.taps[0][y].weight), parts[v]));
    }
    for (int v = 0; v < kVectors; ++v) hn::Store(sums[v], Tag(), out + v * kEach);
  }

  HWY_INLINE void Maximize(int row, int column, C* out, int32_t* arg_max) const {
    const Interval down = box_.bins[0][row];
    const Interval across = box_.bins[1][column];
    if (down.count() == 0 || across.count() == 0) {
      std::fill_n(out, kLanes, C{0});
      std::fill_n(arg_max, kLanes, -1);
      return;
    }
    const hn::RebindToSigned<Tag> index_tag;
    for (int v = 0; v < kVectors; ++v) {
      Vector best = hn::Set(Tag(), -std::numeric_limits<C>::infinity());
      auto place = hn::Set(index_tag, down.begin * level_.size[1] + across.begin);
      // It is NaN if a cell is, which keeps that test out of the chain of comparisons.
      Vector sum = hn::Zero(Tag());
      const auto scan = [&](const auto& beats) HWY_ATTR {
        for (int y = down.begin; y < down.end; ++y) {
          const std::byte* const line = first_ + y * level_.planes.stride[0];
          for (int x = across.begin; x < across.end; ++x) {
            const Vector value = Load(line, x, v);
            const auto wins = beats(value);
            place = hn::IfThenElse(hn::RebindMask(index_tag, wins),
                                   hn::Set(index_tag, y * level_.size[1] + x), place);
            best = hn::IfThenElse(wins, value, best);
            sum = hn::Add(sum, value);
          }
        }
      };
      scan([&](Vector value) HWY_ATTR { return hn::Gt(value, best); });
      if (!hn::AllTrue(Tag(), hn::Eq(sum, sum)))
        scan([&](Vector value)
                 HWY_ATTR { return hn::AndNot(hn::Eq(value, value), hn::Eq(best, best)); });
      hn::Store(best, Tag(), out + v * kEach);
      hn::TFromD<decltype(index_tag)> places[kEach];
      hn::StoreU(place, index_tag, places);
      std::copy_n(places, kEach, arg_max + v * kEach);
    }
  }

 private:
  using Tag = hn::CappedTag<C, kLanes>;
  using Vector = hn::Vec<Tag>;
  static constexpr int64_t kEach = hn::MaxLanes(Tag());
  static constexpr int kVectors = kLanes / kEach;

  HWY_INLINE Vector Load(const std::byte* line, int cell, int vector) const {
    const std::byte* const lanes = line + cell * level_.planes.stride[1];
    // With channels last, a later group reads this.
    if (kLanes > 1 && vector == 0) __builtin_prefetch(lanes + 2 * kCacheLine, 0, 2);
    return LoadWidened(Tag(), reinterpret_cast<const T*>(lanes) + vector * kEach);
  }

  const Box box_;
  const std::byte* first_;
  const funcs::RoiLevel level_;
};

template <typename T>
struct Stage {
  using C = funcs::ComputeType<T>;
  static constexpr int kSize = kStagedBins * kGroupChannels;

  // Fills `kLanes` lanes from `lane` on.
  template <int kLanes>
  HWY_NOINLINE void Pool(const Pooler<T, kLanes> pooler, bool is_max, Interval rows,
                         Interval columns, int lane) {
    for (int row = rows.begin, at = lane; row < rows.end; ++row) {
      for (int column = columns.begin; column < columns.end; ++column, at += kGroupChannels) {
        is_max ? pooler.Maximize(row, column, values + at, arg_max + at)
               : pooler.Weigh(row, column, values + at);
      }
    }
  }

  // Each lane adds up its own channel, whatever the width of a vector.
  double Dot(const Window& window, int lane) {
    LoadGroup(window, given + lane, spare);
    C sums[kGroupChannels] = {};
    for (int64_t at = 0; at < window.cells() * kGroupChannels; at += kGroupChannels) {
      for (int i = 0; i < kGroupChannels; ++i) sums[i] += values[at + i] * given[at + i];
    }
    return std::accumulate(sums + lane, sums + lane + window.channels, 0.0);
  }

  alignas(kCacheLine) C values[kSize + kGroupChannels];
  alignas(kCacheLine) C given[kSize + kGroupChannels];
  alignas(kCacheLine) int32_t arg_max[kSize];
  alignas(kCacheLine) T spare[kSize];
};

template <typename T>
void GatherItems(const GatherPass& pass, const BoxTable<funcs::ComputeType<T>>& table,
                 int64_t begin, int64_t end) {
  using C = funcs::ComputeType<T>;
  const funcs::RoiJob& job = *pass.job;
  const bool is_max = job.sampling.kind == funcs::RoiKind::kMax;
  const std::unique_ptr<Stage<T>> stage(new Stage<T>);
  if (!pass.is_wide || pass.dots != nullptr) {
    // Lanes past the last channel take part in the arithmetic.
    const int64_t used = (std::min(job.bins(), kStagedBins) + 1) * int64_t{kGroupChannels};
    std::fill_n(stage->values, used, C{0});
    std::fill_n(stage->given, used, C{0});
    std::fill_n(stage->spare, used - kGroupChannels, T(0.0F));
  }
  for (int64_t item = begin; item < end; ++item) {
    const auto [rank, group] = pass.Split(item);
    const int index = table.order()[rank];
    const auto& box = table[index];
    const funcs::RoiLevel level = pass.LevelOf(box.placed.level, group);
    const int channel = group * kGroupChannels;
    const int channels = std::min(job.channels - channel, kGroupChannels);
    // A last group that is not full starts early, and its first lanes are dropped.
    const int lane = pass.is_wide ? kGroupChannels - channels : 0;
    double dot = 0;
    ForEachStage(
        {0, job.sampling.pooled[0]}, {0, job.sampling.pooled[1]},
        [&](Interval rows, Interval columns) HWY_ATTR {
          const Window window(job.pooled, index, channel, channels, rows, columns);
          const Window places(job.arg_max.data != nullptr ? job.arg_max : job.pooled, index,
                              channel, channels, rows, columns);
          const bool has_places = job.arg_max.data != nullptr && pass.dots == nullptr;
          window.Prefetch(sizeof(T));
          if (has_places) places.Prefetch(sizeof(int32_t));
          if (pass.is_wide) {
            stage->Pool(Pooler<T, kGroupChannels>(box, level, 0), is_max, rows, columns, 0);
          } else {
            for (int c = 0; c < channels; ++c)
              stage->Pool(Pooler<T, 1>(box, level, c), is_max, rows, columns, c);
          }
          if (pass.dots != nullptr) {
            dot += stage->Dot(window, lane);
            return;
          }
          if (job.scores.first != nullptr) {
            const auto score = static_cast<C>(box.placed.score);
            for (int64_t i = 0; i < window.cells() * kGroupChannels; ++i) stage->values[i] *= score;
          }
          MoveWords<sizeof(T), true>(
              window, Rounded(stage->values, window.cells() * kGroupChannels, stage->spare) + lane);
          if (has_places) MoveWords<sizeof(int32_t), true>(places, stage->arg_max + lane);
        });
    if (pass.dots != nullptr)
      static_cast<C*>(pass.dots)[int64_t{index} * GroupsOf(job) + group] = static_cast<C>(dot);
  }
}

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {
namespace {

template <typename T>
void Gather(const CPUContext& context, const funcs::RoiJob& job, DenseTensor* dots) {
  using C = funcs::ComputeType<T>;
  const BoxTable<C> table(context, job);
  const int groups = GroupsOf(job);
  if (dots != nullptr) *dots = context.Empty(kDataTypeOf<C>, {job.boxes, groups});
  if (job.boxes == 0 || groups == 0) return;

  const auto gather_items = PHI_FOR_ISA(context.isa(), GatherItems<T>);
  const auto run = [&](GatherPass pass) {
    pass.dots = dots != nullptr ? dots->data() : nullptr;
    const double reads = table.reads() + static_cast<double>(job.boxes) * job.bins();
    ParallelByTraffic(context, int64_t{job.boxes} * pass.groups.count(),
                      GroupTraffic(reads, pass.groups.count()),
                      [&](int64_t begin, int64_t end) { gather_items(pass, table, begin, end); });
  };
  const funcs::Routing routing(context.route_probe());
  const bool can_be_wide = job.channels >= kGroupChannels;
  const bool is_wide = can_be_wide && std::all_of(job.levels, job.levels + job.level_count,
                                                  [](const funcs::RoiLevel& level) {
                                                    return level.planes.channel_stride == sizeof(T);
                                                  });
  if (!can_be_wide || job.sampling.kind == funcs::RoiKind::kAverage ||
      !routing.Wants("packed", !is_wide)) {
    routing.Record("direct", 4);
    return run({&job, {0, groups}, is_wide});
  }
  routing.Record("packed", 4);
  PackedMaps packed(context, job);
  for (int box = 0; box < job.boxes; ++box) packed.Need(table[box].placed, table[box].footprint);
  for (int group = 0; group < groups; group += packed.groups_at_once())
    run(packed.Fill({group, std::min(group + packed.groups_at_once(), groups)}));
}

}  // namespace
}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

void GatherRegions(const CPUContext& context, const RoiJob& job, DenseTensor* dots) {
  VisitFloating(job.dtype,
                [&]<typename T>(std::type_identity<T>) { cpu::Gather<T>(context, job, dots); });
}

}  // namespace phi::inline v1::funcs
#endif
