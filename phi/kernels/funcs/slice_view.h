#pragma once

#include "phi/infermeta/slice_geometry.h"
#include "phi/kernels/funcs/tensor_view.h"

namespace phi::inline v1::funcs {

// The elements of `tensor` that the slice selects, in the slice's output shape.
inline TensorView Sliced(const DenseTensor& tensor, const SliceGeometry& geometry) {
  TensorView view = tensor;
  view.dims = view.strides = geometry.out_dims();
  if (view.numel() == 0) return view;
  for (int axis = 0; axis < geometry.rank; ++axis) {
    view.data += geometry.axes[axis].start * tensor.strides()[axis] * view.width;
  }
  for (int axis = 0; axis < view.dims.size(); ++axis) {
    const auto source = static_cast<int>(geometry.sources[axis]);
    view.strides[axis] = source == SliceGeometry::kNewAxis
                             ? 0
                             : geometry.axes[source].step * tensor.strides()[source];
  }
  return view;
}

}  // namespace phi::inline v1::funcs
