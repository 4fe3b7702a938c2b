#pragma once

#include "phi/common/macros.h"
#include "phi/core/dense_tensor.h"

namespace phi::inline v1 {

// Both answers are exact, so interleaved views such as x[::2] and x[1::2] do not overlap. Strides
// too tangled to decide in a few thousand steps count as overlapping.

// Whether two tensors share a byte.
PHI_API bool Overlaps(const DenseTensor& a, const DenseTensor& b);
// Whether two indices of one tensor reach the same element.
PHI_API bool OverlapsItself(const DenseTensor& tensor);

// Whether both name the same elements in the same order.
PHI_API bool IsSameView(const DenseTensor& a, const DenseTensor& b);

// Addresses [begin, end) that hold the tensor; empty if it has no elements or no memory.
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;
};
PHI_API ByteRange ByteRangeOf(const DenseTensor& tensor);

}  // namespace phi::inline v1
