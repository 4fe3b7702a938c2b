// Chooses an Interleaving's route, and has the kernels of the runs route.
#include "phi/kernels/gpu/parts.h"

#include <algorithm>
#include <utility>

#include "phi/kernels/gpu/runs.cuh"

namespace phi::inline v1::gpu {
namespace {

using funcs::Interleaving;

// A part's extra is its pitch.
template <int kUnit, int kCapacity>
__global__ void __launch_bounds__(kBlockThreads)
    JoinRunsKernel(std::byte* whole, int bytes, funcs::Divisor row_bytes,
                   const __grid_constant__ PartTable<kCapacity> table) {
  WriteRuns<kUnit>(whole, bytes, blockIdx.x, 0, [&](uint32_t at) -> Run {
    const int row = row_bytes.Split(at);
    const int number = table.Find(&PartTable<kCapacity>::Part::column, at);
    const auto& part = table.parts[number];
    return {part.data + int64_t{row} * part.extra + (at - part.column),
            static_cast<int>(table.parts[number + 1].column - at)};
  });
}

// A part's extra is its first block.
template <int kUnit, int kCapacity>
__global__ void __launch_bounds__(kBlockThreads)
    SplitRunsKernel(const std::byte* whole, int rows, int row_bytes,
                    const __grid_constant__ PartTable<kCapacity> table) {
  const int number = table.Find(&PartTable<kCapacity>::Part::extra, blockIdx.x);
  const auto& part = table.parts[number];
  const uint32_t run = table.RunOf(number);
  WriteRuns<kUnit>(part.data, rows * run, blockIdx.x - part.extra, 0, [&](uint32_t at) -> Run {
    const uint32_t column = at % run;
    return {whole + (at / run * row_bytes + part.column + column), static_cast<int>(run - column)};
  });
}

template <int kUnit, int kCapacity>
void MoveRows(const GPUContext& context, const Interleaving& job, int64_t first_row, int rows) {
  std::byte* const whole = job.whole + first_row * job.row_bytes;
  const auto row_bytes = static_cast<int>(job.row_bytes);
  if (job.direction == funcs::kJoin) {
    const PartTable<kCapacity> table(job, first_row, [](const Interleaving::Part* part) {
      return part != nullptr ? static_cast<int>(part->pitch) : 0;
    });
    return Launch(context, JoinRunsKernel<kUnit, kCapacity>,
                  RunsBlocks(whole, rows * job.row_bytes), whole, rows * row_bytes,
                  funcs::Divisor(row_bytes), table);
  }
  int64_t blocks = 0;
  const PartTable<kCapacity> table(job, first_row, [&](const Interleaving::Part* part) {
    const int64_t own =
        part != nullptr ? RunsBlocks(part->data + first_row * part->pitch, rows * part->run) : 0;
    return static_cast<int>(std::exchange(blocks, blocks + own));
  });
  Launch(context, SplitRunsKernel<kUnit, kCapacity>, blocks, whole, rows, row_bytes, table);
}

// One row's parts need not go together.
void MoveInGroups(const GPUContext& context, const Interleaving& job) {
  Interleaving group = {job.direction, job.whole, 1, 0};
  const auto flush = [&] {
    funcs::RunInterleaving(context, group);
    group = {job.direction, group.whole + group.row_bytes, 1, 0};
  };
  for (Interleaving::Part part : job.parts) {
    while (part.run > 0) {
      if (group.parts.size() == kMostParts || group.row_bytes == kMaxLaunchSteps) flush();
      const int64_t run = std::min(part.run, kMaxLaunchSteps - group.row_bytes);
      group.parts.push_back({part.data, run, run});
      group.row_bytes += run;
      part = {part.data + run, part.run - run};
    }
  }
  flush();
}

}  // namespace
}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

bool RunInterleaving(const GPUContext& context, const Interleaving& job) {
  if (job.parts.size() > gpu::kMostParts || job.row_bytes > gpu::kMaxLaunchSteps) {
    if (job.rows != 1 || job.batches != 1) return false;
    gpu::MoveInGroups(context, job);
    return true;
  }
  const Routing routing(context.route_probe());
  const int word = job.WidestWord();
  // Whole packs are gathered well however short the runs, but a split would read parts of sectors.
  const int64_t short_run = word < kMaxWordBytes      ? gpu::kShortRunBytes
                            : job.direction == kSplit ? gpu::kLineBytes
                                                      : 0;
  const bool has_short_runs = job.rows > 1 && job.row_bytes < short_run * std::ssize(job.parts);
  if ((job.batches > 1 || routing.Wants(copy_route::kInterleave, has_short_runs)) &&
      gpu::InterleaveInTiles(context, job, word)) {
    routing.Record(copy_route::kInterleave, 2);
    return true;
  }
  const auto suits = [&](const Interleaving::Part& part) {
    return job.direction == kJoin ? std::in_range<int>(part.pitch) : part.pitch == part.run;
  };
  if (job.batches > 1 || !std::ranges::all_of(job.parts, suits)) return false;
  routing.Record(copy_route::kRuns, 2);
  const int64_t rows_each = std::max<int64_t>(gpu::LaunchSteps(routing) / job.row_bytes, 1);
  for (int64_t row = 0; row < job.rows; row += rows_each) {
    gpu::VisitUnit(word, [&](auto unit) {
      gpu::VisitCapacity(job.parts.size(), [&](auto capacity) {
        gpu::MoveRows<decltype(unit)::value, capacity>(
            context, job, row, static_cast<int>(std::min(rows_each, job.rows - row)));
      });
    });
  }
  return true;
}

}  // namespace phi::inline v1::funcs
