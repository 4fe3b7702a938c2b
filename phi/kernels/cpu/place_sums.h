#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>

#include "phi/kernels/cpu/copy_loops.h"
#include "phi/kernels/cpu/segment.h"
#include "phi/kernels/cpu/segment_pieces.h"
#include "phi/kernels/cpu/traffic.h"

// Sums over ranges of a list, each of whose places stands for a row that lies anywhere.
namespace phi::inline v1::cpu {

// Some columns of some places of one range.
struct Places {
  int64_t outer;
  int64_t range;
  int64_t begin;
  int64_t end;
  int64_t column;
  int64_t columns;
};

// How many places ahead rows of this size are prefetched.
inline int64_t PlacesAhead(int64_t row_bytes) {
  return std::clamp<int64_t>(kPrefetchBytes / row_bytes, 1, kSummedAhead);
}

// Fills contiguous [outer, ranges, width] results. leaf(places, sums) gives the sums of 1 to
// kLeafRows places, and sees each column of each place once.
template <typename T, typename Leaf>
class PlaceSums {
 public:
  PlaceSums(const CPUContext& context, const funcs::SegmentJob& job, const Leaf& leaf, T* results)
      : context_(context),
        job_(job),
        leaf_(leaf),
        results_(results),
        routing_(context.route_probe()),
        row_bytes_(job.width * sizeof(T)),
        pieces_(job, sizeof(T) + kPickCostBytes / job.width, sizeof(C), routing_),
        partials_(context.Workspace(job.outer * pieces_.partials * job.width * sizeof(C))),
        copies_(CopyLoopsFor(context.isa())),
        stream_(row_bytes_ >= kCacheLine &&
                ShouldStream(job.outer * pieces_.work * row_bytes_, routing_)) {}

  void Run() const {
    const int64_t count = std::ssize(pieces_.all);
    ParallelByTraffic(context_, job_.outer * count,
                      job_.outer * pieces_.work * (row_bytes_ + kPickCostBytes),
                      [&](int64_t begin, int64_t end) {
                        for (int64_t item = begin; item < end; ++item)
                          SumPiece(item / count, pieces_.all[item % count]);
                        if (stream_) copies_.fence();
                      });
    const auto add_partials = [&](const Places& places, C* sums) {
      std::copy_n(PartialAt(places.outer, places.begin) + places.column, places.columns, sums);
      for (int64_t partial = places.begin + 1; partial < places.end; ++partial)
        AddTo(sums, PartialAt(places.outer, partial) + places.column, places.columns);
    };
    for (int64_t outer = 0; outer < job_.outer; ++outer) {
      for (const auto& [range, first, partials] : pieces_.long_ranges)
        Store(add_partials, outer, range, first, first + partials);
    }
    if (stream_) copies_.fence();
  }

 private:
  using C = funcs::ComputeType<T>;
  static constexpr int64_t kStrip = kBlockBytes / sizeof(C);

  static void AddTo(C* sums, const C* others, int64_t count) {
    for (int64_t i = 0; i < count; ++i) sums[i] = math::Add(sums[i], others[i]);
  }

  // Long lists are halved, so that the error does not grow with their length.
  template <typename Adder>
  static void Sum(const Adder& add, Places places, C* sums) {
    if (places.end - places.begin <= kLeafRows) return add(places, sums);
    alignas(kCacheLine) C others[kStrip];
    Places rest = places;
    rest.begin = places.end = std::midpoint(places.begin, places.end);
    Sum(add, places, sums);
    Sum(add, rest, others);
    AddTo(sums, others, places.columns);
  }

  C* PartialAt(int64_t outer, int64_t partial) const {
    return static_cast<C*>(partials_.get()) + (outer * pieces_.partials + partial) * job_.width;
  }
  std::byte* ResultOf(int64_t outer, int64_t range) const {
    return reinterpret_cast<std::byte*>(results_) +
           (outer * job_.ranges.count + range) * row_bytes_;
  }

  void SumPiece(int64_t outer, const RangePieces::Piece& piece) const {
    for (int64_t column = 0; piece.partial >= 0 && column < job_.width; column += kStrip) {
      Sum(leaf_,
          {outer, piece.first_range, piece.begin, piece.end, column,
           std::min(kStrip, job_.width - column)},
          PartialAt(outer, piece.partial) + column);
    }
    const int64_t end = piece.partial < 0 ? piece.first_range + piece.ranges : 0;
    for (int64_t range = piece.first_range; range < end; ++range) {
      const int64_t first = range;
      funcs::Ranges::Range places = {};
      for (; range < end; ++range) {
        places = job_.ranges[range];
        if (places.begin < places.end) break;
      }
      if (range > first)
        copies_.copy_run(ResultOf(outer, first), nullptr, (range - first) * row_bytes_, stream_);
      if (range < end) Store(leaf_, outer, range, places.begin, places.end);
    }
  }

  template <typename Adder>
  void Store(const Adder& add, int64_t outer, int64_t range, int64_t begin, int64_t end) const {
    alignas(kCacheLine) C sums[kStrip];
    alignas(kCacheLine) std::byte rounded[kStrip * sizeof(T)];
    for (int64_t column = 0; column < job_.width; column += kStrip) {
      const int64_t columns = std::min(kStrip, job_.width - column);
      std::byte* const result = ResultOf(outer, range) + column * sizeof(T);
      C* const own = std::is_same_v<T, C> && !stream_ ? reinterpret_cast<C*>(result) : sums;
      Sum(add, {outer, range, begin, end, column, columns}, own);
      if constexpr (!std::is_same_v<T, C>)
        Vectorized<&StoreSums<T, C>>::For(context_.isa())(stream_ ? rounded : result, sums,
                                                          columns);
      if (stream_)
        copies_.copy_run(result,
                         std::is_same_v<T, C> ? reinterpret_cast<std::byte*>(sums) : rounded,
                         columns * sizeof(T), true);
    }
  }

  const CPUContext& context_;
  const funcs::SegmentJob& job_;
  const Leaf& leaf_;
  T* results_;
  funcs::Routing routing_;
  int64_t row_bytes_;
  RangePieces pieces_;
  std::shared_ptr<void> partials_;
  const CopyLoops& copies_;
  bool stream_;
};

}  // namespace phi::inline v1::cpu
