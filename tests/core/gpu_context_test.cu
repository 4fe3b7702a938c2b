// Streams, graphs and the status word, through a kernel written outside the library.
#include <cuda_runtime.h>

#include "phi/core/kernel_registry.h"
#include "phi/kernels/divide_kernel.h"
#include "tests/harness/kernel_test.h"
#include "tests/harness/slice_reference.h"

namespace outside {

constexpr phi::DataError kNegative = {phi::ErrorCode::OUT_OF_RANGE,
                                      "checked_root: x must not be negative"};

template <typename T>
__global__ void CheckedRoot(const T* x, T* out, phi::DataErrorFlag negative) {
  if (x[threadIdx.x] < 0) negative.Raise();
  out[threadIdx.x] = sqrt(x[threadIdx.x]);
}

template <typename T, typename Context>
void CheckedRootKernel(const Context& dev_ctx, const phi::DenseTensor& x, phi::DenseTensor* out) {
  out->Resize(x.dims());
  CheckedRoot<<<1, x.numel(), 0, dev_ctx.stream()>>>(x.data<T>(), dev_ctx.template Alloc<T>(out),
                                                     dev_ctx.ErrorFlag(kNegative));
}

__global__ void RaiseTwice(phi::DataErrorFlag flag) {
  flag.Raise();
  __threadfence_system();
  for (int i = 0; i < 20; ++i) __nanosleep(1000000);
  flag.Raise();
}

__global__ void FillLate(int32_t* data) {
  for (int i = 0; i < 20; ++i) __nanosleep(1000000);
  data[threadIdx.x] = static_cast<int32_t>(threadIdx.x);
}

}  // namespace outside

PD_REGISTER_KERNEL(checked_root, GPU, ALL_LAYOUT, outside::CheckedRootKernel, float, double) {}

namespace phi::test {
namespace {

class GpuContext : public KernelTest {
 protected:
  void SetUp() override {
    KernelTest::SetUp();
    if (!IsSkipped())
      ASSERT_EQ(cudaStreamCreateWithFlags(&side_, cudaStreamNonBlocking), cudaSuccess);
  }
  void TearDown() override {
    if (side_ != nullptr) cudaStreamDestroy(side_);
  }

  DenseTensor Root(float value) {
    const DenseTensor x = Tensor<float>({1}, {value});
    DenseTensor out;
    Call("checked_root", DataType::FLOAT32, {&x}, {}, {&out});
    return out;
  }

  cudaStream_t side_ = nullptr;
};
INSTANTIATE_TEST_SUITE_P(, GpuContext, testing::Values(Backend::GPU),
                         testing::PrintToStringParamName());

TEST_P(GpuContext, BadDataIsThrownOnceByWait) {
  Root(-1);
  EXPECT_REFUSED(context().Wait(), OUT_OF_RANGE, "checked_root: x must not be negative");
  EXPECT_EQ(Read(Root(9)), Array::Of<float>({1}, {3}));
}

TEST_P(GpuContext, BadDataIsThrownByTheNextCallOnThatContextOnly) {
  const DenseTensor out = Root(-1);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_NO_THROW(GPUContext().Wait());
  EXPECT_REFUSED(api::slice(context(), out, {}, {}, {}), OUT_OF_RANGE,
                 "checked_root: x must not be negative");
  EXPECT_NO_THROW(context().Wait());
}

TEST_P(GpuContext, BadDataIsThrownOnceThoughItsKernelIsStillRunning) {
  const GPUContext side(GPUPlace(), side_);
  outside::RaiseTwice<<<1, 1, 0, side_>>>(side.ErrorFlag(outside::kNegative));
  const auto keep_calling = [&] {
    while (cudaStreamQuery(side_) == cudaErrorNotReady) side.ThrowPendingError();
    side.ThrowPendingError();
  };
  EXPECT_REFUSED(keep_calling(), OUT_OF_RANGE, "x must not be negative");
  EXPECT_NO_THROW(side.Wait());
}

TEST_P(GpuContext, BadDataInAReplayedGraphIsThrownAndTheNextReplayIsRight) {
  const GPUContext side(GPUPlace(), side_);
  DenseTensor divisor = Tensor<int32_t>({1}, {0});
  DenseTensor out = Tensor<int32_t>({1}, {7});
  const DenseTensor six = Tensor<int32_t>({1}, {6});
  context().Wait();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(side_, cudaStreamCaptureModeGlobal), cudaSuccess);
  DivideKernel<int32_t>(side, six, divisor, &out);
  ASSERT_EQ(cudaStreamEndCapture(side_, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph), cudaSuccess);

  ASSERT_EQ(cudaGraphLaunch(replay, side_), cudaSuccess);
  EXPECT_REFUSED(side.Wait(), INVALID_ARGUMENT, "divide");
  side.Memcpy(divisor.data(), six.data(), sizeof(int32_t));
  ASSERT_EQ(cudaGraphLaunch(replay, side_), cudaSuccess);
  side.Wait();
  EXPECT_EQ(Read(out), Array::Of<int32_t>({1}, {1}));
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

TEST_P(GpuContext, KernelsQueueOnTheCallersStreamWithoutWaiting) {
  const GPUContext side(GPUPlace(), side_);
  DenseTensor x = side.Empty(DataType::INT32, {8});
  // The first launch of a kernel loads it, which may wait.
  api::set_value_(side, x, {}, {}, {}, {}, {}, {}, {}, {-1});
  api::slice(side, x, {0}, {5}, {kEnd});
  outside::FillLate<<<1, 8, 0, side_>>>(x.data<int32_t>());
  const DenseTensor out = api::slice(side, x, {0}, {5}, {kEnd});
  EXPECT_EQ(ReadArray(side, out), Array::Of<int32_t>({3}, {5, 6, 7}));
}

TEST_P(GpuContext, WorkspaceThatAStreamStillUsesIsNotGivenToAnother) {
  const GPUContext side(GPUPlace(), side_);
  const GPUContext other(GPUPlace(), cudaStreamPerThread);
  api::full(other, {8}, 0, DataType::INT32);
  outside::FillLate<<<1, 8, 0, side_>>>(static_cast<int32_t*>(side.Workspace(32).get()));
  const DenseTensor sevens = api::full(other, {8}, 7, DataType::INT32);
  side.Wait();
  EXPECT_EQ(ReadArray(other, sevens), Array::Of({8}, std::vector<int32_t>(8, 7)));
}

TEST_P(GpuContext, CallsCanBeCapturedAndReplayed) {
  const GPUContext side(GPUPlace(), side_);
  TestTensor x = Make(Array(DataType::INT32, {6}));
  TestTensor result = Make(DataType::INT32, {6});
  context().Wait();

  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(side_, cudaStreamCaptureModeGlobal), cudaSuccess);
  {
    const DenseTensor assigned =
        api::set_value(side, x.tensor(), {0}, {2}, {1}, {0}, {}, {}, {2}, {7, 8});
    const TensorArray copied = api::slice_array(side, {assigned, assigned}, {0}, {2});
    const DenseTensor part = api::strided_slice(side, copied[1], {0}, {1}, {kEnd}, {2});
    const DenseTensor spread = api::strided_slice_grad(side, assigned, part, {0}, {1}, {kEnd}, {2});
    api::set_value_with_tensor_(side, result.tensor(), spread, {}, {}, {}, {});
  }
  ASSERT_EQ(cudaStreamEndCapture(side_, &graph), cudaSuccess);
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph), cudaSuccess);

  for (const int32_t value : {4, 5}) {
    x.Assign(Array::Of({6}, std::vector(6, value)));
    context().Wait();
    ASSERT_EQ(cudaGraphLaunch(replay, side_), cudaSuccess);
    side.Wait();
    EXPECT_TRUE(result.Holds(Array::Of<int32_t>({6}, {0, 8, 0, value, 0, value})));
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

TEST_P(GpuContext, FailedAllocationLeavesItUsable) {
  const GPUContext plain;
  EXPECT_REFUSED(plain.Empty(DataType::FLOAT32, {int64_t{1} << 42}), RESOURCE_EXHAUSTED,
                 "out of memory");
  EXPECT_EQ(ReadArray(plain, api::slice(plain, Tensor<float>({2}, {1, 2}), {0}, {1}, {2})),
            Array::Of<float>({1}, {2}));
}

TEST_P(GpuContext, RefusesTensorsAndDevicesElsewhere) {
  const DenseTensor on_host = CPUContext().Empty(DataType::FLOAT32, {2});
  EXPECT_REFUSED(api::slice(context(), on_host, {}, {}, {}), INVALID_ARGUMENT,
                 "slice: input must be on GPU:0, got a tensor on CPU");
  EXPECT_REFUSED(GPUContext(GPUPlace(GetGPUDeviceCount())), UNAVAILABLE, "but CUDA finds");
}

}  // namespace
}  // namespace phi::test
