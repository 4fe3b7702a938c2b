#include "phi/kernels/gpu/reduce_launch.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <span>
#include <vector>

namespace phi::inline v1::gpu {
namespace {

using funcs::kTotals;
using funcs::OperandLoop;

// The outermost axis of that kind with more than one step, or -1.
int FirstAxis(const OperandLoop& loop, bool kept) {
  for (int axis = 0; axis < loop.rank; ++axis) {
    if (loop.axes[axis].size > 1 && (loop.axes[axis].stride[kTotals] != 0) == kept) return axis;
  }
  return -1;
}

template <typename Visit>
void ForEachHalf(const OperandLoop& loop, int axis, const Visit& visit) {
  const int64_t size = loop.axes[axis].size;
  // A round cut keeps the second half aligned.
  const auto cut = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size - 1)));
  for (const auto& [begin, end] : {std::pair(int64_t{0}, cut), std::pair(cut, size)}) {
    OperandLoop half = loop;
    half.Narrow(axis, begin, end);
    visit(half);
  }
}

class Launcher {
 public:
  Launcher(const GPUContext& context, const funcs::ReduceJob& job, const ReduceKernels& kernels,
           const void* program)
      : context_(context),
        job_(job),
        kernels_(kernels),
        program_(program),
        routing_(context.route_probe()),
        limit_(LaunchSteps(routing_)) {}

  // A loop too long for one launch is cut among its outputs if it can be, and else into parts that
  // each give partial totals.
  void Run(const OperandLoop& loop) const {
    if (loop.count() <= limit_) {
      const Part whole = Plan(loop, true);
      return RunParts({&whole, 1}, loop);
    }
    const int kept = FirstAxis(loop, true);
    const int reduced = FirstAxis(loop, false);
    if (kept >= 0 && (kept < reduced || funcs::LoopOfTotals(loop).count() > limit_ / 128))
      return ForEachHalf(loop, kept, [&](const OperandLoop& half) { Run(half); });
    std::vector<Part> parts;
    Cut(loop, &parts);
    RunParts(parts, loop);
  }

 private:
  struct Part {
    Operands<funcs::kMaxOperands> operands;
    ReducePlan plan;
    int64_t terms;
  };

  Part Plan(OperandLoop loop, bool is_whole) const {
    const ReduceTraits& traits = kernels_.traits;
    const funcs::ReduceShape shape =
        funcs::Regroup(&loop, LimitsOfLines(job_.ordered ? 0 : loop.count(), traits, routing_));
    const int max_cluster = is_whole ? kernels_.max_cluster : 0;
    Part part = {DescribeOperands(loop, traits.types, traits.lanes),
                 PlanReduce(shape, traits, context_.multiprocessor_count(), max_cluster, routing_),
                 shape.terms()};
    for (int k = 0; part.plan.route == route::kColumns && k < traits.types.count; ++k) {
      const ColumnsGeometry& columns = part.plan.geometry.columns;
      Operand& operand = part.operands.of[k];
      if (columns.alignment == 1) operand.is_dense = 0;
      operand.is_periodic = !operand.has_planes && operand.line_step == 0 &&
                            columns.period % operand.columns.value() == 0;
    }
    routing_.Record(part.plan.route, loop.rank);
    return part;
  }

  void Cut(const OperandLoop& loop, std::vector<Part>* parts) const {
    if (loop.count() <= limit_) return parts->push_back(Plan(loop, false));
    ForEachHalf(loop, FirstAxis(loop, false), [&](const OperandLoop& half) { Cut(half, parts); });
  }

  void Launch(const Part& part, const Sink& sink) const {
    const Kernel& kernel = part.plan.route == route::kRows      ? kernels_.rows
                           : part.plan.route == route::kColumns ? kernels_.columns
                                                                : kernels_.slabs;
    kernel(context_, part.plan.grid, &part.operands, &part.plan.geometry, program_, &sink);
  }

  void RunParts(std::span<const Part> parts, const OperandLoop& loop) const {
    const funcs::StridedLoop<1> totals = funcs::LoopOfTotals(loop);
    const auto outputs = static_cast<int>(totals.count());
    Sink sink = {nullptr,
                 outputs,
                 Sink::kBoth,
                 0,
                 job_.divisor,
                 job_.dtype,
                 Operand(totals, SizeOf(job_.dtype))};
    int splits = 0;
    for (const Part& part : parts) splits += part.plan.splits;
    if (splits == 1) return Launch(parts[0], sink);

    const int64_t split_bytes = int64_t{outputs} * kernels_.traits.total_bytes;
    const std::shared_ptr<void> partials = context_.Workspace(splits * split_bytes);
    sink.partials = partials.get();
    sink.phase = Sink::kGather;
    Sink own = sink;
    for (const Part& part : parts) {
      Launch(part, own);
      own.partials = static_cast<std::byte*>(own.partials) + part.plan.splits * split_bytes;
      own.position += part.terms;
    }
    Finish(splits, sink);
    if (!kernels_.traits.spreads) return;
    sink.phase = Sink::kSpread;
    for (const Part& part : parts) Launch(part, sink);
  }

  void Finish(int splits, const Sink& sink) const {
    int across = kMaxBlockThreads;
    while (across > 1 && (across >= 2 * sink.outputs || kMaxBlockThreads / across * 4 < splits) &&
           (across > 8 || sink.outputs < across * context_.multiprocessor_count())) {
      across /= 2;
    }
    const auto down =
        static_cast<int>(std::bit_ceil(static_cast<unsigned>(funcs::CeilDiv(splits, 4))));
    const int threads = std::clamp(across * down, kWarpThreads, kMaxBlockThreads);
    kernels_.finish(context_, {funcs::CeilDiv(sink.outputs, across), threads, 0, 1, Grid::kEarly},
                    &sink, &splits, &across);
  }

  const GPUContext& context_;
  const funcs::ReduceJob& job_;
  const ReduceKernels& kernels_;
  const void* program_;
  funcs::Routing routing_;
  int64_t limit_;
};

}  // namespace

void RunReduceKernels(const GPUContext& context, funcs::ReduceJob& job,
                      const ReduceKernels& kernels, const void* program) {
  funcs::FollowLargestInput(kernels.traits.types, &job);
  Launcher(context, job, kernels, program).Run(job.loop);
}

}  // namespace phi::inline v1::gpu
