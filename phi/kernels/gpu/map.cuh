#pragma once

#include "phi/kernels/funcs/engines.h"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/map_plan.h"
#include "phi/kernels/gpu/packs.cuh"
#include "phi/kernels/gpu/prefetch.h"

// The elementwise engine: one kernel for each functor, whatever the layout.
namespace phi::inline v1::gpu {

template <typename Functor, int kLanes>
__global__ void __launch_bounds__(kBlockThreads)
    MapKernel(const __grid_constant__ Operands<Functor::kOperands> operands, PackOrder order,
              Functor functor, DataErrorFlag failure) {
  using C = typename Functor::C;
  using Packs = Packs<typename Functor::Shape, kLanes>;
  constexpr int kStride = kBlockThreads * kLanes;
  int index = order.FirstIndex<kLanes>(blockIdx.x, threadIdx.x, operands.count, operands.skew);
  const int end = min(index + order.turns * kStride, operands.count);
  if (order.prefetched != nullptr) {
#pragma unroll 1
    for (int next = index + kStride; next < end; next += kStride)
      PrefetchToL2(order.prefetched + int64_t{next} * order.prefetched_width);
  }
  Packs packs;
#pragma unroll 1
  for (index += index <= -kLanes ? kStride : 0; index < end; index += kStride) {
    packs.Load(operands, index);
    packs.Apply([&](int /*lane*/, C* out, const C* in) {
      bool failed = false;
      functor(out, in, failed);
      if (!failed) return;
      failure.Raise();
      for (int k = 0; k < Functor::kOutputs; ++k) out[k] = C{};
    });
    packs.Store(operands, index, 0, operands.count);
  }
}

}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

template <typename Functor>
void RunMap(const GPUContext& context, const OperandLoop& loop, const Functor& functor) {
  gpu::RunMapKernel(context, loop, Functor::kTypes,
                    gpu::Erase(gpu::MapKernel<Functor, gpu::LanesOf(Functor::kTypes)>), &functor,
                    Functor::kFailure);
}

}  // namespace phi::inline v1::funcs
