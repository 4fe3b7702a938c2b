// Sorted ids as the boundaries between their runs.
#include "phi/kernels/funcs/segment_job.h"
#include "phi/kernels/gpu/grid_loop.cuh"
#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::gpu {
namespace {

enum IdsStage : int { kSearch = 1, kCheck = 2 };

// The check makes the segments near a bad id bad too. Only a lone block can do both stages.
__global__ void __launch_bounds__(kMaxBlockThreads)
    FindBoundariesKernel(funcs::Indices ids, int64_t rows, int64_t segments, int64_t* boundaries,
                         DataErrorFlag failure, int stages) {
  ForEachInGrid((stages & kSearch) != 0 ? segments + 1 : 0, [&](int64_t segment) {
    boundaries[segment] =
        funcs::PartitionPoint<int64_t>(0, rows, [&](int64_t row) { return ids[row] < segment; });
  });
  __syncthreads();
  ForEachInGrid((stages & kCheck) != 0 ? rows : 0, [&](int64_t row) {
    const int64_t id = ids[row];
    if (id >= 0 && id < segments && (row == 0 || ids[row - 1] <= id)) return;
    failure.Raise();
    boundaries[max(min(id, segments - 1), int64_t{0})] = -1;
  });
}

}  // namespace
}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

void FindBoundaries(const GPUContext& context, const Indices& ids, int64_t rows, int64_t segments,
                    const DataError& error, int64_t* boundaries) {
  const DataErrorFlag failure = context.ErrorFlag(error);
  const auto launch = [&](const gpu::Grid& grid, int stages) {
    gpu::Erase(gpu::FindBoundariesKernel)(context, grid, &ids, &rows, &segments, &boundaries,
                                          &failure, &stages);
  };
  if (segments < gpu::kMaxBlockThreads && rows <= gpu::kMostIdsInBlock &&
      !Routing(context.route_probe()).act_large())
    return launch({1, gpu::kMaxBlockThreads}, gpu::kSearch | gpu::kCheck);
  launch({gpu::BlocksFor(segments + 1)}, gpu::kSearch);
  launch({gpu::BlocksFor(rows / 4)}, gpu::kCheck);
}

}  // namespace phi::inline v1::funcs
