#pragma once

#include <array>
#include <utility>

#include "phi/infermeta/array.h"
#include "phi/kernels/funcs/add_all.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/slice_array.h"

// The ops on one entry of a TensorArray. They replace an entry and never write into it, so arrays
// may share entries.
namespace phi::inline v1::impl {

inline void ReplaceEntry(const TensorArray& array, const Scalar& i, DenseTensor entry,
                         TensorArray* out) {
  const size_t index = EntryIndex(i);
  if (out != &array) *out = array;
  if (index >= out->size()) {
    if (entry.dtype() == DataType::UNDEFINED) return;
    out->resize(index + 1);
  }
  (*out)[index] = std::move(entry);
}

template <typename Context>
void ArrayRead(const Context& dev_ctx, const TensorArray& array, const Scalar& i,
               DenseTensor* out) {
  funcs::Copy(dev_ctx, *out, array[EntryIndex(i)]);
}

template <typename Context>
void ArrayReadGrad(const Context& dev_ctx, const DenseTensor& out_grad, const Scalar& i,
                   TensorArray* array_grad) {
  SliceArrayDenseGrad(dev_ctx, out_grad, {i.to<int64_t>()}, array_grad);
}

template <typename Context>
void ArrayWrite(const Context& dev_ctx, const TensorArray& array, const DenseTensor& x,
                const Scalar& i, TensorArray* out) {
  DenseTensor entry = dev_ctx.Empty(x.dtype(), x.dims());
  funcs::Copy(dev_ctx, entry, x);
  ReplaceEntry(array, i, std::move(entry), out);
}

template <typename Context>
void ArrayReadGradAdd(const Context& dev_ctx, const TensorArray& array_grad,
                      const DenseTensor& out_grad, const Scalar& i, TensorArray* out) {
  const DenseTensor* before = FindEntry(array_grad, i);
  if (before == nullptr) return ArrayWrite(dev_ctx, array_grad, out_grad, i, out);
  DenseTensor sum = dev_ctx.Empty(out_grad.dtype(), out_grad.dims());
  funcs::AddAll(dev_ctx, sum, std::array{before, &out_grad});
  ReplaceEntry(array_grad, i, std::move(sum), out);
}

template <typename Context>
void ArrayWriteGrad(const Context& dev_ctx, const TensorArray& out_grad, const Scalar& i,
                    TensorArray* array_grad, DenseTensor* x_grad) {
  if (x_grad != nullptr) {
    const DenseTensor* entry = FindEntry(out_grad, i);
    entry != nullptr ? funcs::Copy(dev_ctx, *x_grad, *entry) : funcs::Zero(dev_ctx, *x_grad);
  }
  if (array_grad != nullptr) ReplaceEntry(out_grad, i, {}, array_grad);
}

template <typename T, typename Context>
void ArrayLength(const Context& dev_ctx, const TensorArray& x, DenseTensor* out) {
  const int64_t length = std::ssize(x);
  funcs::Fill(dev_ctx, *out, &length);
}

}  // namespace phi::inline v1::impl
