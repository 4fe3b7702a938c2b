#pragma once

#include <cstdlib>
#include <initializer_list>

#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

// Whether a batch of images or volumes has its channels, which are axis 1, closest in memory.
inline bool HasChannelsLast(const MetaTensor& x) {
  const DDim& dims = x.dims();
  if ((dims.size() != 4 && dims.size() != 5) || dims[1] < 2) return false;
  int innermost = dims.size() - 1;
  while (innermost > 1 && dims[innermost] < 2) --innermost;
  const int64_t channel_stride = std::abs(x.strides()[1]);
  return channel_stride > 0 && channel_stride < std::abs(x.strides()[innermost]);
}

inline DenseTensorMeta InOrder(bool channels_last, DataType dtype, const DDim& dims) {
  DenseTensorMeta meta(dtype, dims);
  if (!channels_last) return meta;
  for (int axis = 2; axis < dims.size(); ++axis) meta.strides[axis] *= dims[1];
  meta.strides[1] = 1;
  return meta;
}

// Of x's dtype, and channels-last if x is.
inline DenseTensorMeta InChannelOrderOf(const MetaTensor& x, const DDim& dims) {
  return InOrder(HasChannelsLast(x), x.dtype(), dims);
}

// A new tensor whose axes lie in memory as in the first of `models` that has its shape and repeats
// no element. An op then reads and writes in one order. With no such model it is contiguous.
PHI_API DenseTensorMeta InOrderOf(std::initializer_list<MetaTensor> models, DataType dtype,
                                  const DDim& dims);

inline DenseTensorMeta Like(const MetaTensor& x) { return InOrderOf({x}, x.dtype(), x.dims()); }

}  // namespace phi::inline v1
