#include "phi/infermeta/gather.h"

#include "phi/infermeta/axes.h"
#include "phi/infermeta/expect.h"
#include "phi/infermeta/segment.h"

namespace phi::inline v1 {
namespace {

DDim Gathered(const MetaTensor& x, const MetaTensor& index, const Scalar& axis) {
  ExpectIndexType("index", index);
  const DDim& list = index.dims();
  PADDLE_ENFORCE(
      list.size() < 2 || (list.size() == 2 && list[1] == 1),
      errors::InvalidArgument("index must have the shape [], [n] or [n, 1], got %s", list));
  const int wrapped = WrapAxis("axis", WholeNumber("axis", axis), x.dims().size());
  const DDim others = x.dims().Without(wrapped);
  return list.size() == 0 ? others : others.With(wrapped, list[0]);
}

}  // namespace

void GatherInferMeta(const MetaTensor& x, const MetaTensor& index, const Scalar& axis,
                     MetaTensor* out) {
  out->set(x.dtype(), Gathered(x, index, axis));
}

void GatherGradInferMeta(const MetaTensor& x, const MetaTensor& index, const MetaTensor& out_grad,
                         const Scalar& axis, MetaTensor* x_grad) {
  ExpectShape("out_grad", out_grad, Gathered(x, index, axis));
  const int wrapped = WrapAxis("axis", axis.to<int64_t>(), x.dims().size());
  PADDLE_ENFORCE_LE(
      index.numel(), kMostSegments,
      errors::InvalidArgument("index must have at most 2^30 elements, got %d", index.numel()));
  x_grad->set(out_grad.dtype(), SegmentsShape("x", x, wrapped, x.dims()[wrapped]));
}

}  // namespace phi::inline v1
