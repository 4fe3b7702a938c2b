#include "phi/kernels/funcs/copy.h"

#include <array>
#include <cstring>

#include "phi/kernels/cpu/copy_loops.h"
#include "phi/kernels/cpu/copy_plan.h"
#include "phi/kernels/cpu/parallel.h"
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

void ZeroBytes(const CPUContext& context, ByteSpan memory) {
  if (memory.size() == 0) return;
  const cpu::CopyLoops& loops = cpu::CopyLoopsFor(context.isa());
  const bool stream = cpu::ShouldStream(memory.size(), Routing(context.route_probe()));
  cpu::ParallelByTraffic(context, memory.size(), memory.size(), [&](int64_t begin, int64_t end) {
    loops.copy_run(memory.begin + begin, nullptr, end - begin, stream);
    if (stream) loops.fence();
  });
}

// A fill is a copy from a short row of the element, repeated.
void RunFill(const CPUContext& context, const TensorView& destination, const void* element) {
  const TensorView source(element, {destination.dtype, {}});
  CopyJob job(destination, source.BroadcastTo(destination.dims));
  std::array<std::byte, cpu::kLongRunBytes / 2> row;
  auto& [size, stride] = job.loop.axes[job.loop.rank - 1];
  if (stride[kDst] != job.run || size == 1) return RunCopy(context, job);

  const int64_t width = job.run;
  const int64_t per_row = std::min<int64_t>(size, std::ssize(row) / width);
  for (int64_t i = 0; i < per_row; ++i) std::memcpy(&row[i * width], element, width);
  job.loop.base[kSrc] = row.data();
  CopyJob rest = job;
  const int64_t left_over = size % per_row;
  job.run = stride[kDst] = per_row * width;
  size /= per_row;
  RunCopy(context, job);
  if (left_over == 0) return;
  rest.loop.base[kDst] += size * job.run;
  rest.run = left_over * width;
  rest.loop.axes[rest.loop.rank - 1] = {1, {rest.run, 0}};
  RunCopy(context, rest);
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
