#include "phi/kernels/cpu/gather_grad.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "phi/kernels/cpu/copy_loops.h"
#include "phi/kernels/cpu/parallel.h"
#include "phi/kernels/cpu/segment.h"
#include "phi/kernels/cpu/segment_pieces.h"

namespace phi::inline v1::cpu {
namespace {

using funcs::ComputeType;

// The tensors as [outer, picks.count, width] and [outer, picks.length, width].
template <typename T>
struct PickedJob {
  funcs::Picks picks;
  const T* terms;
  T* sums;
  int64_t outer;
  int64_t width;
};

// Rows too narrow for vectors are added where they fall, in a type so wide that the order does not
// matter.
template <typename T>
void ScatterRows(const CPUContext& context, const PickedJob<T>& job) {
  using Total = std::conditional_t<std::is_integral_v<T>, uint64_t,
                                   std::conditional_t<sizeof(T) == 8, long double, double>>;
  const int64_t width = job.width;
  const int64_t count = job.picks.count;
  const int64_t slab = job.picks.length * width;
  const int64_t traffic =
      job.outer * ((count * width + slab) * sizeof(Total) + count * kPickCostBytes);
  ParallelByTraffic(context, job.outer, traffic, [&](int64_t begin, int64_t end) {
    const std::shared_ptr<void> memory = DefaultCPUAllocator()->Allocate(slab * sizeof(Total));
    auto* const totals = static_cast<Total*>(memory.get());
    const funcs::Indices indices = job.picks.indices;
    for (int64_t outer = begin; outer < end; ++outer) {
      std::fill_n(totals, slab, 0);
      const T* terms = job.terms + outer * count * width;
      const auto add = [&](int64_t to, int64_t from) {
        totals[to] += static_cast<Total>(static_cast<ComputeType<T>>(terms[from]));
      };
      for (int64_t row = 0; width == 1 && row < count; ++row) add(indices[row], row);
      for (int64_t row = 0; width > 1 && row < count; ++row) {
        for (int64_t column = 0, first = indices[row] * width; column < width; ++column)
          add(first + column, row * width + column);
      }
      std::transform(totals, totals + slab, job.sums + outer * slab, [](Total total) {
        if constexpr (std::is_integral_v<T>) return static_cast<T>(total);
        return static_cast<T>(static_cast<ComputeType<T>>(total));
      });
    }
  });
}

// Some columns of one or more rows, which `order` names. Those that it names up to `last` follow.
template <typename T>
struct Rows {
  const T* first;
  int64_t pitch;
  int64_t columns;
  std::span<const int32_t> order;
  const int32_t* last;
};

template <typename T>
[[gnu::always_inline]] inline void SumLeaf(Isa /*isa*/, const Rows<T>& given,
                                           ComputeType<T>* sums) {
  using C = ComputeType<T>;
  constexpr int64_t kChunk = 4 * kCacheLine / sizeof(C);
  const Rows<T> rows = given;
  const int64_t ahead =
      std::clamp<int64_t>(kPrefetchBytes / (rows.pitch * sizeof(T)), 1, kPickedAhead);
  for (const int32_t& row : rows.order) {
    const T* const terms = rows.first + row * rows.pitch;
    const T* const later = rows.first + (&row)[std::min(ahead, rows.last - &row)] * rows.pitch;
    const bool is_first = &row == rows.order.data();
    ForEachChunk<kChunk>(rows.columns, [&](int64_t begin, int64_t end) PHI_INLINE_LAMBDA {
      PrefetchBytes(reinterpret_cast<const std::byte*>(later + begin), (end - begin) * sizeof(T));
      const auto add = [&](int64_t count) PHI_INLINE_LAMBDA {
        PHI_NO_DEPENDENCE
        for (int64_t i = begin; i < begin + count; ++i)
          sums[i] =
              is_first ? static_cast<C>(terms[i]) : math::Add(sums[i], static_cast<C>(terms[i]));
      };
      end - begin == kChunk ? add(kChunk) : add(end - begin);
    });
  }
}

// Long lists are halved, so that the error does not grow with their length.
template <typename T>
void SumRows(Isa isa, Rows<T> rows, ComputeType<T>* sums) {
  using C = ComputeType<T>;
  if (std::ssize(rows.order) <= kLeafRows) return Vectorized<&SumLeaf<T>>::For(isa)(rows, sums);
  alignas(kCacheLine) C others[kBlockBytes / sizeof(C)];
  const std::span<const int32_t> order = rows.order;
  rows.order = order.first(order.size() / 2);
  SumRows(isa, rows, sums);
  rows.order = order.subspan(order.size() / 2);
  SumRows(isa, rows, others);
  for (int64_t i = 0; i < rows.columns; ++i) sums[i] = math::Add(sums[i], others[i]);
}

// A stable counting sort makes each row of the result a range of `order`.
class SortedPicks {
 public:
  SortedPicks(const CPUContext& context, const funcs::Picks& picks)
      : memory_(context.Workspace((picks.count + picks.length + 1) * sizeof(int32_t))),
        order_(static_cast<int32_t*>(memory_.get()), picks.count),
        boundaries_(order_.data() + picks.count, picks.length + 1) {
    const funcs::Indices indices = picks.indices;
    std::ranges::fill(boundaries_, 0);
    for (int64_t i = 0; i < picks.count; ++i) ++boundaries_[indices[i]];
    std::inclusive_scan(boundaries_.begin(), boundaries_.end(), boundaries_.begin());
    for (auto i = static_cast<int32_t>(picks.count); i-- > 0;)
      order_[--boundaries_[indices[i]]] = i;
  }

  funcs::Ranges ranges() const {
    const auto from = [](const int32_t& first) {
      return funcs::Indices{reinterpret_cast<const std::byte*>(&first), sizeof(int32_t), 0};
    };
    return {from(boundaries_[0]), from(boundaries_[1]), std::ssize(boundaries_) - 1,
            std::ssize(order_), 1};
  }
  std::span<const int32_t> order() const { return order_; }
  std::span<const int32_t> RowsOf(int64_t range) const {
    return order_.subspan(boundaries_[range], boundaries_[range + 1] - boundaries_[range]);
  }

 private:
  std::shared_ptr<void> memory_;
  std::span<int32_t> order_;
  std::span<int32_t> boundaries_;
};

template <typename T>
class SortedSums {
 public:
  SortedSums(const CPUContext& context, const PickedJob<T>& job)
      : context_(context),
        job_(job),
        routing_(context.route_probe()),
        row_bytes_(job.width * sizeof(T)),
        sorted_(context, job.picks),
        pieces_(
            {{}, 0, job.outer, job.width, sorted_.ranges(), job.picks.error, nullptr},
            routing_.act_large() ? 5 : std::max<int64_t>(kGrainBytes / row_bytes_, 24 * sizeof(C))),
        partials_(context.Workspace(job.outer * pieces_.partials * job.width * sizeof(C))),
        copies_(CopyLoopsFor(context.isa())),
        stream_(ShouldStream(job.outer * pieces_.work * row_bytes_, routing_)) {}

  void Run() const {
    const int64_t count = std::ssize(pieces_.all);
    ParallelByTraffic(context_, job_.outer * count, job_.outer * pieces_.work * row_bytes_,
                      [&](int64_t begin, int64_t end) {
                        for (int64_t item = begin; item < end; ++item)
                          SumPiece(item / count, pieces_.all[item % count]);
                        if (stream_) copies_.fence();
                      });
    std::vector<int32_t> in_order(pieces_.partials);
    std::iota(in_order.begin(), in_order.end(), 0);
    for (int64_t outer = 0; outer < job_.outer; ++outer) {
      for (const auto& [range, first, partials] : pieces_.long_ranges)
        Store(outer, range, PartialsOf(outer), std::span(in_order).subspan(first, partials),
              in_order.back());
    }
    if (stream_) copies_.fence();
  }

 private:
  using C = ComputeType<T>;
  static constexpr int64_t kStrip = kBlockBytes / sizeof(C);

  C* PartialsOf(int64_t outer) const {
    return static_cast<C*>(partials_.get()) + outer * pieces_.partials * job_.width;
  }
  std::byte* ResultOf(int64_t outer, int64_t range) const {
    return reinterpret_cast<std::byte*>(job_.sums) +
           (outer * job_.picks.length + range) * row_bytes_;
  }

  void SumPiece(int64_t outer, const RangePieces::Piece& piece) const {
    const T* const slab = job_.terms + outer * job_.picks.count * job_.width;
    for (int64_t column = 0; piece.partial >= 0 && column < job_.width; column += kStrip) {
      SumRows<T>(
          context_.isa(),
          {slab + column, job_.width, std::min(kStrip, job_.width - column),
           sorted_.order().subspan(piece.begin, piece.end - piece.begin), &sorted_.order().back()},
          PartialsOf(outer) + piece.partial * job_.width + column);
    }
    const int64_t end = piece.partial < 0 ? piece.first_range + piece.ranges : 0;
    for (int64_t range = piece.first_range; range < end; ++range) {
      const int64_t first = range;
      while (range < end && sorted_.RowsOf(range).empty()) ++range;
      copies_.copy_run(ResultOf(outer, first), nullptr, (range - first) * row_bytes_, stream_);
      if (range < end) Store(outer, range, slab, sorted_.RowsOf(range), sorted_.order().back());
    }
  }

  template <typename Term>
  void Store(int64_t outer, int64_t range, const Term* terms, std::span<const int32_t> order,
             const int32_t& last) const {
    alignas(kCacheLine) C sums[kStrip];
    alignas(kCacheLine) std::byte rounded[kStrip * sizeof(T)];
    for (int64_t column = 0; column < job_.width; column += kStrip) {
      const int64_t columns = std::min(kStrip, job_.width - column);
      std::byte* const result = ResultOf(outer, range) + column * sizeof(T);
      C* const own = std::is_same_v<T, C> && !stream_ ? reinterpret_cast<C*>(result) : sums;
      SumRows<Term>(context_.isa(), {terms + column, job_.width, columns, order, &last}, own);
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
  const PickedJob<T>& job_;
  funcs::Routing routing_;
  int64_t row_bytes_;
  SortedPicks sorted_;
  RangePieces pieces_;
  std::shared_ptr<void> partials_;
  const CopyLoops& copies_;
  bool stream_;
};

}  // namespace

void AddPickedRows(const CPUContext& context, const funcs::Picks& picks, const DenseTensor& terms,
                   int axis, const DenseTensor& sums) {
  CheckPicks(picks);
  const DDim& dims = terms.dims();
  const int64_t outer =
      std::reduce(dims.begin(), dims.begin() + axis, int64_t{1}, std::multiplies());
  const int64_t width = terms.numel() / outer / picks.count;
  const funcs::Routing routing(context.route_probe());
  const bool scatters = routing.Wants("scatter", width < kFewestSortedColumns);
  routing.Record(scatters ? "scatter" : "sorted", dims.size());
  VisitDataType(terms.dtype(), [&]<typename T>(std::type_identity<T>) {
    if constexpr (IsComputable(kDataTypeOf<T>) && !std::is_same_v<T, bool>) {
      const PickedJob<T> job = {picks, terms.data<T>(), const_cast<T*>(sums.data<T>()), outer,
                                width};
      scatters ? ScatterRows(context, job) : SortedSums<T>(context, job).Run();
    }
  });
}

}  // namespace phi::inline v1::cpu
