#include "phi/infermeta/join.h"

#include <algorithm>
#include <limits>

#include "phi/infermeta/axes.h"
#include "phi/infermeta/axis_order.h"
#include "phi/infermeta/expect.h"

namespace phi::inline v1 {
namespace {

constexpr int kNoAxis = -1;

const DenseTensor& FirstOf(const char* name, TensorList parts) {
  PADDLE_ENFORCE(!parts.empty(), errors::InvalidArgument("%s must have a tensor, got none", name));
  return WrittenEntry(name, *parts[0], 0);
}

// They may differ along `free_axis` alone.
void ExpectAlike(const char* name, TensorList parts, int free_axis) {
  const DenseTensor& first = FirstOf(name, parts);
  DDim dims = first.dims();
  for (int64_t i = 1; i < std::ssize(parts); ++i) {
    const DenseTensor& part = WrittenEntry(name, *parts[i], i);
    PADDLE_ENFORCE_EQ(part.dtype(), first.dtype(),
                      errors::InvalidType("%s[%d] must be %s like %s[0], got %s", name, i,
                                          first.dtype(), name, part.dtype()));
    if (free_axis != kNoAxis) dims[free_axis] = part.dims()[free_axis];
    PADDLE_ENFORCE_EQ(
        part.dims(), dims,
        errors::InvalidArgument(
            "%s[%d] must have the shape %s of %s[0]%s, got %s", name, i, first.dims(), name,
            free_axis == kNoAxis ? "" : Format(", but for axis %d", free_axis), part.dims()));
  }
}

// A part with one channel, or one cell, suits either order.
bool ShareChannelsLast(TensorList parts) {
  const auto has = [](const DenseTensor* part) { return HasChannelsLast(*part); };
  return std::ranges::any_of(parts, has) &&
         std::ranges::all_of(parts, [&](const DenseTensor* part) {
           const DDim& dims = part->dims();
           return has(part) || dims[1] < 2 || part->numel() <= dims[0] * dims[1];
         });
}

DenseTensorMeta Concatenated(const char* name, TensorList parts, int64_t axis) {
  DDim dims = FirstOf(name, parts).dims();
  const int wrapped = WrapAxis("axis", axis, dims.size());
  ExpectAlike(name, parts, wrapped);
  // Held below overflow, at a length that no shape may have.
  for (const DenseTensor* part : parts.subspan(1))
    dims[wrapped] = std::min(dims[wrapped] + part->dims()[wrapped], int64_t{1} << 62);
  return InOrder(ShareChannelsLast(parts), parts[0]->dtype(), dims);
}

DenseTensorMeta Stacked(const char* name, TensorList parts, int64_t axis) {
  ExpectAlike(name, parts, kNoAxis);
  const DDim& dims = parts[0]->dims();
  return {parts[0]->dtype(), dims.With(WrapAxis("axis", axis, dims.size() + 1), std::ssize(parts))};
}

void InferPartsGrad(TensorList parts, const DDim& whole, const MetaTensor& out_grad,
                    bool channels_last, TensorArray* parts_grad) {
  ExpectShape("out_grad", out_grad, whole);
  parts_grad->reserve(parts.size());
  for (const DenseTensor* part : parts)
    parts_grad->emplace_back(InOrder(channels_last, out_grad.dtype(), part->dims()));
}

DenseTensor PartOf(const MetaTensor& x, int axis, int64_t length) {
  DDim dims = x.dims();
  dims[axis] = length;
  return DenseTensor(InChannelOrderOf(x, dims));
}

}  // namespace

void ConcatInferMeta(TensorList x, const Scalar& axis, MetaTensor* out) {
  out->set_meta(Concatenated("x", x, WholeNumber("axis", axis)));
}

void ConcatGradInferMeta(TensorList x, const MetaTensor& out_grad, const Scalar& axis,
                         TensorArray* x_grad) {
  InferPartsGrad(x, Concatenated("x", x, WholeNumber("axis", axis)).dims, out_grad,
                 HasChannelsLast(out_grad), x_grad);
}

void StackInferMeta(TensorList x, int axis, MetaTensor* out) {
  out->set_meta(Stacked("x", x, axis));
}

void StackGradInferMeta(TensorList x, const MetaTensor& out_grad, int axis, TensorArray* x_grad) {
  InferPartsGrad(x, Stacked("x", x, axis).dims, out_grad, false, x_grad);
}

void SplitInferMeta(const MetaTensor& x, const IntArray& sections, const Scalar& axis,
                    TensorArray* out) {
  const int wrapped = WrapAxis("axis", WholeNumber("axis", axis), x.dims().size());
  const int64_t length = x.dims()[wrapped];
  int64_t left = length;
  int rests = 0;
  for (const int64_t section : sections) {
    PADDLE_ENFORCE(
        section >= 0 || (section == -1 && ++rests == 1),
        errors::InvalidArgument("sections must be lengths, with at most one -1, got %s", sections));
    if (section > 0 && left >= 0) left -= section;
  }
  PADDLE_ENFORCE(!sections.empty() && (left == 0 || (left > 0 && rests > 0)),
                 errors::InvalidArgument("sections must add up to the length %d of axis %d, got %s",
                                         length, wrapped, sections));
  out->reserve(sections.size());
  for (const int64_t section : sections)
    out->push_back(PartOf(x, wrapped, section < 0 ? left : section));
}

void SplitWithNumInferMeta(const MetaTensor& x, int num, const Scalar& axis, TensorArray* out) {
  const int wrapped = WrapAxis("axis", WholeNumber("axis", axis), x.dims().size());
  const int64_t length = x.dims()[wrapped];
  PADDLE_ENFORCE(num > 0 && length % num == 0,
                 errors::InvalidArgument("num must divide the length %d of axis %d, got %d", length,
                                         wrapped, num));
  out->assign(CheckedCount("num", num), PartOf(x, wrapped, length / num));
}

void SplitGradInferMeta(TensorList out_grad, const Scalar& axis, MetaTensor* x_grad) {
  x_grad->set_meta(Concatenated("out_grad", out_grad, WholeNumber("axis", axis)));
}

void UnstackInferMeta(const MetaTensor& x, int axis, int num, TensorArray* out) {
  const int wrapped = WrapAxis("axis", axis, x.dims().size());
  const int64_t length = x.dims()[wrapped];
  PADDLE_ENFORCE(num == 0 || num == length,
                 errors::InvalidArgument("num must be 0, or the length %d of axis %d, got %d",
                                         length, wrapped, num));
  out->assign(CheckedCount("the length of axis", length),
              DenseTensor({x.dtype(), x.dims().Without(wrapped)}));
}

void UnstackGradInferMeta(TensorList out_grad, int axis, MetaTensor* x_grad) {
  x_grad->set_meta(Stacked("out_grad", out_grad, axis));
}

void ArrayToTensorInferMeta(const TensorArray& x, int axis, bool use_stack, MetaTensor* out,
                            MetaTensor* out_index) {
  out->set_meta((use_stack ? Stacked : Concatenated)("x", PointersTo(x), axis));
  out_index->set(DataType::INT32, {std::ssize(x)});
  const int wrapped = WrapAxis("axis", axis, out->dims().size());
  for (const DenseTensor& entry : x) {
    PADDLE_ENFORCE(
        wrapped == entry.dims().size() ||
            entry.dims()[wrapped] <= std::numeric_limits<int32_t>::max(),
        errors::InvalidArgument("out_index is int32, so an entry must be shorter than 2^31 "
                                "along axis %d, got the shape %s",
                                wrapped, entry.dims()));
  }
}

void TensorToArrayInferMeta(const TensorArray& x, const MetaTensor& out_grad, int axis,
                            bool use_stack, TensorArray* x_grad) {
  use_stack ? StackGradInferMeta(PointersTo(x), out_grad, axis, x_grad)
            : ConcatGradInferMeta(PointersTo(x), out_grad, axis, x_grad);
}

void AddNInferMeta(TensorList inputs, MetaTensor* out) {
  ExpectAlike("inputs", inputs, kNoAxis);
  out->set_meta(Like(*inputs[0]));
}

void AddNGradInferMeta(TensorList inputs, const MetaTensor& out_grad, TensorArray* inputs_grad) {
  ExpectAlike("inputs", inputs, kNoAxis);
  InferPartsGrad(inputs, inputs[0]->dims(), out_grad, HasChannelsLast(out_grad), inputs_grad);
}

}  // namespace phi::inline v1
