#include <algorithm>
#include <bit>
#include <memory>

#include "phi/kernels/funcs/reduce_programs.h"
#include "phi/kernels/funcs/weighted_job.h"
#include "phi/kernels/gpu/weighted_tiles.cuh"

namespace phi::inline v1::gpu {
namespace {

using funcs::CeilDiv;
using funcs::WeightedJob;

// More would take too many registers for their totals.
template <typename T>
constexpr int kPackLanes = std::min<int>(funcs::kMaxWordBytes / sizeof(T), 4);

// Lists the range that holds each pick. One that has none, or a bad index, gets its dots here.
template <typename T>
__global__ void __launch_bounds__(kBlockThreads)
    ListOwnersKernel(const __grid_constant__ TileLaunch launch,
                     const __grid_constant__ WeightedList<T> list, int32_t* owners) {
  auto* const starts = SharedMemory<uint16_t>();
  WaitForKernelAhead();
  const RangeTile tile = launch.TileAt(blockIdx.x);
  if (HasBadBoundary(launch)) {
    for (int pick = blockIdx.x * kBlockThreads + threadIdx.x; pick < list.picks.count;
         pick += gridDim.x * kBlockThreads)
      owners[pick] = kNoRow;
    return;
  }
  ListStarts(launch, tile, starts);
  __syncthreads();
  for (int place = threadIdx.x; place < tile.rows; place += kBlockThreads) {
    const int pick = tile.first_row + place;
    const bool is_allowed = list.picks.Allows(list.picks.indices[pick]);
    const int owner = tile.first_range + PieceOf(tile, starts, place);
    const bool counts = is_allowed && launch.IsRange(owner);
    owners[pick] = counts ? owner : kNoRow;
    if (!is_allowed) list.failure.Raise();
    for (int head = 0; !counts && list.dots != nullptr && head < list.heads; ++head)
      list.dots[int64_t{pick} * list.heads + head] = math::Convert<T>(is_allowed ? 0 : NAN);
  }
}

template <typename T>
__global__ void __launch_bounds__(kBlockThreads)
    SpoilGradientsKernel(const __grid_constant__ TileLaunch launch, std::array<void*, 2> gradients,
                         std::array<int64_t, 2> counts) {
  if (!HasBadBoundary(launch)) return;
  for (int k = 0; k < 2; ++k) FillWithNan<T>(gradients[k], counts[k]);
}

// The dots alone. A power of two of threads takes one head of kDotsInFlight picks.
template <typename T, int kLanes>
__global__ void __launch_bounds__(kBlockThreads)
    DotPicksKernel(const __grid_constant__ WeightedList<T> list, int first_pick, int end_pick,
                   int group_bits, funcs::Divisor heads) {
  using C = funcs::ComputeType<T>;
  const uint64_t thread = uint64_t{blockIdx.x} * kBlockThreads + threadIdx.x;
  const int group = 1 << group_bits;
  const auto x = static_cast<int>(thread & (group - 1));
  auto head = static_cast<uint32_t>(thread >> group_bits);
  const int first = first_pick + static_cast<int>(heads.Split(head)) * kDotsInFlight;
  const auto depth = static_cast<int>(list.depth.value());
  int rows[kDotsInFlight];
  int indices[kDotsInFlight];
  PHI_UNROLL
  for (int turn = 0; turn < kDotsInFlight; ++turn) {
    const int pick = min(first + turn, end_pick - 1);
    rows[turn] = first + turn < end_pick ? list.owners[pick] : kNoRow;
    indices[turn] = static_cast<int>(list.picks.indices[pick]);
  }
  C dots[kDotsInFlight] = {};
  C lost[kDotsInFlight] = {};
#pragma unroll 1
  for (int at = x * kLanes; at < depth; at += group * kLanes) {
    PackBits<T, kLanes> terms[kDotsInFlight] = {};
    PackBits<T, kLanes> partners[kDotsInFlight] = {};
    PHI_UNROLL
    for (int turn = 0; turn < kDotsInFlight; ++turn) {
      if (rows[turn] == kNoRow) continue;
      list.terms.Load(terms[turn], rows[turn], head * depth + at);
      list.partners.Load(partners[turn], indices[turn], head * depth + at);
    }
    PHI_UNROLL
    for (int turn = 0; turn < kDotsInFlight; ++turn)
      funcs::AddCompensated(dots[turn], lost[turn], DotOfPacks(terms[turn], partners[turn]));
  }
  PHI_UNROLL
  for (int turn = 0; turn < kDotsInFlight; ++turn) {
    const C dot = CombineLanes<funcs::Sum<C>>(dots[turn], group);
    if (x == 0 && rows[turn] != kNoRow)
      list.dots[int64_t{first + turn} * list.heads + head] = math::Convert<T>(dot);
  }
}

template <typename T>
PitchedRows<T> RowsOf(const DenseTensor& tensor) {
  return {static_cast<const T*>(tensor.data()), tensor.strides()[0]};
}

template <typename T>
bool HasPacks(const WeightedList<T>& list, const PitchedRows<T>& rows) {
  return list.depth.value() % kPackLanes<T> == 0 && rows.pitch % kPackLanes<T> == 0 &&
         reinterpret_cast<uintptr_t>(rows.first) % (kPackLanes<T> * sizeof(T)) == 0;
}

template <typename T>
void DotPicks(const GPUContext& context, const WeightedList<T>& list, int64_t count) {
  const bool has_packs = HasPacks(list, list.terms) && HasPacks(list, list.partners);
  const uint32_t packs = list.depth.value() / (has_packs ? kPackLanes<T> : 1);
  const int group_bits = std::bit_width(std::min<uint32_t>(packs, kWarpThreads) - 1);
  const int64_t threads_each = int64_t{list.heads} << group_bits;
  const int64_t most =
      std::max<int64_t>(LaunchSteps(funcs::Routing(context.route_probe())) / threads_each, 1) *
      kDotsInFlight;
  for (int64_t first = 0; first < count; first += most) {
    const int64_t own = std::min(most, count - first);
    Launch(context, has_packs ? DotPicksKernel<T, kPackLanes<T>> : DotPicksKernel<T, 1>,
           CeilDiv(CeilDiv(own, kDotsInFlight) * threads_each, kBlockThreads), list,
           static_cast<int>(first), static_cast<int>(first + own), group_bits,
           funcs::Divisor(list.heads));
  }
}

template <typename T>
bool SumsInPacks(const WeightedList<T>& list, const DenseTensor& results) {
  return HasPacks(list, list.terms) && HasPacks(list, {results.data<T>(), 0});
}

// Whether the pass that sums x_grad can find the dots too, from the rows that it has loaded.
template <typename T>
bool CanShareRows(const WeightedList<T>& list, const DenseTensor& x_grad) {
  const uint32_t packs = list.depth.value() / kPackLanes<T>;
  return SumsInPacks(list, x_grad) && HasPacks(list, list.partners) && std::has_single_bit(packs) &&
         packs <= kWarpThreads;
}

// Small jobs take small tiles, so that every multiprocessor has some.
int StepsEach(const GPUContext& context, const funcs::Ranges& ranges, int64_t strips, int most) {
  if (funcs::Routing(context.route_probe()).act_large()) return 37;
  const int64_t share =
      (ranges.rows + ranges.count) * strips / (kWaves * context.multiprocessor_count());
  return static_cast<int>(std::clamp<int64_t>(share, kFewestWeightedSteps, most));
}

template <typename T, bool kDots>
void SumList(const GPUContext& context, const WeightedList<T>& list, const int32_t* order,
             const funcs::Ranges& ranges, const DataError& error, const DenseTensor& results) {
  const int64_t width = int64_t{list.heads} * list.depth.value();
  const bool has_packs = SumsInPacks(list, results);
  const int64_t packs = width / (has_packs ? kPackLanes<T> : 1);
  const int across_bits = std::bit_width(std::min<uint64_t>(packs, kWarpThreads) - 1);
  const WeightedCut cut = {funcs::Divisor(CeilDiv(packs, 1 << across_bits)), across_bits};
  TileLaunch launch = {.ranges = ranges,
                       .steps_each = StepsEach(context, ranges, cut.strips.value(), kWeightedSteps),
                       .width = funcs::Divisor(width),
                       .order = order,
                       .per_range = const_cast<void*>(results.data())};
  const std::shared_ptr<void> workspace =
      CutTiles(context, sizeof(funcs::ComputeType<T>), error, &launch);
  const auto kernel =
      has_packs ? WeightedTilesKernel<T, kPackLanes<T>, kDots> : WeightedTilesKernel<T, 1, false>;
  Erase(kernel)(
      context,
      {.blocks = int64_t{launch.tiles} * cut.strips.value(),
       .shared_bytes = launch.steps_each * static_cast<int>(sizeof(Link)) + launch.starts_bytes(),
       .start = Grid::kEarly},
      &launch, &list, &cut);
  const funcs::Sums<T> sums = {};
  Erase(TileCrossingsKernel<funcs::Sums<T>>)(context, CrossingsGrid(launch), &launch, &sums);
}

template <typename T>
WeightedList<T> ListOf(const GPUContext& context, const WeightedJob& job,
                       const DenseTensor& terms) {
  return {RowsOf<T>(terms),
          job.weight.data<T>(),
          static_cast<int>(job.heads),
          funcs::Divisor(job.depth),
          job.picks,
          context.ErrorFlag(*job.picks.error)};
}

}  // namespace
}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

template <typename T>
void RunWeightedSum(const GPUContext& context, const WeightedJob& job, const DenseTensor& out) {
  gpu::SumList<T, false>(context, gpu::ListOf<T>(context, job, job.x), nullptr, job.ranges,
                         *job.range_error, out);
}

// The gradient of x is the same sum with the roles swapped: a row of x has a range of the sorted
// picks, and each pick names the row of out_grad that it went to.
template <typename T>
void RunWeightedSumGrad(const GPUContext& context, const WeightedJob& job,
                        const DenseTensor& out_grad, const DenseTensor* x_grad,
                        const DenseTensor* weight_grad) {
  const Picks& picks = job.picks;
  const bool sorts = x_grad != nullptr && picks.length > 0;
  const std::shared_ptr<void> memory = context.Workspace(
      (picks.count + (sorts ? picks.count + picks.length + 1 : 0)) * sizeof(int32_t));
  auto* const owners = static_cast<int32_t*>(memory.get());
  gpu::WeightedList<T> list = gpu::ListOf<T>(context, job, out_grad);
  list.owners = owners;
  list.dots = weight_grad != nullptr ? const_cast<T*>(weight_grad->data<T>()) : nullptr;
  list.partners = gpu::RowsOf<T>(job.x);
  gpu::TileLaunch tiles = {
      .ranges = job.ranges,
      .steps_each = gpu::StepsEach(context, job.ranges, 1, 2 * gpu::kWeightedSteps),
      .width = Divisor(1)};
  const std::shared_ptr<void> cuts = gpu::CutTiles(context, 0, *job.range_error, &tiles);
  gpu::Erase(gpu::ListOwnersKernel<T>)(
      context,
      {.blocks = tiles.tiles, .shared_bytes = tiles.starts_bytes(), .start = gpu::Grid::kEarly},
      &tiles, &list, &owners);

  const bool shares = sorts && weight_grad != nullptr && gpu::CanShareRows(list, *x_grad);
  if (weight_grad != nullptr && !shares) gpu::DotPicks(context, list, picks.count);
  if (sorts) {
    int32_t* const order = owners + picks.count;
    SortPicks(context, picks, order, order + picks.count);
    (shares
         ? gpu::SumList<T, true>
         : gpu::SumList<T, false>)(context, list, order,
                                   Ranges::Between(order + picks.count, picks.length, picks.count),
                                   *picks.error, *x_grad);
  }
  gpu::Launch(
      context, gpu::SpoilGradientsKernel<T>, context.multiprocessor_count(), tiles,
      {x_grad != nullptr ? const_cast<void*>(x_grad->data()) : nullptr, list.dots},
      {x_grad != nullptr ? x_grad->numel() : 0, weight_grad != nullptr ? weight_grad->numel() : 0});
}

#define PHI_ON_GPU(NAME, T) PHI_INSTANTIATE_WEIGHTED_SUM(T, GPUContext)
PHI_FOR_EACH_FLOATING_TYPE(PHI_ON_GPU)

}  // namespace phi::inline v1::funcs
