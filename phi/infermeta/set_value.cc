#include "phi/infermeta/set_value.h"

#include "phi/infermeta/expect.h"
#include "phi/infermeta/slice_geometry.h"

namespace phi::inline v1 {
namespace {

// As in NumPy's assignment, the values may have extra leading axes of length 1.
void CheckValuesFit(const char* name, const DDim& values, const SliceGeometry& geometry) {
  const DDim target = geometry.out_dims();
  for (int axis = 0; axis < values.size(); ++axis) {
    const int target_axis = axis + target.size() - values.size();
    PADDLE_ENFORCE(values[axis] == 1 || (target_axis >= 0 && values[axis] == target[target_axis]),
                   errors::InvalidArgument("%s must broadcast to the slice's shape %s, got %s",
                                           name, target, values));
  }
}

}  // namespace

void SetValueInferMeta(const MetaTensor& x, const IntArray& starts, const IntArray& ends,
                       const IntArray& steps, const IntArray& axes, const IntArray& decrease_axes,
                       const IntArray& none_axes, const std::vector<int64_t>& shape,
                       const std::vector<Scalar>& values, MetaTensor* out) {
  const DDim value_dims(shape);
  CheckValuesFit("shape", value_dims,
                 ResolveSetValue(x.dims(), starts, ends, steps, axes, decrease_axes, none_axes));
  PADDLE_ENFORCE_EQ(
      std::ssize(values), product(value_dims),
      errors::InvalidArgument("values must have the %d numbers that the shape %s holds, got %d",
                              product(value_dims), value_dims, values.size()));
  for (const Scalar& value : values) ExpectFits("values", value, x.dtype());
  out->share_meta(x);
}

void SetValueWithScalarGradInferMeta(const MetaTensor& out_grad, const IntArray& starts,
                                     const IntArray& ends, const IntArray& steps,
                                     const IntArray& axes, const IntArray& decrease_axes,
                                     const IntArray& none_axes, MetaTensor* x_grad) {
  ResolveSetValue(out_grad.dims(), starts, ends, steps, axes, decrease_axes, none_axes);
  x_grad->share_meta(out_grad);
}

void SetValueWithTensorInferMeta(const MetaTensor& x, const MetaTensor& values,
                                 const IntArray& starts, const IntArray& ends,
                                 const IntArray& steps, const IntArray& axes,
                                 const IntArray& decrease_axes, const IntArray& none_axes,
                                 MetaTensor* out) {
  ExpectDataType("values", values, x.dtype());
  CheckValuesFit("values", values.dims(),
                 ResolveSetValue(x.dims(), starts, ends, steps, axes, decrease_axes, none_axes));
  out->share_meta(x);
}

void SetValueGradInferMeta(const MetaTensor& values, const MetaTensor& out_grad,
                           const IntArray& starts, const IntArray& ends, const IntArray& steps,
                           const IntArray& axes, const IntArray& decrease_axes,
                           const IntArray& none_axes, MetaTensor* x_grad, MetaTensor* values_grad) {
  CheckValuesFit(
      "values", values.dims(),
      ResolveSetValue(out_grad.dims(), starts, ends, steps, axes, decrease_axes, none_axes));
  x_grad->share_meta(out_grad);
  values_grad->set(out_grad.dtype(), values.dims());
}

}  // namespace phi::inline v1
