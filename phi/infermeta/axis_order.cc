#include "phi/infermeta/axis_order.h"

namespace phi::inline v1 {
namespace {

bool Repeats(const MetaTensor& x) {
  for (int axis = 0; axis < x.dims().size(); ++axis) {
    if (x.dims()[axis] > 1 && x.strides()[axis] == 0) return true;
  }
  return false;
}

}  // namespace

DenseTensorMeta InOrderOf(std::initializer_list<MetaTensor> models, DataType dtype,
                          const DDim& dims) {
  DenseTensorMeta meta(dtype, dims);
  for (const MetaTensor& model : models) {
    if (!model || model.dims() != dims || Repeats(model)) continue;
    if (IsContiguous(dims, model.strides()) || model.numel() == 0) break;
    for (int axis = 0; axis < dims.size(); ++axis) {
      if (dims[axis] == 1) continue;
      meta.strides[axis] = 1;
      for (int other = 0; other < dims.size(); ++other) {
        const int64_t gap = std::abs(model.strides()[axis]) - std::abs(model.strides()[other]);
        if (gap > 0 || (gap == 0 && other > axis)) meta.strides[axis] *= dims[other];
      }
    }
    break;
  }
  return meta;
}

}  // namespace phi::inline v1
