#pragma once

#include "phi/kernels/funcs/index_walker.h"
#include "phi/kernels/funcs/map_job.h"
#include "phi/kernels/funcs/word.h"
#include "phi/kernels/gpu/copy_plan.h"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/map_plan.h"

// The elementwise engine. A thread takes one 16-byte pack of each operand where the inner axis
// allows that, and otherwise one element.
namespace phi::inline v1::gpu {

template <int N>
struct MapLaunch {
  std::byte* base[N];
  // One bit an operand: it is constant along the inner axis; it is stored in the compute type.
  uint32_t repeated;
  uint32_t wide;
  uint32_t count;
  DataErrorFlag failure;
  funcs::IndexWalker<N> walker;
};

template <typename T, typename C, int kLanes>
__device__ void LoadLanes(const std::byte* address, bool repeated, C (&values)[kLanes]) {
  if (repeated) {
    for (C& value : values) value = static_cast<C>(*reinterpret_cast<const T*>(address));
    return;
  }
  const auto pack = BitCast<funcs::Pack<T, kLanes>>(
      *reinterpret_cast<const funcs::Word<sizeof(T) * kLanes>*>(address));
  PHI_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) values[lane] = static_cast<C>(pack.lane[lane]);
}

template <typename T, typename C, int kLanes>
__device__ void StoreLanes(std::byte* address, const C (&values)[kLanes]) {
  funcs::Pack<T, kLanes> pack;
  PHI_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) pack.lane[lane] = static_cast<T>(values[lane]);
  using Raw = funcs::Word<sizeof(pack)>;
  *reinterpret_cast<Raw*>(address) = BitCast<Raw>(pack);
}

template <typename Functor, int kLanes>
__global__ void __launch_bounds__(kBlockThreads)
    MapKernel(const __grid_constant__ MapLaunch<Functor::kOperands> launch, Functor functor) {
  using T = typename Functor::Element;
  using C = typename Functor::C;
  constexpr int kOperands = Functor::kOperands;
  const uint32_t index = blockIdx.x * kBlockThreads + threadIdx.x;
  if (index >= launch.count) return;
  const funcs::Offsets<kOperands> offsets = launch.walker.At(index);

  C values[kOperands][kLanes];
  PHI_UNROLL
  for (int k = Functor::kOutputs; k < kOperands; ++k) {
    const std::byte* address = launch.base[k] + offsets.of[k];
    const bool repeated = kLanes > 1 && (launch.repeated >> k & 1) != 0;
    (Functor::kBools >> k & 1) != 0 ? LoadLanes<bool>(address, repeated, values[k])
                                    : LoadLanes<T>(address, repeated, values[k]);
  }
  PHI_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) {
    C element[kOperands];
    bool failed = false;
    PHI_UNROLL
    for (int k = Functor::kOutputs; k < kOperands; ++k) element[k] = values[k][lane];
    functor(element, element + Functor::kOutputs, failed);
    if (failed) launch.failure.Raise();
    PHI_UNROLL
    for (int k = 0; k < Functor::kOutputs; ++k) values[k][lane] = failed ? C{} : element[k];
  }
  PHI_UNROLL
  for (int k = 0; k < Functor::kOutputs; ++k) {
    if (launch.base[k] == nullptr) continue;
    std::byte* address = launch.base[k] + offsets.of[k];
    if ((Functor::kBools >> k & 1) != 0) {
      StoreLanes<bool>(address, values[k]);
    } else {
      kIsSmallFloat<T> && (launch.wide >> k & 1) != 0 ? StoreLanes<C>(address, values[k])
                                                      : StoreLanes<T>(address, values[k]);
    }
  }
}

}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

template <typename Functor>
void RunMap(const GPUContext& context, const MapJob& job, const Functor& functor) {
  constexpr int kLanes = kMaxWordBytes / sizeof(typename Functor::Element);
  const auto run = [&](auto* kernel, const StridedLoop<kMaxOperands>& loop) {
    if (loop.count() == 0) return;
    ForEachPiece(loop, gpu::LaunchSteps(Routing(context.route_probe())), [&](const auto& piece) {
      gpu::MapLaunch<Functor::kOperands> launch = {{},
                                                   0,
                                                   0,
                                                   static_cast<uint32_t>(piece.count()),
                                                   context.ErrorFlag(Functor::kFailure),
                                                   IndexWalker<Functor::kOperands>(piece)};
      for (int k = 0; k < Functor::kOperands; ++k) {
        launch.base[k] = job.loop.base[k] != nullptr ? piece.base[k] : nullptr;
        launch.repeated |= (job.loop.inner().stride[k] == 0 ? 1U : 0U) << k;
        launch.wide |= (job.dtypes[k] == DataType::FLOAT32 ? 1U : 0U) << k;
      }
      gpu::Launch(context, kernel, CeilDiv(piece.count(), gpu::kBlockThreads), launch, functor);
    });
  };
  const gpu::MapParts parts = gpu::SplitIntoPacks(job, kLanes);
  run(gpu::MapKernel<Functor, kLanes>, parts.packed);
  run(gpu::MapKernel<Functor, 1>, parts.rest);
}

}  // namespace phi::inline v1::funcs
