#include "phi/infermeta/reduce_axes.h"

#include <algorithm>

#include "phi/infermeta/axes.h"
#include "phi/infermeta/expect.h"

namespace phi::inline v1 {

ReduceAxes::ReduceAxes(const DDim& dims, const IntArray& axes, bool reduce_all)
    : dims_(dims),
      mask_(reduce_all || axes.empty() ? ~0U : AxisMask("axis", axes, std::max(dims.size(), 1))) {}

int64_t ReduceAxes::count() const {
  int64_t count = 1;
  for (int axis = 0; axis < dims_.size(); ++axis) count *= reduces(axis) ? dims_[axis] : 1;
  return count;
}

DDim ReduceAxes::ResultShape(bool keepdim) const {
  DDim shape;
  for (int axis = 0; axis < dims_.size(); ++axis) {
    if (!reduces(axis) || keepdim) shape.push_back(reduces(axis) ? 1 : dims_[axis]);
  }
  return shape;
}

void ReduceAxes::ExpectTerms() const {
  PADDLE_ENFORCE_GT(
      count(), 0,
      errors::InvalidArgument("the reduced axes must not be empty, got the shape %s", dims_));
}

void ReduceAxes::ExpectResult(const char* name, const MetaTensor& tensor, DataType dtype,
                              bool keepdim) const {
  ExpectDataType(name, tensor, dtype);
  ExpectShape(name, tensor, ResultShape(keepdim));
}

DenseTensor ReduceAxes::WithAllAxes(const DenseTensor& result) const {
  if (result.dims().size() == dims_.size()) return result;
  DDim strides;
  for (int axis = 0, own = 0; axis < dims_.size(); ++axis)
    strides.push_back(reduces(axis) ? 0 : result.strides()[own++]);
  return result.View(ResultShape(true), strides);
}

}  // namespace phi::inline v1
