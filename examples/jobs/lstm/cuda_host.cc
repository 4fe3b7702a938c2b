#include "examples/jobs/lstm/cuda_host.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <stdexcept>

namespace lstm {
namespace {

void Check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void Check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

class CublasProducts : public Products {
 public:
  explicit CublasProducts(const phi::GPUContext& context) : context_(context) {
    cublasHandle_t handle = nullptr;
    Check(cublasCreate(&handle));
    handle_.reset(handle, cublasDestroy);
    Check(cublasSetStream(handle, context.stream()));
    // Without this, cuBLAS would allocate inside a graph.
    Check(cublasSetWorkspace(handle, workspace_.get(), kWorkspaceBytes));
  }

  DenseTensor Multiply(const DenseTensor& a, const DenseTensor& b, DenseTensor addend) override {
    const float alpha = 1;
    const float beta = addend.initialized() ? 1 : 0;
    DenseTensor out = addend.initialized() ? std::move(addend) : EmptyProduct(context_, a, b);
    const auto order = [](const DenseTensor& x) {
      return HasContiguousRows(x) ? CUBLAS_OP_N : CUBLAS_OP_T;
    };
    // cuBLAS is column-major, so it is asked for the transpose of the product.
    Check(cublasSgemmStridedBatched(handle_.get(), order(b), order(a), out.dims()[2], out.dims()[1],
                                    a.dims()[2], &alpha, b.data<float>(), LeadingStride(b),
                                    b.strides()[0], a.data<float>(), LeadingStride(a),
                                    a.strides()[0], &beta, out.data<float>(), LeadingStride(out),
                                    out.strides()[0], out.dims()[0]));
    return out;
  }

 private:
  static constexpr size_t kWorkspaceBytes = 32 << 20;

  const phi::GPUContext& context_;
  std::shared_ptr<void> workspace_ = AllocateOnGpu(kWorkspaceBytes);
  std::shared_ptr<cublasContext> handle_;
};

}  // namespace

std::shared_ptr<CUstream_st> MakeStream() {
  cudaStream_t stream = nullptr;
  Check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

std::shared_ptr<void> AllocateOnGpu(size_t bytes) {
  void* memory = nullptr;
  Check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

std::unique_ptr<Products> MakeCublasProducts(const phi::GPUContext& context) {
  return std::make_unique<CublasProducts>(context);
}

std::function<void()> Capture(phi::gpuStream_t stream, const std::function<void()>& queue_work) {
  // The relaxed mode lets the host's allocator call cudaMalloc.
  Check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  queue_work();
  cudaGraph_t graph = nullptr;
  Check(cudaStreamEndCapture(stream, &graph));
  const std::shared_ptr<CUgraph_st> graph_owner(graph, cudaGraphDestroy);
  cudaGraphExec_t runnable = nullptr;
  Check(cudaGraphInstantiate(&runnable, graph, 0));
  return [stream, owner = std::shared_ptr<CUgraphExec_st>(runnable, cudaGraphExecDestroy)] {
    Check(cudaGraphLaunch(owner.get(), stream));
  };
}

}  // namespace lstm
