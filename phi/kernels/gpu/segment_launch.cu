#include "phi/kernels/gpu/segment_launch.h"

#include <algorithm>
#include <bit>
#include <memory>

#include "phi/kernels/funcs/operands.h"
#include "phi/kernels/gpu/range_kernels.h"
#include "phi/kernels/gpu/segment_tiles.h"

namespace phi::inline v1::gpu {
namespace {

using funcs::CeilDiv;
using funcs::Divisor;
using funcs::OperandLoop;

// Some neighbouring axes of one operand.
funcs::StridedLoop<1> AxesOf(const OperandLoop& loop, int operand, int begin, int end) {
  funcs::StridedLoop<1> part;
  for (int axis = begin; axis < end; ++axis)
    part.axes[part.rank++] = {loop.axes[axis].size, {loop.axes[axis].stride[operand]}};
  part.MergeAxes();
  return part;
}

// How a launch's threads share a row.
struct Cut {
  // Rows at once, so that a thread has `rows_each` of a run of this length.
  int DownFor(int64_t length, int rows_each) const {
    return static_cast<int>(std::bit_floor<uint64_t>(
        std::clamp<int64_t>(length / rows_each, 1, kWarpThreads / across)));
  }

  const char* route;
  Kernel kernel;
  int64_t packs;
  int across;
};

class Gatherer {
 public:
  Gatherer(const GPUContext& context, const funcs::SegmentJob& job, const SegmentKernels& kernels,
           void* settled)
      : context_(context),
        job_(job),
        kernels_(kernels),
        routing_(context.route_probe()),
        element_bytes_(kernels.row_types.widest()),
        launch_{.width = static_cast<int>(job.width),
                .is_mean = job.is_mean,
                .empty_gives_zero = job.empty_gives_zero,
                .ranges = job.ranges,
                .failure = context.ErrorFlag(*job.error),
                .settled = settled,
                .order = job.order} {
    has_packs_ = job.width % kernels.lanes == 0;
    for (int k = kernels.row_types.outputs; k < kernels.row_types.count; ++k)
      launch_.inputs[k - kernels.row_types.outputs] = Describe(job.loop, k);
    if (settled == nullptr)
      launch_.results = Describe(funcs::LoopOver(job.per_range->dims(), {job.per_range}, {}), 0);
    launch_.is_one_run = job.width == 1 && launch_.inputs[0].row_stride == element_bytes_;
  }

  void Run(const void* program) {
    const Cut cut = ChooseCut(true, kWarpThreads);
    routing_.Record(cut.route, job_.loop.rank);
    const int down = cut.DownFor(job_.ranges.rows / job_.ranges.count, RangeRowsEach(job_.width));
    const std::shared_ptr<void> workspace = PlanPyramid(down);
    const Pyramid& pyramid = launch_.pyramid;
    if (pyramid.marks != nullptr) MarkPyramid(context_, job_.ranges, pyramid);
    for (int level = 1; level < pyramid.levels; ++level) {
      // Few entries take as long as one does, so narrow strips let more threads share each.
      const bool has_few = level > 1 || IsSmall();
      const Cut own = ChooseCut(false, has_few ? kLinePacks : kWarpThreads);
      Launch(level, pyramid.starts[level + 1] - pyramid.starts[level] - 1, own,
             own.DownFor(1 << pyramid.bits, has_few ? kReduceBatch : kRowsEachInEntry), program);
    }
    if (job_.outer * job_.ranges.count * cut.packs >= kFewResultPacks)
      return Launch(0, job_.ranges.count, cut, down, program);
    const Cut narrow = ChooseCut(false, kLinePacks);
    Launch(0, job_.ranges.count, narrow,
           narrow.DownFor(job_.ranges.rows / job_.ranges.count, RangeRowsEach(job_.width)),
           program);
  }

 private:
  // A small job's time is its launches and its longest chain of loads.
  bool IsSmall() const {
    return !routing_.act_large() &&
           job_.outer * job_.ranges.rows * job_.width * element_bytes_ <= kUnmarkedBytes;
  }

  Cut ChooseCut(bool may_be_wide, int widest) const {
    const auto cut = [&](const char* route, const Kernel& kernel, int lanes) -> Cut {
      const int64_t packs = CeilDiv(job_.width, lanes);
      return {route, kernel, packs, Across(packs, widest)};
    };
    if (may_be_wide && has_packs_ && kernels_.gather_wide.entry != nullptr && !IsSmall() &&
        job_.width >= kFewestWideColumns)
      return cut("wide", kernels_.gather_wide, kPickedLanes);
    if (has_packs_) return cut("packs", kernels_.gather_packs, kernels_.lanes);
    if (has_runs_ && kernels_.gather_spaced.entry != nullptr &&
        job_.width >= kFewestSpacedColumns && routing_.Wants("spaced", true))
      return cut("spaced", kernels_.gather_spaced, kernels_.lanes);
    return cut("elements", kernels_.gather_elements, 1);
  }

  RowTensor Describe(const OperandLoop& loop, int operand) {
    const auto outer = AxesOf(loop, operand, 0, job_.axis);
    const auto columns = AxesOf(loop, operand, job_.axis + 1, loop.rank);
    const int64_t row_stride = loop.axes[job_.axis].stride[operand];
    const int64_t step = columns.rank > 0 ? columns.inner().stride[0] : 0;
    int64_t misalignment = reinterpret_cast<int64_t>(loop.base[operand]) | row_stride;
    for (int axis = 0; axis < outer.rank; ++axis) misalignment |= outer.axes[axis].stride[0];
    has_runs_ &= columns.rank == 1 && step == element_bytes_;
    has_packs_ &= has_runs_ && misalignment % (kernels_.lanes * step) == 0;
    return {loop.base[operand],
            row_stride,
            step,
            columns.rank <= 1,
            funcs::IndexWalker<1>(outer),
            funcs::IndexWalker<1>(columns)};
  }

  // Packs along a strip: the cut that leaves fewest of a warp's threads idle.
  int Across(int64_t packs, int widest) const {
    if (packs <= widest / 2) return static_cast<int>(packs);
    int best = widest;
    for (int across = widest / 2; across >= (has_packs_ ? 8 : 16); across /= 2) {
      if (funcs::RoundUp(packs, across) * 8 < funcs::RoundUp(packs, best) * 7) best = across;
    }
    return best;
  }

  std::shared_ptr<void> PlanPyramid(int down) {
    Pyramid& pyramid = launch_.pyramid;
    const bool is_small = IsSmall();
    const int fewest = std::max(down * (is_small ? kRowsEachInEntry / 2 : kRowsEachInEntry),
                                kTermsAPartial * kernels_.total_bytes / element_bytes_);
    pyramid.bits = routing_.act_large() ? 2 : std::bit_width(static_cast<unsigned>(fewest - 1));
    pyramid.levels = 1;
    for (int64_t entries = job_.ranges.rows;
         entries > 2 << pyramid.bits && pyramid.levels < kMaxLevels; ++pyramid.levels) {
      entries >>= pyramid.bits;
      pyramid.starts[pyramid.levels + 1] = pyramid.starts[pyramid.levels] + entries + 1;
    }
    if (pyramid.levels == 1) return nullptr;
    const int64_t entries = pyramid.starts[pyramid.levels];
    const int64_t total_bytes = job_.outer * entries * job_.width * kernels_.total_bytes;
    std::shared_ptr<void> workspace = context_.Workspace(total_bytes + entries);
    pyramid.totals = workspace.get();
    if (!is_small) pyramid.marks = static_cast<uint8_t*>(workspace.get()) + total_bytes;
    return workspace;
  }

  void Launch(int level, int64_t entries, const Cut& cut, int down, const void* program) {
    const int across = cut.across;
    const int64_t strips = CeilDiv(cut.packs, across);
    launch_.level = level;
    launch_.strips = Divisor(strips);
    launch_.across = Divisor(across);
    launch_.group = Divisor(across * down);
    launch_.down = down;
    launch_.down_bits = std::countr_zero(static_cast<unsigned>(down));
    launch_.groups_in_warp = kWarpThreads / (across * down);
    const int64_t most = std::max<int64_t>(LaunchSteps(routing_) / strips, 1);
    const int64_t outer_each = std::max<int64_t>(most / entries, 1);
    for (int64_t outer = 0; outer < job_.outer; outer += outer_each) {
      for (int64_t entry = 0; entry < entries; entry += most) {
        launch_.first_outer = static_cast<int>(outer);
        launch_.first_entry = entry;
        launch_.entries = Divisor(std::min(most, entries - entry));
        launch_.items = static_cast<int>(std::min(outer_each, job_.outer - outer) *
                                         launch_.entries.value() * strips);
        const Grid grid = {.blocks = CeilDiv(launch_.items, launch_.groups_in_warp *
                                                                kGatherThreads / kWarpThreads),
                           .threads = kGatherThreads,
                           .start = launch_.pyramid.levels > 1 ? Grid::kEarly : Grid::kInTurn};
        cut.kernel(context_, grid, &launch_, program);
      }
    }
  }

  const GPUContext& context_;
  const funcs::SegmentJob& job_;
  const SegmentKernels& kernels_;
  funcs::Routing routing_;
  int element_bytes_;
  GatherLaunch launch_;
  bool has_runs_ = true;
  bool has_packs_;
};

}  // namespace

void RunSegmentKernels(const GPUContext& context, const funcs::SegmentJob& job,
                       const SegmentKernels& kernels, const void* program) {
  if (RunInTiles(context, job, kernels, program)) return;
  if (kernels.spread.entry == nullptr) return Gatherer(context, job, kernels, nullptr).Run(program);
  std::shared_ptr<void> settled;
  if (kernels.gather_packs.entry != nullptr && job.ranges.count > 0) {
    settled = context.Workspace(job.outer * job.ranges.count * job.width * kernels.total_bytes);
    Gatherer(context, job, kernels, settled.get()).Run(program);
  }
  SpreadOverRows(context, job, kernels, settled.get(), program);
}

}  // namespace phi::inline v1::gpu
