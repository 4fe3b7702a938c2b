// The region engine's forward direction.
#include <algorithm>
#include <span>

#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/gpu/roi_pooler.cuh"

namespace phi::inline v1::gpu {
namespace {

// The job on some of its channels, which are first copied to `memory` with channels last, and
// room for `pitch` of them.
funcs::RoiJob Packed(const GPUContext& context, funcs::RoiJob job, int first, int count, int pitch,
                     void* memory) {
  const int64_t width = SizeOf(job.dtype);
  job.channels = count;
  for (funcs::Planes* planes : {&job.pooled, &job.arg_max}) {
    if (planes->data != nullptr) planes->data = planes->At(0, first);
  }
  auto* next = static_cast<std::byte*>(memory);
  for (funcs::RoiLevel& level : std::span(job.levels, job.level_count)) {
    const auto view_of = [&](const funcs::Planes& planes, int channel) {
      return funcs::TensorView(planes.At(0, channel),
                               {job.dtype,
                                {job.images, count, level.size[0], level.size[1]},
                                {planes.item_stride / width, planes.channel_stride / width,
                                 planes.stride[0] / width, planes.stride[1] / width}});
    };
    const int64_t cell = pitch * width;
    const funcs::Planes packed = {
        next, cell * level.size[0] * level.size[1], width, {cell * level.size[1], cell}};
    funcs::Copy(context, view_of(packed, 0), view_of(level.planes, first));
    level.planes = packed;
    next += job.images * packed.item_stride;
  }
  return job;
}

template <typename T, int kLanes>
Kernel PoolerFor(funcs::RoiKind kind) {
  return Erase(kind == funcs::RoiKind::kMax ? GatherRegionsKernel<T, kLanes, true>
                                            : GatherRegionsKernel<T, kLanes, false>);
}

template <typename T>
void Gather(const GPUContext& context, const funcs::RoiJob& job, DenseTensor* dots) {
  constexpr DataType kSums = kDataTypeOf<funcs::ComputeType<T>>;
  BoxIndex index = {};
  const std::shared_ptr<void> index_memory = IndexBoxes(context, job, &index);
  if (job.boxes == 0 || job.channels == 0) {
    if (dots != nullptr) *dots = context.Empty(kSums, {job.boxes, 0});
    return;
  }

  GatherPlan plan =
      PlanGather(job, context.multiprocessor_count(), funcs::Routing(context.route_probe()));
  PoolLaunch& launch = plan.launch;
  const int warps = plan.threads / kWarpThreads;
  CheckedBlocks(plan.BlocksABox(job.channels) * std::max(job.boxes, warps));
  launch.boxes = index.boxes;
  if (dots != nullptr) {
    launch.dots_a_box = static_cast<int>(plan.BlocksABox(job.channels) * warps);
    *dots = context.Empty(kSums, {job.boxes, launch.dots_a_box});
    launch.dots = dots->data();
  }
  const Kernel kernel = plan.is_wide
                            ? PoolerFor<T, funcs::kMaxWordBytes / sizeof(T)>(job.sampling.kind)
                            : PoolerFor<T, 1>(job.sampling.kind);
  const int shared_bytes = plan.stage_bytes + sizeof(typename BlockPooler<T, 1, false>::Tables);
  const auto run = [&](const funcs::RoiJob& part) {
    kernel(
        context,
        {plan.BlocksABox(part.channels) * job.boxes, plan.threads, shared_bytes, 1, Grid::kEarly},
        &part, &launch);
  };
  if (plan.packed_channels == 0) return run(job);

  const std::shared_ptr<void> memory =
      context.Workspace(job.cells() * plan.packed_channels * sizeof(T));
  for (int first = 0; first < job.channels; first += plan.packed_channels) {
    launch.first_channel_block = static_cast<int>(first / launch.channels.value());
    run(Packed(context, job, first, std::min(plan.packed_channels, job.channels - first),
               plan.packed_channels, memory.get()));
  }
}

}  // namespace
}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

void GatherRegions(const GPUContext& context, const RoiJob& job, DenseTensor* dots) {
  VisitFloating(job.dtype,
                [&]<typename T>(std::type_identity<T>) { gpu::Gather<T>(context, job, dots); });
}

}  // namespace phi::inline v1::funcs
