#include "phi/kernels/cpu/roi_boxes.h"

#include <numeric>

#include "phi/kernels/cpu/traffic.h"

namespace phi::inline v1::cpu {

void ThrowBadBox(const funcs::RoiJob& job, funcs::RoiFault fault, int box) {
  const DataError& error = job.errors[fault];
  PADDLE_THROW(EnforceNotMet(error.code, Format("%s; see box %d", error.without_op(), box)));
}

template <typename C>
BoxTable<C>::BoxTable(const CPUContext& context, const funcs::RoiJob& job) : images_(job.images) {
  Place(job);
  by_map_ = Buckets(job.boxes, int64_t{job.level_count} * images_, [&](int box) {
    return int64_t{boxes_[box].placed.level} * images_ + boxes_[box].placed.image;
  });
  if (job.channels > 0) FindTaps(context, job);
}

template <typename C>
void BoxTable<C>::Place(const funcs::RoiJob& job) {
  boxes_.reserve(job.boxes);
  const bool has_counts = job.boxes_num.first != nullptr;
  bool counts_fit = true;
  for (int image = 0; counts_fit && image < (has_counts ? job.images : 1); ++image) {
    const int64_t count = has_counts ? job.boxes_num[image] : job.boxes;
    counts_fit = count >= 0 && count <= job.boxes - std::ssize(boxes_);
    for (int64_t i = 0; counts_fit && i < count; ++i) {
      const auto box = static_cast<int>(boxes_.size());
      const funcs::PlacedBox placed = job.Place(box, image);
      if (placed.is_bad()) ThrowBadBox(job, placed.fault(), box);
      boxes_.push_back(
          {{}, {}, {job.BinsOf(placed, 0).Footprint(), job.BinsOf(placed, 1).Footprint()}, placed});
    }
  }
  const DataError& error = job.errors[funcs::kBadCounts];
  PADDLE_ENFORCE(counts_fit && std::ssize(boxes_) == job.boxes,
                 EnforceNotMet(error.code, Format("%s, %d", error.without_op(), job.boxes)));
}

template <typename C>
void BoxTable<C>::FindTaps(const CPUContext& context, const funcs::RoiJob& job) {
  const int* const pooled = job.sampling.pooled;
  const int64_t bins_each = pooled[0] + pooled[1];
  const bool has_taps = job.sampling.kind != funcs::RoiKind::kMax;
  const auto for_each_side = [&](const auto& visit) {
    ParallelByTraffic(context, job.boxes, job.boxes * bins_each * kBinCost,
                      [&](int64_t begin, int64_t end) {
                        for (int64_t box = begin; box < end; ++box) {
                          for (const int axis : {0, 1})
                            visit(box, axis, job.BinsOf(boxes_[box].placed, axis));
                        }
                      });
  };

  bins_ = context.Workspace(job.boxes * bins_each * sizeof(funcs::Interval));
  std::vector<int64_t> starts(2 * boxes_.size() + 1);
  for_each_side([&](int64_t box, int axis, const funcs::BinRow& row) {
    auto* bins =
        static_cast<funcs::Interval*>(bins_.get()) + box * bins_each + int64_t{axis} * pooled[0];
    boxes_[box].bins[axis] = bins;
    int taps = 0;
    for (int bin = 0; bin < pooled[axis]; ++bin) {
      bins[bin] = has_taps ? funcs::Interval{taps, taps + row[bin].taps()} : row.WholeCells(bin);
      taps += bins[bin].count();
    }
    starts[2 * box + axis + 1] = taps;
  });
  for (size_t box = 0; box < boxes_.size(); ++box)
    reads_ += static_cast<double>(starts[2 * box + 1] * starts[2 * box + 2]);
  if (!has_taps) return;

  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  taps_ = context.Workspace(starts.back() * sizeof(Tap));
  for_each_side([&](int64_t box, int axis, const funcs::BinRow& row) {
    Tap* next = static_cast<Tap*>(taps_.get()) + starts[2 * box + axis];
    boxes_[box].taps[axis] = next;
    for (int index = 0; index < pooled[axis]; ++index) {
      const funcs::Bin bin = row[index];
      for (int tap = 0; tap < bin.taps(); ++tap) {
        const auto [cell, weight] = bin.TapAt(tap);
        *next++ = {cell, static_cast<C>(weight)};
      }
    }
  });
}

template class BoxTable<float>;
template class BoxTable<double>;

}  // namespace phi::inline v1::cpu
