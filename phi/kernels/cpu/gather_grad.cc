#include "phi/kernels/cpu/gather_grad.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "phi/kernels/cpu/picks.h"
#include "phi/kernels/cpu/place_sums.h"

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

// A sum of doubles with the error of its additions, which stands in for a wider type.
struct LongSum {
  LongSum(double value = 0) : sum(value) {}
  void operator+=(const LongSum& term) { funcs::AddCompensated(sum, lost, term.sum); }
  explicit operator double() const { return sum + lost; }

  double sum;
  double lost = 0;
};

// Rows too narrow for vectors are added where they fall, in a type so wide that the order does not
// matter.
template <typename T>
void ScatterRows(const CPUContext& context, const PickedJob<T>& job) {
  using Total = std::conditional_t<std::is_integral_v<T>, uint64_t,
                                   std::conditional_t<sizeof(T) == 8, LongSum, double>>;
  const int64_t width = job.width;
  const int64_t count = job.picks.count;
  const int64_t slab = job.picks.length * width;
  const int64_t traffic =
      job.outer * ((count * width + slab) * sizeof(Total) + count * kPickCostBytes);
  ParallelByTraffic(context, job.outer, traffic, [&](int64_t begin, int64_t end) {
    // Small slabs are taken many at a time, with the loop over them innermost.
    const int64_t most =
        count * width < kShortLine
            ? std::clamp<int64_t>(kMostTerms / std::max<int64_t>(slab, 1), 1, kShortLinesAtOnce)
            : 1;
    const std::shared_ptr<void> memory = context.Workspace(most * slab * sizeof(Total));
    auto* const totals = static_cast<Total*>(memory.get());
    const funcs::Indices indices = job.picks.indices;
    for (int64_t outer = begin; outer < end; outer += most) {
      const int64_t slabs = std::min(most, end - outer);
      std::fill_n(totals, slabs * slab, Total{0});
      const T* terms = job.terms + outer * count * width;
      const auto add = [&](int64_t to, int64_t from) {
        totals[to] += static_cast<Total>(static_cast<ComputeType<T>>(terms[from]));
      };
      const bool is_plain = width == 1 && slabs == 1;
      for (int64_t row = 0; is_plain && row < count; ++row) add(indices[row], row);
      for (int64_t row = 0; !is_plain && row < count; ++row) {
        for (int64_t column = 0, first = indices[row] * width; column < width; ++column) {
          for (int64_t i = 0; i < slabs; ++i)
            add(i * slab + first + column, (i * count + row) * width + column);
        }
      }
      std::transform(totals, totals + slabs * slab, job.sums + outer * slab, [](Total total) {
        return static_cast<T>(static_cast<ComputeType<T>>(total));
      });
    }
  });
}

template <typename T>
[[gnu::always_inline]] inline void SumLeaf(Isa /*isa*/, const PickedJob<T>& job,
                                           const int32_t* order, const Places& given,
                                           ComputeType<T>* sums) {
  using C = ComputeType<T>;
  constexpr int64_t kChunk = 4 * kCacheLine / sizeof(C);
  const Places places = given;
  const int64_t width = job.width;
  const int64_t last = job.picks.count - 1;
  const T* const first = job.terms + places.outer * job.picks.count * width + places.column;
  const int64_t ahead = PlacesAhead(width * sizeof(T));
  for (int64_t place = places.begin; place < places.end; ++place) {
    const T* const terms = first + order[place] * width;
    const T* const later = first + order[std::min(place + ahead, last)] * width;
    const bool is_first = place == places.begin;
    ForEachChunk<kChunk>(places.columns, [&](int64_t begin, int64_t end) PHI_INLINE_LAMBDA {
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

template <typename T>
void SumSortedRows(const CPUContext& context, const PickedJob<T>& job) {
  const SortedPicks sorted(context, job.picks);
  const auto sum_leaf = Vectorized<&SumLeaf<T>>::For(context.isa());
  const auto leaf = [&](const Places& places, ComputeType<T>* sums) {
    sum_leaf(job, sorted.order().data(), places, sums);
  };
  const funcs::SegmentJob ranges = {
      {}, 0, job.outer, job.width, sorted.ranges(), job.picks.error, nullptr};
  PlaceSums(context, ranges, leaf, job.sums).Run();
}

}  // namespace

void AddPickedRows(const CPUContext& context, const funcs::Picks& picks, const DenseTensor& terms,
                   int axis, const DenseTensor& sums) {
  CheckPicks(context, picks);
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
      scatters ? ScatterRows(context, job) : SumSortedRows(context, job);
    }
  });
}

}  // namespace phi::inline v1::cpu
