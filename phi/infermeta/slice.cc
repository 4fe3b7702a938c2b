#include "phi/infermeta/slice.h"

#include "phi/infermeta/expect.h"
#include "phi/infermeta/slice_geometry.h"

namespace phi::inline v1 {
namespace {

void InferSliceGrad(const MetaTensor& x, const MetaTensor& out_grad, const SliceGeometry& geometry,
                    MetaTensor* x_grad) {
  ExpectShape("out_grad", out_grad, geometry.out_dims());
  x_grad->set(out_grad.dtype(), x.dims());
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
  ExpectDataType("out_grad", out_grad, x_grad.dtype());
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

}  // namespace phi::inline v1
