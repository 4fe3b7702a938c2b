#include "phi/kernels/funcs/accumulate_impl.h"
#include "phi/kernels/gpu/copy_plan.h"
#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::funcs {

template <typename Functor>
__global__ void __launch_bounds__(gpu::kBlockThreads)
    ForEachKernel(std::byte* first, std::byte* second, uint32_t count, Functor functor,
                  const __grid_constant__ IndexWalker<2> walker) {
  const uint32_t index = blockIdx.x * gpu::kBlockThreads + threadIdx.x;
  if (index >= count) return;
  const Offsets<2> offsets = walker.At(index);
  functor(first + offsets.of[0], second + offsets.of[1]);
}

template <>
struct LoopDriver<GPUContext> {
  static constexpr int kLanes = 4;

  template <typename Functor>
  static void Run(const GPUContext& context, const StridedLoop<2>& loop, Functor functor) {
    ForEachPiece(
        loop, gpu::LaunchSteps(Routing(context.route_probe())), [&](const StridedLoop<2>& piece) {
          gpu::Launch(context, ForEachKernel<Functor>, CeilDiv(piece.count(), gpu::kBlockThreads),
                      piece.base[0], piece.base[1], static_cast<uint32_t>(piece.count()), functor,
                      IndexWalker<2>(piece));
        });
  }
};

template void AddInto(const GPUContext&, const TensorView&, const TensorView&);
template void SumTo(const GPUContext&, const TensorView&, const TensorView&);

}  // namespace phi::inline v1::funcs
