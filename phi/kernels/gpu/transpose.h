#pragma once

#include "phi/backends/gpu_context.h"
#include "phi/kernels/funcs/transposition.h"

namespace phi::inline v1::gpu {

void Transpose(const GPUContext& context, const funcs::Transposition& job);

}  // namespace phi::inline v1::gpu
