#pragma once

#include <cstddef>

#include "phi/core/dense_tensor.h"

namespace phi::inline v1::funcs {

// What an engine needs of a tensor that has passed its checks. It owns nothing.
struct TensorView {
  TensorView(const DenseTensor& tensor) : TensorView(tensor.data(), tensor.meta()) {}
  TensorView(const void* data, const DenseTensorMeta& meta)
      : data(static_cast<std::byte*>(const_cast<void*>(data))),
        dtype(meta.dtype),
        width(SizeOf(meta.dtype)),
        dims(meta.dims),
        strides(meta.strides) {}

  DenseTensor OnPlace(Place place) const {
    return DenseTensor::Borrow(static_cast<void*>(data), {dtype, dims, strides}, place);
  }

  int64_t numel() const { return product(dims); }

  TensorView Narrowed(int axis, int64_t start, int64_t length) const {
    TensorView view = *this;
    view.dims[axis] = length;
    if (view.numel() > 0) view.data += start * strides[axis] * width;
    return view;
  }

  // One of each element's parts, if it is seen as several of a narrower dtype.
  TensorView PartAs(DataType narrower, int part) const {
    TensorView view(data + int64_t{part} * SizeOf(narrower), {narrower, dims, strides});
    for (int axis = 0; axis < dims.size(); ++axis) view.strides[axis] *= width / view.width;
    return view;
  }

  // Lines up the last axes. Axes that are missing or have length 1 get stride 0.
  TensorView BroadcastTo(const DDim& target) const {
    TensorView view = *this;
    view.dims = view.strides = target;
    for (int axis = 0; axis < target.size(); ++axis) {
      const int own = axis + dims.size() - target.size();
      view.strides[axis] = own >= 0 && dims[own] != 1 ? strides[own] : 0;
    }
    return view;
  }

  std::byte* data;
  DataType dtype;
  int width;
  DDim dims;
  DDim strides;
};

}  // namespace phi::inline v1::funcs
