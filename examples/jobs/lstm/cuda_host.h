// What the host does with CUDA itself: a stream, memory, matrix products and graphs.
#pragma once

#include <functional>
#include <memory>

#include "examples/jobs/lstm/products.h"
#include "phi/backends/gpu_context.h"

namespace lstm {

std::shared_ptr<CUstream_st> MakeStream();
std::shared_ptr<void> AllocateOnGpu(size_t bytes);
std::unique_ptr<Products> MakeCublasProducts(const phi::GPUContext& context);

// Captures what `queue_work` puts on the stream, and returns a function that replays it.
std::function<void()> Capture(phi::gpuStream_t stream, const std::function<void()>& queue_work);

}  // namespace lstm
