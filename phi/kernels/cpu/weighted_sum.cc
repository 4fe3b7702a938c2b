#include <algorithm>
#include <memory>

#include "phi/kernels/cpu/head_dots.h"
#include "phi/kernels/cpu/picks.h"
#include "phi/kernels/cpu/place_sums.h"
#include "phi/kernels/cpu/weighted_rows.h"
#include "phi/kernels/funcs/weighted_job.h"

namespace phi::inline v1::cpu {
namespace {

using funcs::ComputeType;
using funcs::WeightedJob;

template <typename T>
struct Rows {
  Rows() = default;
  explicit Rows(const DenseTensor& tensor)
      : first(static_cast<const T*>(tensor.data())), pitch(tensor.strides()[0]) {}

  const T* operator[](int64_t row) const { return first + row * pitch; }

  const T* first = nullptr;
  int64_t pitch = 0;
};

// Each place of a list names a pick, which has a row of `terms` and a row of weights.
template <typename T>
struct WeightedList {
  int64_t PickAt(int64_t place) const { return order != nullptr ? order[place] : place; }

  Rows<T> terms;
  funcs::Indices rows;
  const T* weights;
  int64_t heads;
  int64_t depth;
  int64_t count;
  const int32_t* order = nullptr;
  // If not null, takes the products of each pick's terms with its range's row of `partners`.
  T* dots = nullptr;
  Rows<T> partners = {};
  // Places by which prefetches lead, or 0 if the rows are in cache.
  int64_t ahead = 0;
};

template <typename T>
[[gnu::always_inline]] inline void Prefetch(const T* first, int64_t count) {
  PrefetchBytes(reinterpret_cast<const std::byte*>(first),
                std::min<int64_t>(count * sizeof(T), kPrefetchBytes));
}

template <typename T>
[[gnu::always_inline]] inline void PrefetchAfter(const WeightedList<T>& list, int64_t place,
                                                 const Places& places) {
  const int64_t later = list.PickAt(std::min(place + list.ahead, list.count - 1));
  Prefetch(list.terms[list.rows[later]] + places.column, places.columns);
  if (list.order == nullptr) return;
  // The number of a row is needed before the row can be prefetched.
  __builtin_prefetch(list.rows.first +
                     list.order[std::min(place + 2 * list.ahead, list.count - 1)] *
                         list.rows.stride);
  Prefetch(list.weights + later * list.heads, list.heads);
  if (list.dots != nullptr) Prefetch(list.dots + later * list.heads, list.heads);
}

template <typename T>
[[gnu::always_inline]] inline void SumLeaf(Isa isa, const WeightedList<T>& list,
                                           const Places& given_places, ComputeType<T>* sums) {
  constexpr int kWidest = kCacheLine / sizeof(*sums);
  const Places places = given_places;
  WeightedRows<T> rows;
  rows.count = places.end - places.begin;
  for (int64_t place = places.begin; place < places.end; ++place) {
    const int64_t pick = list.PickAt(place);
    rows.terms[place - places.begin] = list.terms[list.rows[pick]];
    rows.weights[place - places.begin] = list.weights + pick * list.heads;
    if (list.ahead > 0) PrefetchAfter(list, place, places);
  }
  const int64_t end = places.column + places.columns;
  for (int64_t column = places.column, head = column > 0 ? column / list.depth : 0; column < end;
       ++head) {
    const int64_t head_end = std::min((head + 1) * list.depth, end);
    const WeightedColumns<T> columns = {isa,    rows,     head,
                                        column, head_end, sums + (column - places.column)};
    isa == Isa::kAvx512 ? columns.template Sum<kWidest>() : columns.template Sum<kWidest / 2>();
    column = head_end;
  }
  for (int64_t i = 0; list.dots != nullptr && places.column == 0 && i < rows.count; ++i)
    DotHeads(rows.terms[i], list.partners[places.range], list.heads, list.depth,
             list.dots + (rows.weights[i] - list.weights));
}

template <typename T>
void SumList(const CPUContext& context, WeightedList<T> list, const funcs::Ranges& ranges,
             const DataError* error, const DenseTensor& results) {
  const int64_t row_bytes = list.heads * list.depth * sizeof(T);
  // Prefetching a narrow row costs more than it saves.
  if (list.count * row_bytes > kCachedBytes && row_bytes > kPickCostBytes)
    list.ahead = PlacesAhead(std::min(row_bytes, kBlockBytes));
  const auto sum_leaf = Vectorized<&SumLeaf<T>>::For(context.isa());
  const auto leaf = [&](const Places& places, ComputeType<T>* sums) {
    sum_leaf(list, places, sums);
  };
  const funcs::SegmentJob job = {{}, 0, 1, list.heads * list.depth, ranges, error, nullptr};
  PlaceSums(context, job, leaf, const_cast<T*>(results.data<T>())).Run();
}

// The dots alone, which need no sort.
template <typename T>
[[gnu::always_inline]] inline void DotPicks(Isa /*isa*/, const WeightedList<T>& given,
                                            funcs::Indices indices, int64_t begin, int64_t end) {
  const WeightedList<T> list = given;
  const int64_t width = list.heads * list.depth;
  const int64_t ahead = PlacesAhead(width * sizeof(T));
  for (int64_t pick = begin; pick < end; ++pick) {
    Prefetch(list.partners[indices[std::min(pick + ahead, end - 1)]], width);
    DotHeads(list.terms[list.rows[pick]], list.partners[indices[pick]], list.heads, list.depth,
             list.dots + pick * list.heads);
  }
}

// The gradient of x is the same sum with the roles swapped: a row of x has a range of the sorted
// picks, and each pick names the row of out_grad that it went to.
template <typename T>
void Differentiate(const CPUContext& context, const WeightedJob& job, const DenseTensor& out_grad,
                   const DenseTensor* x_grad, const DenseTensor* weight_grad) {
  const std::shared_ptr<void> memory = context.Workspace(job.picks.count * sizeof(int32_t));
  auto* const owners = static_cast<int32_t*>(memory.get());
  for (int64_t i = 0; i < job.ranges.count; ++i) {
    const auto [begin, end, is_bad] = job.ranges[i];
    if (is_bad) ThrowBadRange(job.ranges, *job.range_error, i);
    std::fill(owners + begin, owners + end, static_cast<int32_t>(i));
  }
  // Only the picks between the outer boundaries count.
  const int64_t first = job.ranges[0].begin;
  funcs::Picks picks = job.picks;
  picks.indices.first += first * picks.indices.stride;
  picks.count = job.ranges[job.ranges.count - 1].end - first;
  WeightedList<T> list = {Rows<T>(out_grad), funcs::Indices::At(owners + first),
                          nullptr,           job.heads,
                          job.depth,         picks.count};
  if (weight_grad != nullptr) {
    T* const all = const_cast<T*>(weight_grad->data<T>());
    list.dots = all + first * job.heads;
    list.partners = Rows<T>(job.x);
    std::fill(all, list.dots, T(0));
    std::fill(list.dots + picks.count * job.heads, all + weight_grad->numel(), T(0));
  }
  if (x_grad == nullptr) {
    return ParallelByTraffic(
        context, picks.count, picks.count * (job.width() * sizeof(T) + kPickCostBytes),
        [&](int64_t begin, int64_t end) {
          Vectorized<&DotPicks<T>>::For(context.isa())(list, picks.indices, begin, end);
        });
  }
  const SortedPicks sorted(context, picks);
  list.order = sorted.order().data();
  list.weights = job.weight.data<T>() + first * job.heads;
  SumList(context, list, sorted.ranges(), picks.error, *x_grad);
}

}  // namespace
}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

template <typename T>
void RunWeightedSum(const CPUContext& context, const WeightedJob& job, const DenseTensor& out) {
  cpu::CheckPicks(context, job.picks);
  cpu::SumList<T>(context,
                  {cpu::Rows<T>(job.x), job.picks.indices, job.weight.data<T>(), job.heads,
                   job.depth, job.picks.count},
                  job.ranges, job.range_error, out);
}

template <typename T>
void RunWeightedSumGrad(const CPUContext& context, const WeightedJob& job,
                        const DenseTensor& out_grad, const DenseTensor* x_grad,
                        const DenseTensor* weight_grad) {
  cpu::CheckPicks(context, job.picks);
  cpu::Differentiate<T>(context, job, out_grad, x_grad, weight_grad);
}

#define PHI_ON_CPU(NAME, T) PHI_INSTANTIATE_WEIGHTED_SUM(T, CPUContext)
PHI_FOR_EACH_FLOATING_TYPE(PHI_ON_CPU)

}  // namespace phi::inline v1::funcs
