#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "phi/backends/cpu_context.h"
#include "phi/backends/gpu_context.h"
#include "phi/common/macros.h"
#include "phi/kernels/funcs/tensor_view.h"

// The strided copy engine. A destination and its source have one shape and element width, and do
// not overlap.
namespace phi::inline v1::funcs {

template <typename Context>
PHI_API void Copy(const Context& context, const TensorView& destination, const TensorView& source);

// For an output that may be the very same view as the input.
template <typename Context>
void CopyUnlessInPlace(const Context& context, const DenseTensor& destination,
                       const DenseTensor& source) {
  if (destination.data() != source.data()) Copy(context, destination, source);
}

// Copies into `part`, a slice of `whole`, and clears the rest of `whole`. A GPU can put `blank`, an
// element in host memory, there instead.
template <typename Context>
PHI_API void CopyIntoZeros(const Context& context, const TensorView& whole, const TensorView& part,
                           const TensorView& source, const void* blank = nullptr);

// `element` points at one element in host memory.
template <typename Context>
PHI_API void Fill(const Context& context, const TensorView& destination, const void* element);

template <typename Context>
PHI_API void Zero(const Context& context, const TensorView& destination);

struct EntryCopy {
  const DenseTensor* destination;
  const DenseTensor* source;  // Null for zeros.
};

// Many small copies in few launches.
template <typename Context>
PHI_API void CopyEntries(const Context& context, std::span<const EntryCopy> copies);

// The numbers as consecutive elements of `dtype`.
PHI_API std::vector<std::byte> Encode(std::span<const Scalar> values, DataType dtype);

// Contiguous host elements as a tensor on the context's device, valid while `elements` is. On a GPU
// they travel as kernel arguments, so a captured graph holds no host address.
PHI_API DenseTensor FromHost(const CPUContext& context, const void* elements,
                             const DenseTensorMeta& meta);
PHI_API DenseTensor FromHost(const GPUContext& context, const void* elements,
                             const DenseTensorMeta& meta);

}  // namespace phi::inline v1::funcs
