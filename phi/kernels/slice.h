#pragma once

#include "phi/infermeta/slice.h"
#include "phi/infermeta/slice_geometry.h"
#include "phi/kernels/funcs/accumulate.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/slice_view.h"

// Slices of a DenseTensor and their gradients.
namespace phi::inline v1::impl {

template <typename Context>
void GatherSlice(const Context& dev_ctx, const DenseTensor& x, const SliceGeometry& geometry,
                 DenseTensor* out) {
  funcs::Copy(dev_ctx, *out, funcs::Sliced(x, geometry));
}

template <typename Context>
void ScatterSlice(const Context& dev_ctx, const DenseTensor& out_grad,
                  const SliceGeometry& geometry, DenseTensor* x_grad) {
  funcs::CopyIntoZeros(dev_ctx, *x_grad, funcs::Sliced(*x_grad, geometry), out_grad);
}

template <typename Context>
void Slice(const Context& dev_ctx, const DenseTensor& input, const IntArray& axes,
           const IntArray& starts, const IntArray& ends, const IntArray& decrease_axis,
           DenseTensor* out) {
  GatherSlice(dev_ctx, input, ResolveSlice(input.dims(), axes, starts, ends, decrease_axis), out);
}

template <typename Context>
void SliceGrad(const Context& dev_ctx, const DenseTensor& out_grad, const IntArray& axes,
               const IntArray& starts, const IntArray& ends, const IntArray& decrease_axis,
               DenseTensor* input_grad) {
  ScatterSlice(dev_ctx, out_grad,
               ResolveSlice(input_grad->dims(), axes, starts, ends, decrease_axis), input_grad);
}

template <typename Context>
void StridedSliceRaw(const Context& dev_ctx, const DenseTensor& x, const IntArray& axes,
                     const IntArray& starts, const IntArray& ends, const IntArray& strides,
                     const IntArray& decrease_axis, DenseTensor* out) {
  GatherSlice(dev_ctx, x, ResolveStridedSlice(x.dims(), axes, starts, ends, strides, decrease_axis),
              out);
}

template <typename Context>
void StridedSliceRawGrad(const Context& dev_ctx, const DenseTensor& out_grad, const IntArray& axes,
                         const IntArray& starts, const IntArray& ends, const IntArray& strides,
                         const IntArray& decrease_axis, DenseTensor* x_grad) {
  ScatterSlice(dev_ctx, out_grad,
               ResolveStridedSlice(x_grad->dims(), axes, starts, ends, strides, decrease_axis),
               x_grad);
}

template <typename Context>
void StridedSlice(const Context& dev_ctx, const DenseTensor& x, const IntArray& axes,
                  const IntArray& starts, const IntArray& ends, const IntArray& strides,
                  DenseTensor* out) {
  StridedSliceRaw(dev_ctx, x, axes, starts, ends, strides, {}, out);
}

template <typename Context>
void StridedSliceGrad(const Context& dev_ctx, const DenseTensor& out_grad, const IntArray& axes,
                      const IntArray& starts, const IntArray& ends, const IntArray& strides,
                      DenseTensor* x_grad) {
  StridedSliceRawGrad(dev_ctx, out_grad, axes, starts, ends, strides, {}, x_grad);
}

template <typename Context>
void StridedSliceGradAdd(const Context& dev_ctx, const DenseTensor& x_grad,
                         const DenseTensor& out_grad, const IntArray& axes, const IntArray& starts,
                         const IntArray& ends, const IntArray& strides,
                         const IntArray& decrease_axis, DenseTensor* out) {
  const SliceGeometry geometry =
      ResolveStridedSlice(x_grad.dims(), axes, starts, ends, strides, decrease_axis);
  funcs::CopyUnlessInPlace(dev_ctx, *out, x_grad);
  const DenseTensor slice = funcs::Sliced(*out, geometry).OnPlace(out->place());
  funcs::AddPair(dev_ctx, slice, slice, out_grad);
}

template <typename Context>
void Caffe2Slice(const Context& dev_ctx, const DenseTensor& x, const IntArray& starts,
                 const IntArray& ends, DenseTensor* out) {
  GatherSlice(dev_ctx, x, ResolveCaffe2Slice(x.dims(), starts, ends), out);
}

template <typename Context>
void Caffe2SliceGrad(const Context& dev_ctx, const DenseTensor& out_grad, const IntArray& starts,
                     const IntArray& ends, DenseTensor* x_grad) {
  ScatterSlice(dev_ctx, out_grad, ResolveCaffe2Slice(x_grad->dims(), starts, ends), x_grad);
}

}  // namespace phi::inline v1::impl
