#pragma once

#include <algorithm>
#include <vector>

#include "phi/infermeta/axes.h"
#include "phi/infermeta/rearrange.h"
#include "phi/kernels/funcs/accumulate.h"
#include "phi/kernels/funcs/cast.h"
#include "phi/kernels/funcs/copy.h"

// The ops that reorder, broadcast or pad one tensor. Each is a copy between views.
namespace phi::inline v1::impl {

template <typename Context>
void Permute(const Context& dev_ctx, funcs::TensorView x, const DDim& sources,
             const DenseTensor& out) {
  x.dims = out.dims();
  x.strides = x.strides.Picked(sources);
  funcs::Copy(dev_ctx, out, x);
}

template <typename Context>
void Transpose(const Context& dev_ctx, const DenseTensor& x, const std::vector<int>& perm,
               DenseTensor* out) {
  Permute(dev_ctx, x, ResolvePermutation(perm, x.dims().size(), false), *out);
}

template <typename Context>
void TransposeGrad(const Context& dev_ctx, const DenseTensor& out_grad,
                   const std::vector<int>& perm, DenseTensor* x_grad) {
  Permute(dev_ctx, out_grad, ResolvePermutation(perm, out_grad.dims().size(), true), *x_grad);
}

template <typename Context>
void Flip(const Context& dev_ctx, const DenseTensor& x, const std::vector<int>& axis,
          DenseTensor* out) {
  if (x.numel() == 0) return;
  funcs::TensorView view = x;
  for (const int named : axis) {
    const int flipped = WrapAxis("axis", named, view.dims.size());
    view.data += (view.dims[flipped] - 1) * view.strides[flipped] * view.width;
    view.strides[flipped] = -view.strides[flipped];
  }
  funcs::Copy(dev_ctx, *out, view);
}

PHI_SAME_BODY(FlipGrad, Flip)

template <typename Context>
void Expand(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  // The elementwise engine repeats a source of a few elements several times as fast.
  constexpr int64_t kFewElements = 16;
  if (x.numel() > 1 && x.numel() <= kFewElements && IsCastable(x.dtype()))
    return funcs::Cast(dev_ctx, *out, x);
  funcs::Copy(dev_ctx, *out, funcs::TensorView(x).BroadcastTo(out->dims()));
}

template <typename Context>
void ExpandGrad(const Context& dev_ctx, const DenseTensor& out_grad, DenseTensor* x_grad) {
  funcs::SumTo(dev_ctx, *x_grad, out_grad);
}

inline funcs::TensorView InsidePadding(funcs::TensorView padded, const std::vector<int>& paddings,
                                       const DDim& dims) {
  for (int axis = 0; axis < dims.size(); ++axis)
    padded = padded.Narrowed(axis, paddings[size_t{2} * axis], dims[axis]);
  return padded;
}

template <typename Context>
void Pad(const Context& dev_ctx, const DenseTensor& x, const std::vector<int>& paddings,
         const Scalar& pad_value, DenseTensor* out) {
  const std::vector<std::byte> element = funcs::Encode({&pad_value, 1}, x.dtype());
  const funcs::TensorView inside = InsidePadding(*out, paddings, x.dims());
  if (dev_ctx.GetPlace().is_gpu())
    return funcs::CopyIntoZeros(dev_ctx, *out, inside, x, element.data());
  funcs::CopyIntoZeros(dev_ctx, *out, inside, x);
  if (std::ranges::count(element, std::byte{0}) == std::ssize(element)) return;
  funcs::TensorView rest = *out;
  for (int axis = 0; axis < x.dims().size(); ++axis) {
    const int64_t start = paddings[size_t{2} * axis];
    const int64_t end = start + x.dims()[axis];
    funcs::Fill(dev_ctx, rest.Narrowed(axis, 0, start), element.data());
    funcs::Fill(dev_ctx, rest.Narrowed(axis, end, rest.dims[axis] - end), element.data());
    rest = rest.Narrowed(axis, start, end - start);
  }
}

template <typename Context>
void PadGrad(const Context& dev_ctx, const DenseTensor& out_grad, const std::vector<int>& paddings,
             DenseTensor* x_grad) {
  funcs::Copy(dev_ctx, *x_grad, InsidePadding(out_grad, paddings, x_grad->dims()));
}

}  // namespace phi::inline v1::impl
