#pragma once

#include <span>
#include <vector>

#include "phi/infermeta/slice_array.h"
#include "phi/infermeta/slice_geometry.h"
#include "phi/kernels/funcs/copy.h"

// Slices of a TensorArray and their gradients.
namespace phi::inline v1::impl {

template <typename Context>
void GatherEntries(const Context& dev_ctx, const TensorArray& x, AxisSlice slice,
                   std::span<DenseTensor> out) {
  std::vector<funcs::EntryCopy> copies(slice.count);
  for (int64_t i = 0; i < slice.count; ++i) copies[i] = {&out[i], &x[slice.start + i * slice.step]};
  funcs::CopyEntries(dev_ctx, copies);
}

template <typename Context>
void ScatterEntries(const Context& dev_ctx, std::span<const DenseTensor> out_grad, AxisSlice slice,
                    TensorArray* x_grad) {
  std::vector<funcs::EntryCopy> copies;
  copies.reserve(x_grad->size());
  for (DenseTensor& entry : *x_grad) copies.push_back({&entry, nullptr});
  for (int64_t i = 0; i < slice.count; ++i)
    copies[slice.start + i * slice.step].source =
        out_grad[i].initialized() ? &out_grad[i] : nullptr;
  std::erase_if(copies,
                [](const funcs::EntryCopy& copy) { return !copy.destination->initialized(); });
  funcs::CopyEntries(dev_ctx, copies);
}

template <typename Context>
void SliceArray(const Context& dev_ctx, const TensorArray& input, const IntArray& starts,
                const IntArray& ends, TensorArray* out) {
  GatherEntries(dev_ctx, input, ResolveArraySlice(std::ssize(input), starts, ends), *out);
}

template <typename Context>
void SliceArrayGrad(const Context& dev_ctx, const TensorArray& out_grad, const IntArray& starts,
                    const IntArray& ends, TensorArray* input_grad) {
  ScatterEntries(dev_ctx, out_grad, ResolveArraySlice(std::ssize(*input_grad), starts, ends),
                 input_grad);
}

template <typename Context>
void SliceArrayDense(const Context& dev_ctx, const TensorArray& input, const IntArray& starts,
                     DenseTensor* out) {
  funcs::Copy(dev_ctx, *out, input[ResolveArrayEntry(std::ssize(input), starts).start]);
}

template <typename Context>
void SliceArrayDenseGrad(const Context& dev_ctx, const DenseTensor& out_grad,
                         const IntArray& starts, TensorArray* input_grad) {
  ScatterEntries(dev_ctx, {&out_grad, 1}, ResolveArrayEntry(std::ssize(*input_grad), starts),
                 input_grad);
}

template <typename Context>
void StridedSliceArray(const Context& dev_ctx, const TensorArray& x, const IntArray& axes,
                       const IntArray& starts, const IntArray& ends, const IntArray& strides,
                       TensorArray* out) {
  GatherEntries(dev_ctx, x,
                ResolveArrayStridedSlice(std::ssize(x), axes, starts, ends, strides, {}), *out);
}

template <typename Context>
void StridedSliceArrayGrad(const Context& dev_ctx, const TensorArray& out_grad,
                           const IntArray& axes, const IntArray& starts, const IntArray& ends,
                           const IntArray& strides, TensorArray* x_grad) {
  ScatterEntries(dev_ctx, out_grad,
                 ResolveArrayStridedSlice(std::ssize(*x_grad), axes, starts, ends, strides, {}),
                 x_grad);
}

}  // namespace phi::inline v1::impl
