#include "phi/infermeta/slice.h"

#include "phi/common/errors.h"
#include "phi/infermeta/slice_geometry.h"

namespace phi::inline v1 {
namespace {

// The flags mark bounds that a static graph does not know yet. Here every bound is known.
void CheckInferFlags(const IntArray& infer_flags, const IntArray& axes) {
  PADDLE_ENFORCE_LE(infer_flags.size(), axes.size(),
                    errors::InvalidArgument("infer_flags must be no longer than axes %s, got %s",
                                            axes, infer_flags));
}

void ExpectDataType(const char* name, const MetaTensor& tensor, const char* like, DataType dtype) {
  PADDLE_ENFORCE_EQ(
      tensor.dtype(), dtype,
      errors::InvalidType("%s must be %s like %s, got %s", name, dtype, like, tensor.dtype()));
}

void CheckOutGrad(const MetaTensor& out_grad, const DDim& out_dims) {
  PADDLE_ENFORCE_EQ(out_grad.dims(), out_dims,
                    errors::InvalidArgument("out_grad must have the slice's shape %s, got %s",
                                            out_dims, out_grad.dims()));
}

void InferSliceGrad(const MetaTensor& x, const MetaTensor& out_grad, const SliceGeometry& geometry,
                    MetaTensor* x_grad) {
  CheckOutGrad(out_grad, geometry.out_dims());
  x_grad->set(out_grad.dtype(), x.dims());
}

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

// A tensor that was only resized still gives a gradient its shape.
bool IsWritten(const DenseTensor& entry) {
  return entry.dtype() != DataType::UNDEFINED || entry.dims().size() > 0;
}

const DenseTensor& SelectedEntry(const char* name, const TensorArray& array, int64_t index) {
  return WrittenEntry(name, array[index], index);
}

void InferArraySlice(const char* name, const TensorArray& x, AxisSlice slice, TensorArray* out) {
  out->clear();
  out->reserve(slice.count);
  for (int64_t i = 0; i < slice.count; ++i) {
    const DenseTensor& entry = SelectedEntry(name, x, slice.start + i * slice.step);
    out->emplace_back(DenseTensorMeta(entry.dtype(), entry.dims()));
  }
}

void ShapeLikeArray(const TensorArray& x, DataType dtype, TensorArray* x_grad) {
  x_grad->assign(x.size(), DenseTensor());
  for (size_t i = 0; i < x.size(); ++i) {
    if (!IsWritten(x[i])) continue;
    PADDLE_ENFORCE_NE(dtype, DataType::UNDEFINED,
                      errors::InvalidType("neither the input nor out_grad has a dtype"));
    (*x_grad)[i].set_meta({dtype, x[i].dims()});
  }
}

void InferArrayGrad(const char* name, const TensorArray& x, const TensorArray& out_grad,
                    AxisSlice slice, TensorArray* x_grad) {
  PADDLE_ENFORCE_EQ(std::ssize(out_grad), slice.count,
                    errors::InvalidArgument("out_grad must have the slice's %d entries, got %d",
                                            slice.count, out_grad.size()));
  ShapeLikeArray(x, out_grad.dtype() == DataType::UNDEFINED ? x.dtype() : out_grad.dtype(), x_grad);
  for (int64_t i = 0; i < slice.count; ++i) {
    const int64_t index = slice.start + i * slice.step;
    const DDim& expected = SelectedEntry(name, *x_grad, index).dims();
    // An entry with no gradient counts as zeros.
    PADDLE_ENFORCE(!IsWritten(out_grad[i]) || out_grad[i].dims() == expected,
                   errors::InvalidArgument("out_grad[%d] must have the shape %s of %s[%d], got %s",
                                           i, expected, name, index, out_grad[i].dims()));
  }
}

}  // namespace

void SliceInferMeta(const MetaTensor& input, const IntArray& axes, const IntArray& starts,
                    const IntArray& ends, const IntArray& infer_flags,
                    const IntArray& decrease_axis, MetaTensor* out) {
  CheckInferFlags(infer_flags, axes);
  out->set(input.dtype(), ResolveSlice(input.dims(), axes, starts, ends, decrease_axis).out_dims());
}

void SliceGradInferMeta(const MetaTensor& input, const MetaTensor& out_grad, const IntArray& axes,
                        const IntArray& starts, const IntArray& ends, const IntArray& infer_flags,
                        const IntArray& decrease_axis, MetaTensor* input_grad) {
  CheckInferFlags(infer_flags, axes);
  InferSliceGrad(input, out_grad, ResolveSlice(input.dims(), axes, starts, ends, decrease_axis),
                 input_grad);
}

void StridedSliceInferMeta(const MetaTensor& x, const IntArray& axes, const IntArray& starts,
                           const IntArray& ends, const IntArray& strides, MetaTensor* out) {
  StridedSliceRawInferMeta(x, axes, starts, ends, strides, {}, {}, out);
}

void StridedSliceGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad,
                               const IntArray& axes, const IntArray& starts, const IntArray& ends,
                               const IntArray& strides, MetaTensor* x_grad) {
  StridedSliceRawGradInferMeta(x, out_grad, axes, starts, ends, strides, {}, {}, x_grad);
}

void StridedSliceRawInferMeta(const MetaTensor& x, const IntArray& axes, const IntArray& starts,
                              const IntArray& ends, const IntArray& strides,
                              const IntArray& infer_flags, const IntArray& decrease_axis,
                              MetaTensor* out) {
  CheckInferFlags(infer_flags, axes);
  out->set(x.dtype(),
           ResolveStridedSlice(x.dims(), axes, starts, ends, strides, decrease_axis).out_dims());
}

void StridedSliceRawGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad,
                                  const IntArray& axes, const IntArray& starts,
                                  const IntArray& ends, const IntArray& strides,
                                  const IntArray& infer_flags, const IntArray& decrease_axis,
                                  MetaTensor* x_grad) {
  CheckInferFlags(infer_flags, axes);
  InferSliceGrad(x, out_grad,
                 ResolveStridedSlice(x.dims(), axes, starts, ends, strides, decrease_axis), x_grad);
}

void StridedSliceGradAddInferMeta(const MetaTensor& x_grad, const MetaTensor& out_grad,
                                  const IntArray& axes, const IntArray& starts,
                                  const IntArray& ends, const IntArray& strides,
                                  const IntArray& decrease_axis, MetaTensor* out) {
  ExpectDataType("out_grad", out_grad, "x_grad", x_grad.dtype());
  StridedSliceRawGradInferMeta(x_grad, out_grad, axes, starts, ends, strides, {}, decrease_axis,
                               out);
}

void Caffe2SliceInferMeta(const MetaTensor& x, const IntArray& starts, const IntArray& ends,
                          MetaTensor* out) {
  out->set(x.dtype(), ResolveCaffe2Slice(x.dims(), starts, ends).out_dims());
}

void Caffe2SliceGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad,
                              const IntArray& starts, const IntArray& ends, MetaTensor* x_grad) {
  InferSliceGrad(x, out_grad, ResolveCaffe2Slice(x.dims(), starts, ends), x_grad);
}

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
  VisitDataType(x.dtype(), [&]<typename T>(std::type_identity<T>) {
    for (const Scalar& value : values) {
      PADDLE_ENFORCE(
          value.fits<T>(),
          errors::InvalidArgument("values must fit in %s like x, got %s", x.dtype(), value));
    }
  });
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
  ExpectDataType("values", values, "x", x.dtype());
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

void SliceArrayInferMeta(const TensorArray& input, const IntArray& starts, const IntArray& ends,
                         TensorArray* out) {
  InferArraySlice("input", input, ResolveArraySlice(std::ssize(input), starts, ends), out);
}

void SliceArrayGradInferMeta(const TensorArray& input, const TensorArray& out_grad,
                             const IntArray& starts, const IntArray& ends,
                             TensorArray* input_grad) {
  InferArrayGrad("input", input, out_grad, ResolveArraySlice(std::ssize(input), starts, ends),
                 input_grad);
}

void SliceArrayDenseInferMeta(const TensorArray& input, const IntArray& starts, MetaTensor* out) {
  out->share_meta(
      SelectedEntry("input", input, ResolveArrayEntry(std::ssize(input), starts).start));
}

void SliceArrayDenseGradInferMeta(const TensorArray& input, const MetaTensor& out_grad,
                                  const IntArray& starts, TensorArray* input_grad) {
  const int64_t index = ResolveArrayEntry(std::ssize(input), starts).start;
  ShapeLikeArray(input, out_grad.dtype(), input_grad);
  CheckOutGrad(out_grad, SelectedEntry("input", *input_grad, index).dims());
}

void StridedSliceArrayInferMeta(const TensorArray& x, const IntArray& axes, const IntArray& starts,
                                const IntArray& ends, const IntArray& strides,
                                const IntArray& infer_flags, const IntArray& decrease_axis,
                                TensorArray* out) {
  CheckInferFlags(infer_flags, axes);
  InferArraySlice(
      "x", x, ResolveArrayStridedSlice(std::ssize(x), axes, starts, ends, strides, decrease_axis),
      out);
}

void StridedSliceArrayGradInferMeta(const TensorArray& x, const TensorArray& out_grad,
                                    const IntArray& axes, const IntArray& starts,
                                    const IntArray& ends, const IntArray& strides,
                                    const IntArray& infer_flags, const IntArray& decrease_axis,
                                    TensorArray* x_grad) {
  CheckInferFlags(infer_flags, axes);
  InferArrayGrad(
      "x", x, out_grad,
      ResolveArrayStridedSlice(std::ssize(x), axes, starts, ends, strides, decrease_axis), x_grad);
}

}  // namespace phi::inline v1
