#include "phi/kernels/funcs/add_all.h"

#include <algorithm>

#include "phi/common/small_vector.h"
#include "phi/kernels/funcs/segment_job.h"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/pack_bits.cuh"

namespace phi::inline v1::gpu {
namespace {

// Every source is in rows of `run` elements, whose starts are `pitch` bytes apart.
struct SourceRows {
  __device__ int64_t OffsetOf(uint32_t element, int width) const {
    const uint32_t row = run.Split(element);
    return row * pitch + int64_t{element} * width;
  }

  funcs::Divisor run;
  // 0 for contiguous sources.
  int64_t pitch;
};

// A longer list takes several launches, and keeps its sums in `carried` between them.
struct SumLaunch {
  // Null but for the last launch.
  std::byte* destination;
  void* carried;
  int64_t count;
  int arrays;
  bool is_first;
  SourceRows rows;
  bool is_aligned;
  const std::byte* sources[kSummedArrays];
};

template <typename T, int kLanes>
__device__ void SumPack(const SumLaunch& launch, int64_t first) {
  using C = funcs::ComputeType<T>;
  const int64_t offset = first * sizeof(T);
  const int64_t own = launch.rows.pitch != 0 ? launch.rows.OffsetOf(first, sizeof(T)) : offset;
  C sums[kLanes];
#pragma unroll 1
  for (int array = 0; array < launch.arrays; array += kArraysInFlight) {
    PackBits<T, kLanes> packs[kArraysInFlight];
    PHI_UNROLL
    for (int i = 0; i < kArraysInFlight; ++i) {
      if (array + i < launch.arrays) packs[i].LoadAligned(launch.sources[array + i] + own);
    }
    PHI_UNROLL
    for (int i = 0; i < kArraysInFlight && array + i < launch.arrays; ++i) {
      PHI_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        const auto term = static_cast<C>(packs[i][lane]);
        sums[lane] = array + i == 0 ? term : math::Add(sums[lane], term);
      }
    }
  }
  PHI_UNROLL
  for (int lane = 0; lane < kLanes && launch.carried != nullptr; ++lane) {
    auto& [total, lost] = static_cast<funcs::Pack<C, 2>*>(launch.carried)[first + lane].lane;
    if (launch.is_first) total = lost = 0;
    funcs::AddCompensated(total, lost, sums[lane]);
    sums[lane] = total;
  }
  if (launch.destination == nullptr) return;
  PackBits<T, kLanes> result;
  result.Assign(sums);
  result.StoreAligned(launch.destination + offset);
}

template <typename T>
__global__ void __launch_bounds__(kBlockThreads)
    SumArraysKernel(const __grid_constant__ SumLaunch launch) {
  constexpr int kLanes = funcs::kMaxWordBytes / sizeof(T);
  const int64_t first = int64_t{blockIdx.x} * kBlockThreads * kLanes;
  const int64_t end = min(first + kBlockThreads * kLanes, launch.count);
  const int64_t packs_end = launch.is_aligned ? end / kLanes * kLanes : first;
  if (const int64_t own = first + threadIdx.x * kLanes; own < packs_end)
    SumPack<T, kLanes>(launch, own);
#pragma unroll 1
  for (int64_t own = packs_end + threadIdx.x; own < end; own += kBlockThreads)
    SumPack<T, 1>(launch, own);
}

template <typename T>
void SumArrays(const GPUContext& context, const funcs::ArraySum& job, const SourceRows& rows) {
  const int64_t arrays = std::ssize(job.sources);
  const std::shared_ptr<void> carried =
      arrays > kSummedArrays ? context.Workspace(2 * job.count * sizeof(funcs::ComputeType<T>))
                             : nullptr;
  for (int64_t first = 0; first < arrays; first += kSummedArrays) {
    SumLaunch launch = {first + kSummedArrays >= arrays ? job.destination : nullptr,
                        carried.get(),
                        job.count,
                        static_cast<int>(std::min<int64_t>(kSummedArrays, arrays - first)),
                        first == 0,
                        rows};
    auto addresses =
        reinterpret_cast<uintptr_t>(job.destination) | rows.pitch | rows.run.value() * sizeof(T);
    for (int i = 0; i < launch.arrays; ++i)
      addresses |= reinterpret_cast<uintptr_t>(launch.sources[i] = job.sources[first + i]);
    launch.is_aligned = addresses % funcs::kMaxWordBytes == 0;
    Launch(context, SumArraysKernel<T>,
           funcs::CeilDiv(job.count * sizeof(T), kBlockThreads * funcs::kMaxWordBytes), launch);
  }
}

void SumArrays(const GPUContext& context, const funcs::ArraySum& job, const SourceRows& rows) {
  VisitDataType(job.dtype, [&]<typename T>(std::type_identity<T>) {
    if constexpr (kIsCastable<T>) SumArrays<T>(context, job, rows);
  });
}

}  // namespace
}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

void RunArraySum(const GPUContext& context, const ArraySum& job) {
  gpu::SumArrays(context, job, {});
}

bool SumAsArrays(const GPUContext& context, const ReduceJob& job) {
  // The destination and the first term, and then every term's address.
  StridedLoop<2> kept;
  SmallVector<const std::byte*, gpu::kFewTerms> terms;
  terms.push_back(job.loop.base[0]);
  for (int axis = 0; axis < job.loop.rank; ++axis) {
    const auto& [size, strides] = job.loop.axes[axis];
    if (strides[kTotals] != 0) {
      kept.axes[kept.rank++] = {size, {strides[kTotals], strides[0]}};
      continue;
    }
    const int64_t before = std::ssize(terms);
    if (size > gpu::kFewTerms / before) return false;
    for (int64_t i = before; i < before * size; ++i)
      terms.push_back(terms[i - before] + strides[0]);
  }
  kept.MergeAxes();
  const int width = SizeOf(job.dtype);
  if (kept.rank < 1 || kept.rank > 2 || !kept.IsDense(0, width) ||
      kept.inner().stride[1] != width ||
      kept.inner().size * width < gpu::kLinePacks * kMaxWordBytes ||
      kept.count() > gpu::kMaxLaunchSteps || kept.axes[0].stride[1] == 0)
    return false;
  const Routing routing(context.route_probe());
  if (!routing.Wants("arrays", true)) return false;
  routing.Record("arrays", kept.rank);
  gpu::SumArrays(
      context, {job.dtype, kept.count(), job.loop.base[kTotals], {terms.begin(), terms.end()}},
      kept.rank == 2 ? gpu::SourceRows{Divisor(kept.inner().size), kept.axes[0].stride[1]}
                     : gpu::SourceRows{});
  return true;
}

}  // namespace phi::inline v1::funcs
