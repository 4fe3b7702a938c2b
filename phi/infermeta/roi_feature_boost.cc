#include "phi/infermeta/roi_feature_boost.h"

#include "phi/infermeta/axis_order.h"
#include "phi/infermeta/expect.h"

namespace phi::inline v1 {

void RoiFeatureBoostInferMeta(const MetaTensor& x, const MetaTensor& scores, MetaTensor* out) {
  ExpectAxis("x", x);
  ExpectOneEach("scores", scores, x.dims()[0]);
  ExpectDataType("scores", scores, x.dtype());
  out->set_meta(Like(x));
}

void RoiFeatureBoostGradInferMeta(const MetaTensor& x, const MetaTensor& scores,
                                  const MetaTensor& out_grad, MetaTensor* x_grad,
                                  MetaTensor* scores_grad) {
  if (x) ExpectShape("out_grad", out_grad, x.dims());
  RoiFeatureBoostInferMeta(out_grad, scores, x_grad);
  scores_grad->share_meta(scores);
}

}  // namespace phi::inline v1
