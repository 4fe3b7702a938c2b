#pragma once

#include <algorithm>
#include <vector>

#include "phi/infermeta/axes.h"
#include "phi/infermeta/join.h"
#include "phi/kernels/funcs/add_all.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/interleaving.h"

// The ops that put tensors side by side, take them apart, or add them up.
namespace phi::inline v1::impl {

template <typename Context>
void Concat(const Context& dev_ctx, TensorList x, const Scalar& axis, DenseTensor* out) {
  funcs::MoveParts(dev_ctx, funcs::kJoin, *out, x,
                   WrapAxis("axis", axis.to<int64_t>(), out->dims().size()));
}

template <typename Context>
void Split(const Context& dev_ctx, const DenseTensor& x, const Scalar& axis, TensorList out) {
  funcs::MoveParts(dev_ctx, funcs::kSplit, x, out,
                   WrapAxis("axis", axis.to<int64_t>(), x.dims().size()));
}

// An output that is not wanted has no shape of its own, so its input stands in.
template <typename Context>
void ConcatGrad(const Context& dev_ctx, TensorList x, const DenseTensor& out_grad,
                const Scalar& axis, TensorList x_grad) {
  std::vector<const DenseTensor*> parts(x_grad.begin(), x_grad.end());
  std::vector<DenseTensor> shapes;
  shapes.reserve(std::ranges::count(parts, nullptr));
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] == nullptr) parts[i] = &shapes.emplace_back(x[i]->meta());
  }
  Split(dev_ctx, out_grad, axis, parts);
}

// These differ from those above in their shapes alone.
PHI_SAME_BODY(Stack, Concat)
PHI_SAME_BODY(StackGrad, ConcatGrad)
PHI_SAME_BODY(SplitGrad, Concat)
PHI_SAME_BODY(SplitWithNum, Split)
PHI_SAME_BODY(SplitWithNumGrad, Concat)
PHI_SAME_BODY(Unstack, Split)
PHI_SAME_BODY(UnstackGrad, Concat)

template <typename Context>
void ArrayToTensor(const Context& dev_ctx, const TensorArray& x, int axis, DenseTensor* out,
                   DenseTensor* out_index) {
  Concat(dev_ctx, PointersTo(x), axis, out);
  if (out_index == nullptr) return;
  const int wrapped = WrapAxis("axis", axis, out->dims().size());
  std::vector<int32_t> lengths;
  lengths.reserve(x.size());
  for (const DenseTensor& entry : x)
    lengths.push_back(wrapped < entry.dims().size() ? static_cast<int32_t>(entry.dims()[wrapped])
                                                    : 1);
  funcs::Copy(dev_ctx, *out_index,
              funcs::FromHost(dev_ctx, lengths.data(), {DataType::INT32, out_index->dims()}));
}

template <typename Context>
void TensorToArray(const Context& dev_ctx, const DenseTensor& out_grad, int axis,
                   TensorArray* x_grad) {
  Split(dev_ctx, out_grad, axis, PointersTo(*x_grad));
}

template <typename Context>
void AddN(const Context& dev_ctx, TensorList inputs, DenseTensor* out) {
  funcs::AddAll(dev_ctx, *out, inputs);
}

template <typename Context>
void AddNGrad(const Context& dev_ctx, const DenseTensor& out_grad, TensorList inputs_grad) {
  std::vector<funcs::EntryCopy> copies;
  for (const DenseTensor* input_grad : inputs_grad) {
    if (input_grad != nullptr) copies.push_back({input_grad, &out_grad});
  }
  funcs::CopyEntries(dev_ctx, copies);
}

}  // namespace phi::inline v1::impl
