#include "phi/infermeta/slice_array.h"

#include "phi/infermeta/expect.h"
#include "phi/infermeta/slice_geometry.h"

namespace phi::inline v1 {
namespace {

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
  ExpectShape("out_grad", out_grad, SelectedEntry("input", *input_grad, index).dims());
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
