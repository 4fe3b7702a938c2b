#pragma once

#include "phi/kernels/funcs/copy.h"

// For engines that take only contiguous tensors.
namespace phi::inline v1::funcs {

// The tensor if it is contiguous; otherwise new memory, from which to CopyUnlessInPlace().
template <typename Context>
DenseTensor ContiguousRoom(const Context& context, const DenseTensor& tensor) {
  return tensor.is_contiguous() ? tensor : context.Empty(tensor.dtype(), tensor.dims());
}

template <typename Context>
DenseTensor Contiguous(const Context& context, const DenseTensor& tensor) {
  DenseTensor room = ContiguousRoom(context, tensor);
  CopyUnlessInPlace(context, room, tensor);
  return room;
}

}  // namespace phi::inline v1::funcs
