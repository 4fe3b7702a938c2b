// The region engine's gradient. A thread owns a tile of a map for one group of channels, and adds
// the boxes that touch it in order.
#include <algorithm>
#include <memory>
#include <vector>

#include "phi/kernels/cpu/dispatch.h"
#include "phi/kernels/cpu/roi_scatter.h"
#include "phi/kernels/cpu/roi_spread_plan.h"
#include "phi/kernels/cpu/roi_tile_boxes.h"
#include "phi/kernels/cpu/traffic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/roi_spread.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "phi/kernels/cpu/line_writer-inl.h"
#include "phi/kernels/cpu/roi_group-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

using funcs::Interval;

template <typename T>
class TileSums {
 public:
  using C = funcs::ComputeType<T>;

  TileSums(const CPUContext& context, const funcs::RoiJob& job, const TileBoxes<C>& finder,
           const SpreadPlan& plan)
      : job_(job), finder_(finder), table_(finder.table()), plan_(plan) {
    const int64_t size = (plan.tiling.most_cells() + int64_t{1}) * kGroupChannels;
    memory_ = context.Workspace(2 * size * sizeof(C) + plan.OutboxElements() * sizeof(T));
    sums_ = static_cast<C*>(memory_.get());
    earlier_ = sums_ + size;
    outbox_ = reinterpret_cast<std::byte*>(earlier_ + size);
    // Lanes past the last channel take part in the arithmetic.
    const int64_t used = std::min(job.bins(), kStagedBins) * int64_t{kGroupChannels};
    std::fill_n(given_, used, C{0});
    std::fill_n(spare_, used, T(0.0F));
  }

  void Write(const funcs::RoiTile& tile, int first_channel) {
    tile_ = tile;
    FindVisits();
    const int end = std::min(first_channel + plan_.channels_at_once, job_.channels);
    const funcs::Planes map = job_.levels[tile.level].planes;
    const Window whole(map, tile.image, first_channel, end - first_channel, tile.cells[0],
                       tile.cells[1]);
    const bool streams_cells =
        plan_.streams && whole.channel_stride == kWord && plan_.channels_at_once > kGroupChannels;
    const bool streams_lines = plan_.streams && whole.step == kWord && !streams_cells;
    if (visits_.empty() && streams_cells) return StreamCells(whole, nullptr);
    for (channel_ = first_channel; channel_ < end; channel_ += kGroupChannels) {
      channels_ = std::min(end - channel_, kGroupChannels);
      Window window(map, tile.image, channel_, channels_, tile.cells[0], tile.cells[1]);
      if (streams_lines) {
        StreamPlanes(window, visits_.empty() ? nullptr : Sum());
        continue;
      }
      if (streams_cells) {
        const funcs::Planes cells = {outbox_, 0, kWord, {0, whole.channels * kWord}};
        window =
            Window(cells, 0, channel_ - first_channel, channels_, {0, 1}, {0, tile.cell_count()});
      }
      MoveWords<kWord, true>(window, Sum());
    }
    if (streams_cells) StreamCells(whole, outbox_);
  }

 private:
  using Tag = hn::CappedTag<C, kGroupChannels>;
  static constexpr int64_t kEach = hn::MaxLanes(Tag());
  static constexpr int kVectors = kGroupChannels / kEach;
  static constexpr int64_t kWord = sizeof(T);
  static constexpr int kStageSize = kStagedBins * kGroupChannels;

  struct Visit {
    int box;
    Interval rows;
    Interval columns;
  };

  // The tile's gradient for the group in hand.
  T* Sum() {
    const int64_t count = int64_t{tile_.cell_count()} * kGroupChannels;
    std::fill_n(sums_, count + kGroupChannels, C{0});
    serial_bins_ = 0;
    has_earlier_ = false;
    for (size_t i = 0; i < visits_.size(); ++i) {
      if (i + 1 < visits_.size()) Prefetch(visits_[i + 1]);
      Add(visits_[i]);
    }
    for (int64_t at = 0; has_earlier_ && at < count; ++at) sums_[at] += earlier_[at];
    return Rounded(sums_, count, reinterpret_cast<T*>(earlier_));
  }

  // Summing in blocks keeps the error from growing with the number of bins.
  void EndBlock() {
    const int64_t count = int64_t{tile_.cell_count()} * kGroupChannels;
    if (!std::exchange(has_earlier_, true)) std::fill_n(earlier_, count, C{0});
    for (int64_t at = 0; at < count; ++at) earlier_[at] += std::exchange(sums_[at], C{0});
    serial_bins_ = 0;
  }

  // Both store past the cache, and a null source gives zeros. This one is for channels last.
  static void StreamCells(const Window& window, const std::byte* cells) {
    const int64_t cells_a_run = window.step == window.channels * kWord ? window.length : 1;
    const int64_t bytes = cells_a_run * window.channels * kWord;
    for (int64_t line = 0; line < window.lines; ++line) {
      for (int64_t cell = 0; cell < window.length; cell += cells_a_run) {
        CopyRun(window.first + line * window.line_stride + cell * window.step, cells, bytes, true);
        if (cells != nullptr) cells += bytes;
      }
    }
  }

  void StreamPlanes(const Window& window, T* group) {
    const funcs::Planes turned = {outbox_, 0, SpreadPlan::kTurnedPitch * kWord, {0, kWord}};
    for (int64_t line = 0; line < window.lines; ++line) {
      for (int64_t cell = 0; cell < window.length; cell += kStreamedCells) {
        const auto count = static_cast<int>(std::min(kStreamedCells, window.length - cell));
        if (group != nullptr)
          MoveWords<kWord, true>(Window(turned, 0, 0, window.channels, {0, 1}, {0, count}),
                                 group + (line * window.length + cell) * kGroupChannels);
        for (int c = 0; c < window.channels; ++c) {
          CopyRun(
              window.first + line * window.line_stride + cell * kWord + c * window.channel_stride,
              group != nullptr ? turned.At(0, c) : nullptr, count * kWord, true);
        }
      }
    }
  }

  void FindVisits() {
    visits_.clear();
    finder_.Find(tile_, &boxes_);
    for (const int index : boxes_) {
      const auto& box = table_[index];
      const Visit visit = {index, tile_.BinsReaching(job_, box.placed, 0),
                           tile_.BinsReaching(job_, box.placed, 1)};
      if (visit.rows.count() > 0 && visit.columns.count() > 0) visits_.push_back(visit);
    }
  }

  void Prefetch(const Visit& visit) const {
    const Interval columns = {0, job_.sampling.pooled[1]};
    if (job_.bins() > kStagedBins) return;
    Window(job_.pooled, visit.box, channel_, channels_, visit.rows, columns).Prefetch(sizeof(T));
    if (job_.arg_max.data != nullptr)
      Window(job_.arg_max, visit.box, channel_, channels_, visit.rows, columns)
          .Prefetch(sizeof(int32_t));
  }

  void Add(const Visit& visit) {
    const auto& box = table_[visit.box];
    ForEachStage(visit.rows, visit.columns, [&](Interval rows, Interval columns) HWY_ATTR {
      const Window window(job_.pooled, visit.box, channel_, channels_, rows, columns);
      if (serial_bins_ >= kSerialBins) EndBlock();
      serial_bins_ += window.cells();
      LoadGroup(window, given_, spare_);
      if (job_.scores.first != nullptr) {
        const auto score = static_cast<C>(box.placed.score);
        for (int64_t i = 0; i < window.cells() * kGroupChannels; ++i) given_[i] *= score;
      }
      if (job_.arg_max.data == nullptr) return AddWeighted(box, rows, columns);
      MoveWords<sizeof(int32_t), false>(
          Window(job_.arg_max, visit.box, channel_, channels_, rows, columns), places_);
      if (!AddAtPlaces(box, rows, columns)) ThrowBadBox(job_, funcs::kBadArgMax, visit.box);
    });
  }

  C* SumsAt(int row, int column) const {
    return sums_ + (int64_t{row - tile_.cells[0].begin} * tile_.cells[1].count() + column -
                    tile_.cells[1].begin) *
                       kGroupChannels;
  }

  HWY_NOINLINE void AddWeighted(const typename BoxTable<C>::Box box, Interval rows,
                                Interval columns) {
    const Interval own_rows = tile_.cells[0];
    const Interval own_columns = tile_.cells[1];
    for (int row = rows.begin; row < rows.end; ++row) {
      for (int y = box.bins[0][row].begin; y < box.bins[0][row].end; ++y) {
        const auto down = box.taps[0][y];
        if (down.weight == 0 || !own_rows.holds(down.cell)) continue;
        C* const line = SumsAt(down.cell, own_columns.begin);
        const C* given = given_ + int64_t{row - rows.begin} * columns.count() * kGroupChannels;
        for (int column = columns.begin; column < columns.end; ++column, given += kGroupChannels) {
          hn::Vec<Tag> shares[kVectors];
          for (int v = 0; v < kVectors; ++v)
            shares[v] = hn::Mul(hn::Set(Tag(), down.weight), hn::LoadU(Tag(), given + v * kEach));
          const Interval taps = box.bins[1][column];
          for (int x = taps.begin; x < taps.end; ++x) {
            const auto across = box.taps[1][x];
            if (across.weight == 0 || !own_columns.holds(across.cell)) continue;
            C* const sums = line + int64_t{across.cell - own_columns.begin} * kGroupChannels;
            for (int v = 0; v < kVectors; ++v) {
              const auto share = hn::Mul(hn::Set(Tag(), across.weight), shares[v]);
              hn::StoreU(hn::Add(hn::LoadU(Tag(), sums + v * kEach), share), Tag(),
                         sums + v * kEach);
            }
          }
        }
      }
    }
  }

  // Returns false at a place that lies outside its bin.
  HWY_NOINLINE bool AddAtPlaces(const typename BoxTable<C>::Box box, Interval rows,
                                Interval columns) {
    const funcs::Rectangle tile = tile_.rectangle();
    const funcs::Divisor width(job_.levels[tile_.level].size[1]);
    const int channels = channels_;
    int strays = 0;
    int count = 0;
    for (int row = rows.begin; row < rows.end; ++row) {
      for (int column = columns.begin; column < columns.end; ++column, count += kGroupChannels) {
        const auto bin = funcs::Rectangle::Of(box.bins[0][row], box.bins[1][column]);
        int32_t* const places = places_ + count;
#pragma GCC unroll 1
        for (int lane = 0; lane < kGroupChannels; ++lane) {
          const funcs::NamedCell cell(places[lane] | -static_cast<int>(lane >= channels), width);
          strays |= static_cast<int>(cell.StraysFrom(bin));
          // What is not this tile's goes to the cell after its last.
          places[lane] = static_cast<int>(cell.IsIn(tile) ? cell.NumberIn(tile, tile.width)
                                                          : tile.height * tile.width) *
                             kGroupChannels +
                         lane;
        }
      }
    }
    C* const sums = sums_;
#pragma GCC unroll 16
    for (int i = 0; i < count; ++i) sums[places_[i]] += given_[i];
    return strays == 0;
  }

  const funcs::RoiJob& job_;
  const TileBoxes<C>& finder_;
  const BoxTable<C>& table_;
  const SpreadPlan& plan_;
  std::shared_ptr<void> memory_;
  C* sums_;
  C* earlier_;
  std::byte* outbox_;
  funcs::RoiTile tile_;
  int channel_;
  int channels_;
  int64_t serial_bins_;
  bool has_earlier_;
  std::vector<int> boxes_;
  std::vector<Visit> visits_;
  alignas(kCacheLine) C given_[kStageSize];
  alignas(kCacheLine) int32_t places_[kStageSize];
  alignas(kCacheLine) T spare_[kStageSize];
};

template <typename T>
void SpreadItems(const CPUContext& context, const funcs::RoiJob& job,
                 const TileBoxes<funcs::ComputeType<T>>& finder, const SpreadPlan& plan,
                 int64_t begin, int64_t end) {
  const auto sums = std::make_unique<TileSums<T>>(context, job, finder, plan);
  for (int64_t item = begin; item < end; ++item)
    sums->Write(plan.tiling.At(job, item % plan.tiling.count()),
                static_cast<int>(item / plan.tiling.count() * plan.channels_at_once));
  hwy::FlushStream();
}

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {
namespace {

template <typename T>
void Spread(const CPUContext& context, const funcs::RoiJob& job) {
  const BoxTable<funcs::ComputeType<T>> table(context, job);
  const funcs::Routing routing(context.route_probe());
  const bool in_place = CanScatterInPlace(job) && routing.Wants("planes", true);
  routing.Record(in_place ? "planes" : "tiles", 4);
  if (in_place) return ScatterInPlace(context, job, table);
  const SpreadPlan plan = PlanSpread(job, routing);
  const int64_t items = plan.tiling.count() * funcs::CeilDiv(job.channels, plan.channels_at_once);
  if (items == 0) return;
  const TileBoxes finder(job, table, plan.tiling);
  const auto spread_items = PHI_FOR_ISA(context.isa(), SpreadItems<T>);
  const double cells =
      table.reads() + static_cast<double>(plan.tiling.count() * plan.tiling.most_cells());
  ParallelByTraffic(
      context, items, GroupTraffic(cells, funcs::CeilDiv(job.channels, kGroupChannels)),
      [&](int64_t begin, int64_t end) { spread_items(context, job, finder, plan, begin, end); });
}

}  // namespace
}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

void SpreadRegions(const CPUContext& context, const RoiJob& job) {
  VisitFloating(job.dtype,
                [&]<typename T>(std::type_identity<T>) { cpu::Spread<T>(context, job); });
}

}  // namespace phi::inline v1::funcs
#endif
