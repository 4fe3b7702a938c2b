#include "phi/kernels/funcs/copy.h"

#include "phi/kernels/cpu/copy_loops.h"
#include "phi/kernels/cpu/copy_plan.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/cpu/transpose.h"
#include "phi/kernels/funcs/copy_backend.h"
#include "phi/kernels/funcs/interleaving.h"

namespace phi::inline v1::funcs {

void RunCopy(const CPUContext& context, const CopyJob& job) {
  const Routing routing(context.route_probe());
  if (!job.has_holes() && routing.Wants(copy_route::kInterleave, job.bytes() > cpu::kTinyBytes)) {
    const auto parts = AsInterleaving(job, cpu::kMostInterleavedChannels);
    if (parts && RunInterleaving(context, *parts)) return;
  }
  const cpu::CopyPlan plan = cpu::PlanCopy(job, routing);
  routing.Record(plan.route, plan.slice ? plan.slice->rank : job.loop.rank);
  if (plan.slice) return RunEigen(context, *plan.slice, job.zeroed);
  if (plan.route == copy_route::kTile) {
    ZeroBytes(context, job.zeroed);
    return cpu::Transpose(context, *plan.tiles);
  }

  const cpu::CopyLoops& loops = cpu::CopyLoopsFor(context.isa());
  if (plan.route == copy_route::kWalk) {
    ZeroBytes(context, job.zeroed);
    cpu::ParallelByTraffic(context, job.loop.count(), plan.traffic,
                           [&](int64_t begin, int64_t end) { loops.walk(job, begin, end); });
  } else {
    cpu::ParallelByTraffic(context, job.written().size(), plan.traffic,
                           [&](int64_t begin, int64_t end) { loops.weave(job, plan, begin, end); });
  }
}

void RunCopies(const CPUContext& context, std::span<const CopyJob> jobs) {
  for (const CopyJob& job : jobs) RunCopy(context, job);
}

void ZeroBytes(const CPUContext& context, ByteSpan memory) {
  if (memory.size() == 0) return;
  const cpu::CopyLoops& loops = cpu::CopyLoopsFor(context.isa());
  const bool stream = cpu::ShouldStream(memory.size(), Routing(context.route_probe()));
  cpu::ParallelByTraffic(context, memory.size(), memory.size(), [&](int64_t begin, int64_t end) {
    loops.copy_run(memory.begin + begin, nullptr, end - begin, stream);
    if (stream) loops.fence();
  });
}

void RunFill(const CPUContext& context, const TensorView& destination, const void* element) {
  const TensorView source(element, {destination.dtype, {}});
  RunCopy(context, CopyJob(destination, source.BroadcastTo(destination.dims)));
}

std::optional<EigenSlice> AsBatchEntry(const CPUContext& /*context*/, const CopyJob& job) {
  const bool is_one_run = job.loop.count() == 1;
  if (job.bytes() >= cpu::kGrainBytes || (job.run < cpu::kCacheLine && !is_one_run))
    return std::nullopt;
  return AsEigenSlice(job, 1);
}

DenseTensor FromHost(const CPUContext& /*context*/, const void* elements,
                     const DenseTensorMeta& meta) {
  return DenseTensor::Borrow(elements, meta);
}

}  // namespace phi::inline v1::funcs
