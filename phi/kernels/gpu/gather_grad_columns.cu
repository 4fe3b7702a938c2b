#include <algorithm>

#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/funcs/gather_job.h"
#include "phi/kernels/funcs/reducers.h"
#include "phi/kernels/gpu/combine.cuh"
#include "phi/kernels/gpu/staging.cuh"

namespace phi::inline v1::gpu {
namespace {

// A block holds up to kShortLinesAtOnce lines of terms in shared memory. A thread sums one result
// of each, and so finds its picks once for all of them. The warp shares a result that has many.
template <typename T>
__global__ void __launch_bounds__(kMaxBlockThreads)
    SumPickedColumnsKernel(const T* terms, T* sums, const int32_t* __restrict__ order,
                           const int32_t* __restrict__ boundaries, int64_t all_lines,
                           int lines_each, int count, int length) {
  using C = funcs::ComputeType<T>;
  constexpr int kLanes = funcs::kMaxWordBytes / sizeof(T);
  const int64_t first_line = int64_t{blockIdx.x} * lines_each;
  const auto lines = static_cast<int>(min(all_lines - first_line, int64_t{lines_each}));
  terms += first_line * count;
  sums += first_line * length;
  const auto skew = static_cast<int>(reinterpret_cast<uintptr_t>(terms) / sizeof(T) % kLanes);
  T* const held = SharedMemory<T>() + skew;
  CopyElementsToShared(held, terms, skew, lines * count);
  WaitForCopiesToShared();
  __syncthreads();

  const auto add = [&](C(&totals)[kShortLinesAtOnce], int begin, int end, int step) {
#pragma unroll 2
    for (int place = begin; place < end; place += step) {
      const int pick = order[place];
      PHI_UNROLL
      for (int line = 0; line < kShortLinesAtOnce; ++line) {
        if (line < lines) totals[line] += static_cast<C>(held[line * count + pick]);
      }
    }
  };
  const int lane = threadIdx.x % kWarpThreads;
  for (int column = threadIdx.x; column - lane < length; column += blockDim.x) {
    const int begin = boundaries[min(column, length)];
    const int end = boundaries[min(column + 1, length)];
    const bool is_long = end - begin > kWarpThreads;
    C totals[kShortLinesAtOnce] = {};
    if (!is_long) add(totals, begin, end, 1);
    for (uint32_t left = __ballot_sync(~0U, is_long); left != 0; left &= left - 1) {
      const int owner = __ffs(left) - 1;
      C shares[kShortLinesAtOnce] = {};
      add(shares, __shfl_sync(~0U, begin, owner) + lane, __shfl_sync(~0U, end, owner),
          kWarpThreads);
      PHI_UNROLL
      for (int line = 0; line < kShortLinesAtOnce; ++line) {
        const C total = CombineLanes<funcs::Sum<C>>(shares[line], kWarpThreads);
        if (lane == owner) totals[line] = total;
      }
    }
    PHI_UNROLL
    for (int line = 0; line < kShortLinesAtOnce; ++line) {
      if (line < lines && column < length)
        sums[int64_t{line} * length + column] = math::Convert<T>(totals[line]);
    }
  }
}

}  // namespace
}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

bool SumPickedColumns(const GPUContext& context, const Picks& picks, const int32_t* order,
                      const int32_t* boundaries, const DenseTensor& terms,
                      const DenseTensor& sums) {
  const Routing routing(context.route_probe());
  const int64_t line_bytes = picks.count * SizeOf(terms.dtype());
  const int64_t lines = terms.numel() / picks.count;
  if (!IsFloating(terms.dtype()) || !terms.is_contiguous() || !sums.is_contiguous() ||
      line_bytes > gpu::kMostLineBytes || picks.count > gpu::kMostLinePicks)
    return false;
  const int64_t blocks_wanted = 2 * int64_t{context.multiprocessor_count()};
  if (!routing.Wants("columns", routing.act_large() || (lines >= blocks_wanted &&
                                                        picks.length >= gpu::kFewestLineResults)))
    return false;
  routing.Record("columns", terms.dims().size());
  const auto lines_each = static_cast<int>(
      std::min<int64_t>({gpu::kShortLinesAtOnce, gpu::kStashBytes / line_bytes,
                         routing.act_large() ? 3 : CeilDiv(lines, blocks_wanted)}));
  const auto count = static_cast<int>(picks.count);
  const auto length = static_cast<int>(picks.length);
  const int threads = std::min<int>(
      gpu::kMaxBlockThreads, RoundUp(CeilDiv(std::max(count, length), 4), gpu::kWarpThreads));
  const void* const from = terms.data();
  const void* const to = sums.data();
  VisitDataType(terms.dtype(), [&]<typename T>(std::type_identity<T>) {
    if constexpr (IsFloating(kDataTypeOf<T>)) {
      gpu::Erase(gpu::SumPickedColumnsKernel<T>)(
          context,
          {CeilDiv(lines, lines_each), threads,
           static_cast<int>(lines_each * line_bytes) + kMaxWordBytes},
          &from, &to, &order, &boundaries, &lines, &lines_each, &count, &length);
    }
  });
  return true;
}

}  // namespace phi::inline v1::funcs
