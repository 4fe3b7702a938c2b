#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/ranges.h"

// Which cells of a map a box's bins read, and with what weights, for both devices and both
// directions. A bin's weights are a product of one for the row and one for the column, so all of it
// is for one axis. It is in float64 whatever the features are.
namespace phi::inline v1::funcs {

enum class RoiKind : int {
  kAlign,    // The mean of bilinear samples.
  kMax,      // The largest cell.
  kAverage,  // The mean of the cells, from a channel that is the bin's own.
};

struct RoiSampling {
  RoiKind kind;
  int pooled[2];
  // For kAlign: samples along a bin's side, or 0 for about one a cell.
  int ratio = 0;
  int aligned = 0;
};

// Half-open, of cells or of bins.
struct alignas(8) Interval {
  PHI_INLINE int count() const { return end > begin ? end - begin : 0; }
  PHI_INLINE bool holds(int index) const {
    return static_cast<uint32_t>(index - begin) < static_cast<uint32_t>(count());
  }
  PHI_INLINE bool Meets(Interval other) const { return begin < other.end && other.begin < end; }
  PHI_INLINE Interval Within(Interval other) const {
    return {begin > other.begin ? begin : other.begin, end < other.end ? end : other.end};
  }

  int begin;
  int end;
};

// Rounded before any addition, so that both devices put a sample on the same side of an edge.
template <typename C>
PHI_INLINE C RoundedProduct(std::type_identity_t<C> a, C b) {
#ifdef __CUDA_ARCH__
  return sizeof(C) == sizeof(float) ? __fmul_rn(a, b) : static_cast<C>(__dmul_rn(a, b));
#else
  return a * b;
#endif
}

// NaN gives `low`.
PHI_INLINE double Clamp(double value, double low, double high) {
  return value > low ? (value < high ? value : high) : low;
}

PHI_INLINE int ClampToInt(double whole, int high) {
  return static_cast<int>(Clamp(whole, 0, high));
}

// A box along one axis, in cells. Only an aligned box can have a length below zero.
struct BoxSide {
  static PHI_INLINE BoxSide Of(const RoiSampling& sampling, double low, double high, double scale) {
    const auto at_least = [](double least, double start, double end) -> BoxSide {
      if (end - start < least && std::isfinite(end - start)) return {start, least, start + least};
      return {start, end - start, end};
    };
    if (sampling.kind == RoiKind::kAverage)
      return at_least(0.1, RoundedProduct(std::round(low), scale),
                      RoundedProduct(std::round(high) + 1, scale));
    low = RoundedProduct(low, scale);
    high = RoundedProduct(high, scale);
    if (sampling.kind == RoiKind::kMax) return at_least(1, std::round(low), std::round(high) + 1);
    return sampling.aligned != 0 ? at_least(-HUGE_VAL, low - 0.5, high - 0.5)
                                 : at_least(1, low, high);
  }

  double start;
  double length;
  // Kept, because a huge length loses it in rounding.
  double end;
};

struct Tap {
  int cell;
  double weight;
};

// The cells of one bin that lie in the map.
struct Bin {
  // Samples this far apart leave cells between them that are not read.
  PHI_INLINE bool is_sparse() const { return step > 2; }
  PHI_INLINE int taps() const { return is_sparse() ? 2 * samples : cells.count(); }
  PHI_INLINE double SampleAt(int index) const {
    return Clamp(first + RoundedProduct(index, step), 0, last_cell);
  }

  PHI_INLINE double WeightOf(int cell) const {
    if (!cells.holds(cell)) return 0;
    if (samples == 0) return share;
    Interval near = {0, samples};
    if (samples > 2 && step > 0) {
      near = {ClampToInt(std::floor((cell - 1 - first) / step), samples),
              ClampToInt(std::floor((cell + 1 - first) / step) + 2, samples)};
    }
    double sum = 0;
    for (int index = near.begin; index < near.end; ++index)
      sum += Clamp(1 - std::abs(SampleAt(index) - cell), 0, 1);
    return sum * share;
  }

  PHI_INLINE Tap TapAt(int index) const {
    if (!is_sparse()) return {cells.begin + index, WeightOf(cells.begin + index)};
    const double sample = SampleAt(index / 2);
    const auto below = static_cast<int>(sample);
    if (index % 2 == 0) return {below, (1 - (sample - below)) * share};
    return {below < last_cell ? below + 1 : below, (sample - below) * share};
  }

  Interval cells;
  // Evenly spaced and rising. With none, the cells count alike.
  int samples;
  int last_cell;
  double first;
  double step;
  // The weight of one sample, or of one cell.
  double share;
};

// A box's bins along an axis of `size` cells. No step here takes longer for a larger box than for
// one that just covers the map.
class BinRow {
 public:
  PHI_INLINE BinRow(const RoiSampling& sampling, int axis, BoxSide side, int size)
      : kind_(sampling.kind),
        pooled_(sampling.pooled[axis]),
        ratio_(sampling.ratio),
        size_(size),
        side_(side) {}

  PHI_INLINE Bin operator[](int bin) const {
    if (kind_ == RoiKind::kAlign) return Sampled(bin);
    const Interval cells = WholeCells(bin);
    return {cells, 0, size_ - 1, 0, 0, 1.0 / (cells.count() > 0 ? cells.count() : 1)};
  }

  PHI_INLINE Interval WholeCells(int bin) const {
    return {ClampToInt(std::floor(Edge(bin)), size_), ClampToInt(std::ceil(Edge(bin + 1)), size_)};
  }

  // For a side of whole cells: no bin shares a cell with one further away than this.
  PHI_INLINE int MostOverlapped() const {
    if (side_.length >= pooled_ - 1) return 1;
    return ClampToInt(std::ceil((pooled_ - 1) / side_.length), pooled_);
  }

  // Holds every cell that a bin reads, even with a weight of 0.
  PHI_INLINE Interval Footprint() const {
    const double rounding = 1e-12 * (std::abs(side_.start) + std::abs(side_.end) + 1);
    const double low = (side_.length < 0 ? side_.end : side_.start) - rounding;
    const double high = (side_.length < 0 ? side_.start : side_.end) + rounding;
    // A sample just before the map moves to its first cell, and reads the second too.
    return {ClampToInt(low, size_ > 0 ? size_ - 1 : 0),
            high < -1 ? 0 : ClampToInt(Clamp(high, 0, size_) + 2, size_)};
  }

  // Holds every bin that reads one of the cells.
  PHI_INLINE Interval Reaching(Interval cells) const {
    constexpr double kSlack = 1e-9;
    const double low = cells.begin - (kind_ == RoiKind::kAlign ? 1 : 0) - side_.start;
    const double high = cells.end - side_.start;
    const double scale = pooled_ / side_.length;
    if (!std::isfinite(scale)) return {0, low <= 0 && high >= 0 ? pooled_ : 0};
    // A side of whole cells that only abuts them has no bin there.
    const double inset = kind_ == RoiKind::kMax ? 0.25 / pooled_ : 0;
    const double from = ((scale < 0 ? high : low) + inset) * scale - kSlack;
    const double to = ((scale < 0 ? low : high) - inset) * scale + kSlack;
    return {ClampToInt(std::floor(from), pooled_), ClampToInt(std::floor(to) + 1, pooled_)};
  }

 private:
  // Multiplying first keeps the edges of a side of whole cells exact, and a power of two keeps that
  // product finite.
  PHI_INLINE double Edge(int bin) const {
    constexpr double kRoom = 0x1p16;
    return bin == pooled_ ? side_.end
                          : side_.start + bin * (side_.length / kRoom) / pooled_ * kRoom;
  }

  PHI_INLINE Bin Sampled(int bin) const {
    constexpr double kMostSamples = 0x1p52;
    const double length = side_.length / pooled_;
    const double grid = ratio_ > 0 ? ratio_ : Clamp(std::ceil(length), 0, kMostSamples);
    const double start = side_.start + RoundedProduct(bin, length);
    const auto at = [&](int64_t rank) {
      const auto index = static_cast<double>(rank);
      return start + ((length < 0 ? grid - 1 - index : index) + 0.5) * length / grid;
    };
    // Samples outside [-1, size] count as 0.
    int64_t begin = 0;
    auto end = static_cast<int64_t>(size_ > 0 ? grid : 0);
    if (!(start + (length < 0 ? length : 0) > -1 && start + (length < 0 ? 0 : length) < size_)) {
      begin = PartitionPoint(begin, end, [&](int64_t rank) { return at(rank) < -1; });
      end = PartitionPoint(begin, end, [&](int64_t rank) { return at(rank) <= size_; });
    }
    if (begin == end) return {};
    Bin sampled = {{},        static_cast<int>(end - begin), size_ - 1,
                   at(begin), std::abs(length) / grid,       1 / grid};
    sampled.cells = {static_cast<int>(sampled.SampleAt(0)),
                     ClampToInt(sampled.SampleAt(sampled.samples - 1) + 2, size_)};
    return sampled;
  }

  RoiKind kind_;
  int pooled_;
  int ratio_;
  int size_;
  BoxSide side_;
};

}  // namespace phi::inline v1::funcs
