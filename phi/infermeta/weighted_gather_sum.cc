#include "phi/infermeta/weighted_gather_sum.h"

#include <algorithm>

#include "phi/infermeta/expect.h"
#include "phi/infermeta/segment.h"

namespace phi::inline v1 {
namespace {

DDim SummedShape(const MetaTensor& x, const MetaTensor& weight, const MetaTensor& index,
                 const MetaTensor& boundaries) {
  DDim summed = SegmentsShape("x", x, 0, CountSegments(boundaries));
  ExpectIndexType("index", index);
  PADDLE_ENFORCE_EQ(
      index.dims().size(), 1,
      errors::InvalidArgument("index must have one axis, got the shape %s", index.dims()));
  // A GPU counts picks and rows together, in 32 bits.
  PADDLE_ENFORCE(std::max({index.numel(), x.dims()[0], summed[0]}) <= kMostSegments / 2,
                 errors::InvalidArgument(
                     "index, x and the result must each have at most 2^29 rows, got %d, %d and %d",
                     index.numel(), x.dims()[0], summed[0]));
  ExpectDataType("weight", weight, x.dtype());
  DDim picked = x.dims();
  picked[0] = index.numel();
  const DDim& given = weight.dims();
  PADDLE_ENFORCE(
      given.size() > 0 && given.size() <= picked.size() &&
          std::equal(given.begin(), given.end(), picked.begin()),
      errors::InvalidArgument("weight must have the first one or more axes of the shape %s, got %s",
                              picked, given));
  return summed;
}

}  // namespace

void WeightedGatherSumInferMeta(const MetaTensor& x, const MetaTensor& weight,
                                const MetaTensor& index, const MetaTensor& boundaries,
                                MetaTensor* out) {
  out->set(x.dtype(), SummedShape(x, weight, index, boundaries));
}

void WeightedGatherSumGradInferMeta(const MetaTensor& x, const MetaTensor& weight,
                                    const MetaTensor& index, const MetaTensor& boundaries,
                                    const MetaTensor& out_grad, MetaTensor* x_grad,
                                    MetaTensor* weight_grad) {
  ExpectGradient(out_grad, x.dtype(), SummedShape(x, weight, index, boundaries));
  x_grad->set(x.dtype(), x.dims());
  weight_grad->set(x.dtype(), weight.dims());
}

}  // namespace phi::inline v1
