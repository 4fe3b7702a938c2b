// Slices through each C++ interface, from a tiny call to far beyond the caches.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>
#include <vector>

#include "phi/api.h"
#include "phi/core/kernel_factory.h"
#include "phi/kernels/strided_slice_grad_kernel.h"
#include "phi/kernels/strided_slice_kernel.h"

namespace phi {
namespace {

enum Interface : char { kKernel, kGradientKernel, kBoxed, kApi, kArray };

DenseTensor RandomSquare(const DeviceContext& context, int64_t side) {
  std::vector<float> values(side * side);
  std::ranges::generate(
      values, [random = std::minstd_rand()]() mutable { return static_cast<float>(random()); });
  DenseTensor tensor = context.Empty(DataType::FLOAT32, {side, side});
  context.Memcpy(tensor.data(), values.data(), values.size() * sizeof(float));
  context.Wait();
  return tensor;
}

// x[:, 1::step] of a square; for kArray, a copy of the square's rows as a TensorArray.
template <typename Context, Interface kInterface>
void Slice(benchmark::State& state) {
  if (Context::kBackend == Backend::GPU && GetGPUDeviceCount() == 0)
    return state.SkipWithError("no GPU");
  const Context context;
  const DenseTensor x = RandomSquare(context, state.range(0));
  const std::vector axes = {1};
  const IntArray starts = {1};
  const IntArray ends = {INT64_MAX};
  const IntArray steps = {state.range(1)};
  DenseTensor out = api::strided_slice(context, x, axes, starts, ends, steps);
  DenseTensor x_grad = api::strided_slice_grad(context, x, out, axes, starts, ends, steps);
  TensorArray rows;
  for (int64_t row = 0; kInterface == kArray && row < x.dims()[0]; ++row)
    rows.push_back(x.Slice(row, row + 1));

  const Kernel& kernel =
      KernelFactory::Instance().SelectKernel("strided_slice", {Context::kBackend, x.dtype()});
  KernelContext boxed(&context);
  boxed.EmplaceBackInput(&x);
  for (const Attribute& attribute : std::vector<Attribute>{axes, starts, ends, steps})
    boxed.EmplaceBackAttr(attribute);
  boxed.EmplaceBackOutput(&out);

  // Enough calls between waits that a GPU's queue stays full.
  constexpr int kBatch = 20;
  while (state.KeepRunningBatch(kBatch)) {
    for (int i = 0; i < kBatch; ++i) {
      if (kInterface == kKernel)
        StridedSliceKernel<float>(context, x, axes, starts, ends, steps, &out);
      if (kInterface == kGradientKernel)
        StridedSliceGradKernel<float>(context, x, out, axes, starts, ends, steps, &x_grad);
      if (kInterface == kBoxed) kernel(&boxed);
      if (kInterface == kApi) api::strided_slice(context, x, axes, starts, ends, steps);
      if (kInterface == kArray) api::slice_array(context, rows, {0}, ends);
    }
    context.Wait();
  }
  state.SetBytesProcessed(state.iterations() * (x.numel() + out.numel()) * int64_t{sizeof(float)});
}

void Sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"side", "step"})
      ->ArgsProduct({{32, 301, 1501, 8191}, {1, 2}})
      ->UseRealTime();
}

#define PHI_SLICE_BENCHMARKS(Context)                                \
  BENCHMARK_TEMPLATE(Slice, Context, kKernel)->Apply(Sizes);         \
  BENCHMARK_TEMPLATE(Slice, Context, kGradientKernel)->Apply(Sizes); \
  BENCHMARK_TEMPLATE(Slice, Context, kBoxed)->Apply(Sizes);          \
  BENCHMARK_TEMPLATE(Slice, Context, kApi)->Apply(Sizes);            \
  BENCHMARK_TEMPLATE(Slice, Context, kArray)->Args({100, 1})->UseRealTime()

PHI_SLICE_BENCHMARKS(CPUContext);
#ifdef PHI_WITH_CUDA
PHI_SLICE_BENCHMARKS(GPUContext);
#endif

}  // namespace
}  // namespace phi
