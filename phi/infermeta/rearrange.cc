#include "phi/infermeta/rearrange.h"

#include <algorithm>

#include "phi/infermeta/axes.h"
#include "phi/infermeta/axis_order.h"
#include "phi/infermeta/expect.h"

namespace phi::inline v1 {
namespace {

DDim Expanded(const DDim& dims, const IntArray& shape) {
  DDim expanded(std::span(shape.begin(), shape.end()));
  const int added = expanded.size() - dims.size();
  bool fits = added >= 0;
  for (int axis = 0; fits && axis < dims.size(); ++axis) {
    int64_t& size = expanded[added + axis];
    if (size == -1) size = dims[axis];
    fits = size == dims[axis] || dims[axis] == 1;
  }
  PADDLE_ENFORCE(fits, errors::InvalidArgument(
                           "shape must be one that x's %s broadcasts to, got %s", dims, shape));
  return expanded;
}

DDim Tiled(const DDim& dims, const IntArray& repeat_times) {
  const int rank = std::max(dims.size(), static_cast<int>(repeat_times.size()));
  const DDim repeats = WithLeadingOnes(repeat_times, rank);
  DDim tiled = WithLeadingOnes(dims, rank);
  for (int axis = 0; axis < rank; ++axis) {
    PADDLE_ENFORCE_GE(
        repeats[axis], 0,
        errors::InvalidArgument("repeat_times must not be negative, got %s", repeat_times));
    PADDLE_ENFORCE(!__builtin_mul_overflow(tiled[axis], repeats[axis], &tiled[axis]),
                   errors::InvalidArgument("the shape %s times %s needs more than 2^58 bytes", dims,
                                           repeat_times));
  }
  return tiled;
}

// `sign` is -1 to take the padding away.
DenseTensorMeta Padded(const MetaTensor& x, const std::vector<int>& paddings, int64_t sign) {
  DDim dims = x.dims();
  PADDLE_ENFORCE(std::ssize(paddings) == int64_t{2} * dims.size() &&
                     std::ranges::all_of(paddings, [](int length) { return length >= 0; }),
                 errors::InvalidArgument(
                     "paddings must be %d lengths, one before and one after each axis, got %s",
                     2 * dims.size(), paddings));
  for (size_t side = 0; side < paddings.size(); ++side) {
    int64_t& size = dims[static_cast<int>(side / 2)];
    size += sign * paddings[side];
    PADDLE_ENFORCE_GE(size, 0,
                      errors::InvalidArgument(
                          "out_grad must be at least as long as the paddings %s, got the shape %s",
                          paddings, x.dims()));
  }
  return InChannelOrderOf(x, dims);
}

}  // namespace

DDim ResolvePermutation(const std::vector<int>& perm, int rank, bool inverts) {
  PADDLE_ENFORCE_EQ(
      std::ssize(perm), rank,
      errors::InvalidArgument("perm must name each of the %d axes, got %s", rank, perm));
  AxisMask("perm", perm, rank);
  DDim sources = DDim::Filled(rank, 0);
  for (int axis = 0; axis < rank; ++axis) {
    const int named = WrapAxis("perm", perm[axis], rank);
    sources[inverts ? named : axis] = inverts ? axis : named;
  }
  return sources;
}

DDim WithLeadingOnes(const IntArray& sizes, int rank) {
  DDim padded = DDim::Filled(rank, 1);
  const auto count = static_cast<int>(sizes.size());
  for (int i = 0; i < count; ++i) padded[rank - count + i] = sizes[i];
  return padded;
}

void TransposeInferMeta(const MetaTensor& x, const std::vector<int>& perm, MetaTensor* out) {
  out->set(x.dtype(), x.dims().Picked(ResolvePermutation(perm, x.dims().size(), false)));
}

void TransposeGradInferMeta(const MetaTensor& out_grad, const std::vector<int>& perm,
                            MetaTensor* x_grad) {
  const DDim& dims = out_grad.dims();
  x_grad->set(out_grad.dtype(), dims.Picked(ResolvePermutation(perm, dims.size(), true)));
}

void FlipInferMeta(const MetaTensor& x, const std::vector<int>& axis, MetaTensor* out) {
  AxisMask("axis", axis, x.dims().size());
  out->set_meta(Like(x));
}

void ExpandInferMeta(const MetaTensor& x, const IntArray& shape, MetaTensor* out) {
  out->set(x.dtype(), Expanded(x.dims(), shape));
}

void ExpandGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad, const IntArray& shape,
                         MetaTensor* x_grad) {
  ExpectShape("out_grad", out_grad, Expanded(x.dims(), shape));
  x_grad->set(out_grad.dtype(), x.dims());
}

void TileInferMeta(const MetaTensor& x, const IntArray& repeat_times, MetaTensor* out) {
  out->set(x.dtype(), Tiled(x.dims(), repeat_times));
}

void TileGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad,
                       const IntArray& repeat_times, MetaTensor* x_grad) {
  ExpectShape("out_grad", out_grad, Tiled(x.dims(), repeat_times));
  x_grad->set(out_grad.dtype(), x.dims());
}

void PadInferMeta(const MetaTensor& x, const std::vector<int>& paddings, const Scalar& pad_value,
                  MetaTensor* out) {
  ExpectFits("pad_value", pad_value, x.dtype());
  out->set_meta(Padded(x, paddings, 1));
}

void PadGradInferMeta(const MetaTensor& out_grad, const std::vector<int>& paddings,
                      MetaTensor* x_grad) {
  x_grad->set_meta(Padded(out_grad, paddings, -1));
}

}  // namespace phi::inline v1
