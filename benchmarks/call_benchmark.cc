// Elementwise ops and reductions through each C and C++ interface, from a tiny call to beyond the
// caches.
#include <benchmark/benchmark.h>

#include <array>

#include "phi/api.h"
#include "phi/capi/dl_tensor.h"
#include "phi/capi/phi.h"
#include "phi/core/kernel_factory.h"
#include "phi/kernels/add_kernel.h"
#include "phi/kernels/sum_kernel.h"

namespace phi {
namespace {

enum Interface : char { kKernel, kBoxed, kC, kApi };

DLTensor Describe(const DenseTensor& tensor) {
  return {const_cast<void*>(tensor.data()),
          ToDLDevice(tensor.place()),
          tensor.dims().size(),
          ToDLType(tensor.dtype()),
          const_cast<int64_t*>(tensor.dims().Get()),
          nullptr,
          0};
}

// A square plus a row, or the sums of its rows.
template <typename Context, bool kIsSum, Interface kInterface>
void Call(benchmark::State& state) {
  if (Context::kBackend == Backend::GPU && GetGPUDeviceCount() == 0)
    return state.SkipWithError("no GPU");
  const Context context;
  const DenseTensor x = api::full(context, {state.range(0), state.range(0)}, 1);
  const DenseTensor y = api::full(context, {state.range(0)}, 1);
  const auto through_api = [&] {
    return kIsSum ? api::sum(context, x, {1}) : api::add(context, x, y);
  };
  DenseTensor out = through_api();
  const Kernel& kernel = KernelFactory::Instance().SelectKernel(kIsSum ? "sum" : "add",
                                                                {Context::kBackend, x.dtype()});
  KernelContext boxed(&context);
  boxed.EmplaceBackInput(&x);
  if (kIsSum) {
    for (const Attribute& attribute :
         {Attribute(IntArray{1}), Attribute(DataType::UNDEFINED), Attribute(false)})
      boxed.EmplaceBackAttr(attribute);
  } else {
    boxed.EmplaceBackInput(&y);
  }
  boxed.EmplaceBackOutput(&out);

  const PhiOp* op = nullptr;
  phi_find_op(kIsSum ? "sum" : "add", &op);
  const std::array tensors = {Describe(x), Describe(y), Describe(out)};
  const auto value = [&](int i) { return PhiValue{PHI_TENSOR, 0, {.tensors = &tensors[i]}}; };
  const int64_t axis = 1;
  const std::array values = {
      value(0), kIsSum ? PhiValue{PHI_INTS, 1, {.integers = &axis}} : value(1), value(2)};

  constexpr int kCalls = 100;
  while (state.KeepRunningBatch(kCalls)) {
    for (int call = 0; call < kCalls; ++call) {
      if (kInterface == kBoxed) kernel(&boxed);
      if (kInterface == kC && phi_run(op, values.data(), 2, &values[2], 1, nullptr) != PHI_OK)
        return state.SkipWithError(phi_last_error());
      if (kInterface == kApi) through_api();
      if (kInterface != kKernel) continue;
      kIsSum ? SumKernel<float>(context, x, {1}, DataType::UNDEFINED, false, &out)
             : AddKernel<float>(context, x, y, &out);
    }
    context.Wait();
  }
}

#define PHI_CALLS(Context, name, is_sum, interface) \
  BENCHMARK(Call<Context, is_sum, k##interface>)    \
      ->Name(#name "/" #Context "/" #interface)     \
      ->Arg(32)                                     \
      ->Arg(517)                                    \
      ->Arg(4099)                                   \
      ->UseRealTime()
#define PHI_INTERFACES(Context, name, is_sum) \
  PHI_CALLS(Context, name, is_sum, Kernel);   \
  PHI_CALLS(Context, name, is_sum, Boxed);    \
  PHI_CALLS(Context, name, is_sum, C);        \
  PHI_CALLS(Context, name, is_sum, Api)
PHI_INTERFACES(CPUContext, Add, false);
PHI_INTERFACES(CPUContext, Sum, true);
#ifdef PHI_WITH_CUDA
PHI_INTERFACES(GPUContext, Add, false);
PHI_INTERFACES(GPUContext, Sum, true);
#endif

}  // namespace
}  // namespace phi
