#pragma once

#include <vector>

#include "phi/infermeta/set_value.h"
#include "phi/infermeta/slice_geometry.h"
#include "phi/kernels/funcs/accumulate.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/slice_view.h"

// Assignment to a slice, and its gradients.
namespace phi::inline v1::impl {

template <typename Context>
void SetValueWithTensor(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& values,
                        const IntArray& starts, const IntArray& ends, const IntArray& steps,
                        const IntArray& axes, const IntArray& decrease_axes,
                        const IntArray& none_axes, DenseTensor* out) {
  const funcs::TensorView target = funcs::Sliced(
      *out, ResolveSetValue(x.dims(), starts, ends, steps, axes, decrease_axes, none_axes));
  funcs::CopyUnlessInPlace(dev_ctx, *out, x);
  funcs::Copy(dev_ctx, target, funcs::TensorView(values).BroadcastTo(target.dims));
}

template <typename Context>
void SetValue(const Context& dev_ctx, const DenseTensor& x, const IntArray& starts,
              const IntArray& ends, const IntArray& steps, const IntArray& axes,
              const IntArray& decrease_axes, const IntArray& none_axes,
              const std::vector<int64_t>& shape, const std::vector<Scalar>& values,
              DenseTensor* out) {
  const std::vector<std::byte> elements = funcs::Encode(values, x.dtype());
  if (values.size() > 1) {
    const DenseTensor tensor = funcs::FromHost(dev_ctx, elements.data(), {x.dtype(), DDim(shape)});
    return SetValueWithTensor(dev_ctx, x, tensor, starts, ends, steps, axes, decrease_axes,
                              none_axes, out);
  }
  const SliceGeometry geometry =
      ResolveSetValue(x.dims(), starts, ends, steps, axes, decrease_axes, none_axes);
  funcs::CopyUnlessInPlace(dev_ctx, *out, x);
  funcs::Fill(dev_ctx, funcs::Sliced(*out, geometry), elements.data());
}

template <typename Context>
void SetValueWithScalarGrad(const Context& dev_ctx, const DenseTensor& out_grad,
                            const IntArray& starts, const IntArray& ends, const IntArray& steps,
                            const IntArray& axes, DenseTensor* x_grad) {
  const SliceGeometry geometry =
      ResolveSetValue(out_grad.dims(), starts, ends, steps, axes, {}, {});
  funcs::CopyUnlessInPlace(dev_ctx, *x_grad, out_grad);
  funcs::Zero(dev_ctx, funcs::Sliced(*x_grad, geometry));
}

template <typename Context>
void SetValueGrad(const Context& dev_ctx, const DenseTensor& out_grad, const IntArray& starts,
                  const IntArray& ends, const IntArray& steps, const IntArray& axes,
                  const IntArray& decrease_axes, const IntArray& none_axes, DenseTensor* x_grad,
                  DenseTensor* values_grad) {
  if (values_grad != nullptr) {
    funcs::SumTo(dev_ctx, *values_grad,
                 funcs::Sliced(out_grad, ResolveSetValue(out_grad.dims(), starts, ends, steps, axes,
                                                         decrease_axes, none_axes))
                     .OnPlace(out_grad.place()));
  }
  if (x_grad != nullptr)
    SetValueWithScalarGrad(dev_ctx, out_grad, starts, ends, steps, axes, x_grad);
}

}  // namespace phi::inline v1::impl
