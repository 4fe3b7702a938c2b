#include "phi/kernels/gpu/segment_tiles.h"

#include <algorithm>
#include <bit>
#include <memory>

#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::gpu {
namespace {

using funcs::CeilDiv;

// funcs::PartitionPoint, 32 ways at a time. The whole warp must call it, with one test.
template <typename Test>
__device__ int WarpPartitionPoint(int low, int high, const Test& test) {
  while (low < high) {
    const int step = (high - low + kWarpThreads - 1) / kWarpThreads;
    const int own = low + static_cast<int>(threadIdx.x % kWarpThreads) * step;
    const int passed = __popc(__ballot_sync(~0U, own < high && test(own)));
    high = min(high, low + passed * step);
    low += passed > 0 ? (passed - 1) * step + 1 : 0;
  }
  return low;
}

__global__ void __launch_bounds__(kMaxBlockThreads)
    CutTilesKernel(const __grid_constant__ TileLaunch launch, DataErrorFlag failure) {
  LetNextKernelStart();
  const int thread = blockIdx.x * kMaxBlockThreads + threadIdx.x;
  const int threads = gridDim.x * kMaxBlockThreads;
  const auto count = static_cast<int>(launch.ranges.count);
  bool is_bad = false;
  for (int i = thread; i < count; i += threads) is_bad |= launch.ranges[i].is_bad;
  for (int tile = thread / kWarpThreads; tile <= launch.tiles; tile += threads / kWarpThreads) {
    const int cut = WarpPartitionPoint(
        0, count + 1, [&](int i) { return launch.StepOf(i) < tile * launch.steps_each; });
    if (thread % kWarpThreads == 0) launch.cuts[tile] = cut;
  }
  is_bad = __syncthreads_or(is_bad ? 1 : 0) != 0;
  if (threadIdx.x > 0) return;
  launch.findings[blockIdx.x] = is_bad ? 1 : 0;
  if (is_bad) failure.Raise();
}

bool HasContiguousRows(const funcs::SegmentJob& job, const funcs::OperandTypes& types) {
  for (int k = 0; k < types.count; ++k) {
    const funcs::StridedLoop<1> loop = funcs::LoopOf(job.loop, k);
    if (loop.inner().size != loop.count() || loop.inner().stride[0] != types.width(k) ||
        reinterpret_cast<uintptr_t>(loop.base[0]) % funcs::kMaxWordBytes != 0)
      return false;
  }
  return job.per_range == nullptr || job.per_range->is_contiguous();
}

bool SuitsTiles(const funcs::SegmentJob& job, const SegmentKernels& kernels,
                const funcs::Routing& routing) {
  const funcs::Ranges& ranges = job.ranges;
  if (kernels.tile_ranges.entry == nullptr || ranges.must_rise == 0 || ranges.count == 0 ||
      job.outer != 1 || job.width > kWarpThreads ||
      (ranges.rows + ranges.count) * job.width > kMaxLaunchSteps)
    return false;
  const bool pays = ranges.rows / ranges.count <= LongestTiledRange(job.width) &&
                    ranges.rows * job.width >= kFewestTiledElements;
  return routing.Wants("tiles", pays || routing.act_large()) &&
         HasContiguousRows(job, kernels.row_types);
}

}  // namespace

std::shared_ptr<void> CutTiles(const GPUContext& context, int total_bytes, const DataError& error,
                               TileLaunch* launch) {
  const int64_t count = launch->ranges.count;
  const int64_t width = launch->width.value();
  const int64_t tiles = CeilDiv(launch->ranges.rows + count + 1, launch->steps_each);
  launch->tiles = static_cast<int>(tiles);
  launch->strip = static_cast<int>(std::min<int64_t>(width, kCrossingColumns));
  launch->strips = funcs::Divisor(CeilDiv(width, launch->strip));
  launch->checkers = static_cast<int>(std::min<int64_t>(
      CeilDiv(std::max(count, (tiles + 1) * kWarpThreads), kMaxBlockThreads), kCrossingThreads));
  const int64_t partial_bytes = 2 * tiles * width * total_bytes;
  std::shared_ptr<void> workspace =
      context.Workspace(partial_bytes + (tiles + 1 + launch->checkers) * sizeof(int));
  launch->partials = workspace.get();
  launch->cuts = reinterpret_cast<int*>(static_cast<std::byte*>(workspace.get()) + partial_bytes);
  launch->findings = launch->cuts + tiles + 1;
  const DataErrorFlag failure = context.ErrorFlag(error);
  Erase(CutTilesKernel)(context, {launch->checkers, kMaxBlockThreads}, launch, &failure);
  return workspace;
}

bool RunInTiles(const GPUContext& context, const funcs::SegmentJob& job,
                const SegmentKernels& kernels, const void* program) {
  const funcs::Routing routing(context.route_probe());
  if (!SuitsTiles(job, kernels, routing)) return false;
  routing.Record("tiles", job.loop.rank);
  const funcs::OperandTypes& types = kernels.row_types;
  const int inputs = types.count - types.outputs;
  const auto width = static_cast<int>(job.width);
  const int steps_each = routing.act_large() ? 7 : kTileBytes / std::max(types.widest(), 4) / width;
  const int groups = kWarpThreads / width;
  const auto down = static_cast<int>(std::bit_floor<unsigned>(groups));
  TileLaunch launch = {
      .ranges = job.ranges,
      .steps_each = steps_each,
      .width = funcs::Divisor(width),
      .groups = groups,
      .down = down,
      .longest_short = routing.act_large() ? 3 : kWarpRowsEach * down,
      .buffer_bytes = static_cast<int>(
          funcs::RoundUp(steps_each * width * types.widest(), funcs::kMaxWordBytes) +
          funcs::kMaxWordBytes),
      .is_mean = job.is_mean,
      .empty_gives_zero = job.empty_gives_zero,
      .order = job.order,
      .per_range = job.per_range != nullptr ? const_cast<void*>(job.per_range->data()) : nullptr,
      .spread = types.outputs > 0 ? job.loop.base[0] : nullptr};
  for (int k = 0; k < inputs; ++k) launch.inputs[k] = job.loop.base[types.outputs + k];
  const std::shared_ptr<void> workspace =
      CutTiles(context, kernels.total_bytes, *job.error, &launch);
  Grid grid = {.blocks = launch.tiles,
               .shared_bytes = std::max(inputs, 1) * launch.buffer_bytes + launch.starts_bytes(),
               .start = Grid::kEarly};
  kernels.tile_ranges(context, grid, &launch, program);
  if (kernels.tile_crossings.entry != nullptr)
    kernels.tile_crossings(context, CrossingsGrid(launch), &launch, program);
  grid.shared_bytes = 0;
  if (kernels.tile_ends.entry != nullptr) kernels.tile_ends(context, grid, &launch, program);
  return true;
}

}  // namespace phi::inline v1::gpu
