#pragma once

#include "phi/backends/cpu_context.h"
#include "phi/backends/gpu_context.h"
#include "phi/common/macros.h"
#include "phi/kernels/funcs/tensor_view.h"

// Sums for gradients, in every dtype. Integers wrap, and a sum of bools is their logical or.
namespace phi::inline v1::funcs {

// destination += source, for views of one shape and dtype.
template <typename Context>
PHI_API void AddInto(const Context& context, const TensorView& destination,
                     const TensorView& source);

// Sums `source` over the axes along which `destination` broadcasts to it. If there are any, a
// narrow float may be summed from float32.
template <typename Context>
PHI_API void SumTo(const Context& context, const TensorView& destination, const TensorView& source);

}  // namespace phi::inline v1::funcs
