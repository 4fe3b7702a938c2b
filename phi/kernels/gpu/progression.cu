#include "phi/kernels/funcs/progression.h"

#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::funcs {
namespace {

template <typename T>
__global__ void __launch_bounds__(gpu::kBlockThreads)
    ProgressionKernel(Progression<T> numbers, T* out, int64_t count, int64_t stride) {
  using C = typename Progression<T>::C;
  const int64_t first =
      int64_t{blockIdx.x} * gpu::kProgressionTurns * gpu::kBlockThreads + threadIdx.x;
  PHI_UNROLL
  for (int offset = 0; offset < gpu::kProgressionTurns * gpu::kBlockThreads;
       offset += gpu::kBlockThreads) {
    if (first + offset < count)
      out[(first + offset) * stride] = numbers.At(static_cast<C>(first) + offset);
  }
}

}  // namespace

template <typename T>
void WriteProgression(const GPUContext& context, const Progression<T>& numbers, DenseTensor* out) {
  gpu::Launch(context, ProgressionKernel<T>,
              CeilDiv(out->numel(), gpu::kProgressionTurns * gpu::kBlockThreads), numbers,
              out->data<T>(), out->numel(), out->strides()[0]);
}

#define PHI_OF_NUMBERS(NAME, T) PHI_INSTANTIATE_PROGRESSION(GPUContext, T)
PHI_FOR_EACH_NUMERIC_TYPE(PHI_OF_NUMBERS)

}  // namespace phi::inline v1::funcs
