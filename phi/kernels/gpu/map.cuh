#pragma once

#include "phi/kernels/funcs/engines.h"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/map_plan.h"
#include "phi/kernels/gpu/packs.cuh"
#include "phi/kernels/gpu/prefetch.h"

// The elementwise engine: one kernel for each functor, whatever the layout, and a second for small
// calls with many operands.
namespace phi::inline v1::gpu {

template <typename Functor, typename C>
PHI_INLINE void ApplyOrFail(const Functor& functor, C* out, const C* in,
                            const DataErrorFlag& failure) {
  bool failed = false;
  functor(out, in, failed);
  if (!failed) return;
  failure.Raise();
  for (int k = 0; k < Functor::kOutputs; ++k) out[k] = C{};
}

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
    packs.Apply([&](int /*lane*/, C* out, const C* in) { ApplyOrFail(functor, out, in, failure); });
    packs.Store(operands, index, 0, operands.count);
  }
}

template <typename Functor>
__global__ void __launch_bounds__(kSmallLoopThreads)
    MapElementsKernel(const __grid_constant__ SmallLoop<Functor::kOperands> loop, Functor functor,
                      DataErrorFlag failure) {
  using C = typename Functor::C;
  constexpr int kRank = decltype(loop)::kRank;
  uint32_t index[kRank] = {blockIdx.x * kSmallLoopThreads + threadIdx.x};
  if (index[0] >= loop.count) return;
  PHI_UNROLL
  for (int axis = 1; axis < kRank; ++axis)
    index[axis] = loop.sizes[axis - 1].Split(index[axis - 1]);
  const auto element = [&](auto k) {
    int offset = 0;
    PHI_UNROLL
    for (int axis = 0; axis < kRank; ++axis)
      offset += static_cast<int>(index[axis]) * loop.of[k].strides[axis];
    return reinterpret_cast<typename Functor::template Stored<decltype(k)::value>*>(
        loop.of[k].base + offset);
  };
  C values[Functor::kOperands];
  funcs::ForEachConstant<Functor::kOutputs, Functor::kOperands>([&](auto k) {
    // A host's bool may be any byte.
    if constexpr (std::is_same_v<decltype(element(k)), bool*>) {
      values[k] = static_cast<C>(*reinterpret_cast<const uint8_t*>(element(k)) != 0);
    } else {
      values[k] = static_cast<C>(*element(k));
    }
  });
  ApplyOrFail(functor, values, values + Functor::kOutputs, failure);
  funcs::ForEachConstant<0, Functor::kOutputs>([&](auto k) {
    if (loop.of[k].base != nullptr)
      *element(k) = math::Convert<std::remove_pointer_t<decltype(element(k))>>(values[k]);
  });
}

}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

template <typename Functor>
void RunMap(const GPUContext& context, const OperandLoop& loop, const Functor& functor) {
  gpu::MapKernels kernels = {gpu::Erase(gpu::MapKernel<Functor, gpu::LanesOf(Functor::kTypes)>),
                             {}};
  if constexpr (Functor::kOperands >= gpu::kManyOperands)
    kernels.elements = gpu::Erase(gpu::MapElementsKernel<Functor>);
  gpu::RunMapKernel(context, loop, Functor::kTypes, kernels, &functor, Functor::kFailure);
}

}  // namespace phi::inline v1::funcs
