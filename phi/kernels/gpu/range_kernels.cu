#include "phi/kernels/gpu/range_kernels.h"

#include <cooperative_groups.h>

#include <algorithm>

#include "phi/kernels/funcs/segment_job.h"
#include "phi/kernels/gpu/grid_loop.cuh"
#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::gpu {
namespace {

using funcs::CeilDiv;
using funcs::RangeIndex;

__global__ void MarkKernel(funcs::Ranges ranges, const __grid_constant__ Pyramid pyramid) {
  ForEachInGrid(ranges.count, [&](int64_t i) {
    const auto range = ranges[i];
    for (Pyramid::Runs runs = {0, pyramid.levels, range.begin, range.end}; runs.begin < runs.end;) {
      runs = pyramid.TakeEnds(runs, [&](int level, int64_t begin, int count) {
        for (int at = 0; level > 0 && at < count; ++at)
          pyramid.marks[pyramid.starts[level] + begin + at] = 1;
      });
    }
  });
}

struct IndexMemory {
  RangeSummary* summary;
  RangeIndex::Span* spans;
  // Each has room for one int a range, unless the ranges must rise.
  int* first;
  int* second;
  int* counts;
  int* findings;
};

enum Finding : int { kBad = 1, kOverlaps = 2, kUnsorted = 4 };

__device__ int AnyInBlock(int findings) {
  int all = 0;
  for (const int finding : {kBad, kOverlaps, kUnsorted})
    all |= __syncthreads_or(findings & finding) != 0 ? finding : 0;
  return all;
}

// A stable merge sort, in which each element finds its own place. Returns the buffer that holds the
// order, and leaves the other in `spare`.
__device__ int* SortByBeginning(const RangeIndex::Span* spans, int count, int* from, int*& spare) {
  const auto grid = cooperative_groups::this_grid();
  ForEachInGrid(count, [&](int64_t i) { from[i] = static_cast<int>(i); });
  for (int64_t run = 1; run < count; run *= 2) {
    grid.sync();
    ForEachInGrid(count, [&](int64_t i) {
      const int64_t other = (i & -run) ^ run;
      const int limit = spans[from[i]].begin - (other > i ? 1 : 0);
      const int64_t before =
          funcs::PartitionPoint(other, min(other + run, int64_t{count}),
                                [&](int64_t at) { return spans[from[at]].begin <= limit; }) -
          other;
      spare[(i & ~run) + before] = from[i];
    });
    int* const sorted = spare;
    spare = from;
    from = sorted;
  }
  grid.sync();
  return from;
}

__device__ void BuildReaches(const RangeIndex& index, int count, int* reaches) {
  const auto grid = cooperative_groups::this_grid();
  ForEachInGrid(count, [&](int64_t i) { reaches[i] = index.spans[index.RangeAt(i)].reach(); });
  for (int64_t half = 1; 2 * half <= count; half *= 2) {
    grid.sync();
    ForEachInGrid(count / (2 * half), [&](int64_t i) {
      int* const last = reaches + (i + 1) * 2 * half - 1;
      *last = max(*last, last[-half]);
    });
  }
}

// Only the device knows whether the ranges need sorting, so one kernel has every stage.
__global__ void __launch_bounds__(kMaxBlockThreads)
    IndexKernel(funcs::Ranges ranges, RowTiles tiles, IndexMemory memory, DataErrorFlag failure) {
  const auto count = static_cast<int>(ranges.count);
  int findings = 0;
  ForEachInGrid(count, [&](int64_t i) {
    const auto range = ranges[i];
    const auto span = memory.spans[i] = RangeIndex::SpanOf(range, tiles.first_row, tiles.rows);
    const auto before =
        i > 0 ? RangeIndex::SpanOf(ranges[i - 1], tiles.first_row, tiles.rows) : RangeIndex::Span{};
    findings |= (range.is_bad ? kBad : 0) | (span.begin < before.end ? kOverlaps : 0) |
                (span.begin < before.begin ? kUnsorted : 0);
  });
  findings = AnyInBlock(findings);
  if (threadIdx.x == 0) memory.findings[blockIdx.x] = findings;
  cooperative_groups::this_grid().sync();
  findings = AnyInBlock(threadIdx.x < gridDim.x ? memory.findings[threadIdx.x] : 0);

  const bool is_bad = (findings & kBad) != 0;
  RangeIndex index = {memory.spans, nullptr, nullptr};
  if (!is_bad && (findings & kOverlaps) != 0) {
    if ((findings & kUnsorted) != 0)
      index.order = SortByBeginning(memory.spans, count, memory.first, memory.second);
    BuildReaches(index, count, memory.second);
    index.reaches = memory.second;
  }
  ForEachInGrid(2 * int64_t{tiles.count}, [&](int64_t i) {
    const int64_t step =
        i % 2 == 0 ? i / 2 * tiles.steps_each - tiles.slack : (i / 2 + 1) * tiles.steps_each - 1;
    memory.counts[i] =
        is_bad ? 0
               : index.CountUpTo(static_cast<int>(max(step, int64_t{0})) / tiles.width, 0, count);
  });
  if (blockIdx.x > 0 || threadIdx.x > 0) return;
  *memory.summary = {index, is_bad};
  if (is_bad) failure.Raise();
}

}  // namespace

void MarkPyramid(const GPUContext& context, const funcs::Ranges& ranges, const Pyramid& pyramid) {
  const DeviceGuard guard(context.GetPlace().GetDeviceId());
  PADDLE_ENFORCE_GPU_SUCCESS(
      cudaMemsetAsync(pyramid.marks, 0, pyramid.starts[pyramid.levels], context.stream()));
  Launch(context, MarkKernel, BlocksFor(ranges.count), ranges, pyramid);
}

std::shared_ptr<void> IndexRanges(const GPUContext& context, const funcs::SegmentJob& job,
                                  const RowTiles& tiles, SpreadLaunch* launch) {
  const int64_t count = job.ranges.count;
  const int64_t blocks =
      std::clamp<int64_t>(CeilDiv(std::max<int64_t>(count, 2 * tiles.count), kMaxBlockThreads), 1,
                          context.multiprocessor_count());
  const int64_t sorted = job.ranges.must_rise ? 0 : count;
  std::shared_ptr<void> workspace =
      context.Workspace(sizeof(RangeSummary) + count * sizeof(RangeIndex::Span) +
                        (2 * sorted + 2 * tiles.count + blocks) * sizeof(int));
  IndexMemory memory;
  memory.summary = static_cast<RangeSummary*>(workspace.get());
  memory.spans = reinterpret_cast<RangeIndex::Span*>(memory.summary + 1);
  memory.first = reinterpret_cast<int*>(memory.spans + count);
  memory.second = memory.first + sorted;
  memory.counts = memory.second + sorted;
  memory.findings = memory.counts + 2 * tiles.count;
  const DataErrorFlag failure = context.ErrorFlag(*job.error);
  Erase(IndexKernel)(context,
                     {.blocks = blocks, .threads = kMaxBlockThreads, .start = Grid::kAllAtOnce},
                     &job.ranges, &tiles, &memory, &failure);
  launch->summary = memory.summary;
  launch->counts = memory.counts;
  return workspace;
}

}  // namespace phi::inline v1::gpu
