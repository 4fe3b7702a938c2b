#pragma once

#include "phi/infermeta/axis_order.h"
#include "phi/kernels/multiply_grad_kernel.h"
#include "phi/kernels/multiply_raw_kernel.h"

// A multiplication whose scores line up with the first axis.
namespace phi::inline v1 {

inline void RoiFeatureBoostInferMeta(const MetaTensor& x, const MetaTensor& scores,
                                     MetaTensor* out) {
  PADDLE_ENFORCE_GE(x.dims().size(), 1,
                    errors::InvalidArgument("x must have at least one axis, got a scalar"));
  const int64_t rows = x.dims()[0];
  PADDLE_ENFORCE(scores.dims() == DDim({rows}) || scores.dims() == DDim({rows, 1}),
                 errors::InvalidArgument("scores must have the shape [%d] or [%d, 1], got %s", rows,
                                         rows, scores.dims()));
  PADDLE_ENFORCE_EQ(scores.dtype(), x.dtype(),
                    errors::InvalidType("scores must be %s like the features, got %s", x.dtype(),
                                        scores.dtype()));
  out->set_meta(Like(x));
}

inline void RoiFeatureBoostGradInferMeta(const MetaTensor& x, const MetaTensor& scores,
                                         const MetaTensor& out_grad, MetaTensor* x_grad,
                                         MetaTensor* scores_grad) {
  PADDLE_ENFORCE(!x || out_grad.dims() == x.dims(),
                 errors::InvalidArgument("out_grad must have x's shape %s, got %s", x.dims(),
                                         out_grad.dims()));
  RoiFeatureBoostInferMeta(out_grad, scores, x_grad);
  scores_grad->share_meta(scores);
}

namespace impl {

inline DenseTensor AsVector(const DenseTensor& scores) {
  return scores.View({scores.dims()[0]}, {scores.strides()[0]});
}

template <typename T, typename Context>
void RoiFeatureBoost(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& scores,
                     DenseTensor* out) {
  MultiplyRawKernel<T>(dev_ctx, x, AsVector(scores), 0, out);
}

template <typename T, typename Context>
void RoiFeatureBoostGrad(const Context& dev_ctx, const std::optional<DenseTensor>& x,
                         const DenseTensor& scores, const DenseTensor& out_grad,
                         DenseTensor* x_grad, DenseTensor* scores_grad) {
  if (scores_grad == nullptr) return RoiFeatureBoost<T>(dev_ctx, out_grad, scores, x_grad);
  PADDLE_ENFORCE(x, errors::InvalidArgument("x must be given for scores_grad"));
  DenseTensor sums = AsVector(*scores_grad);
  MultiplyGradKernel<T>(dev_ctx, *x, AsVector(scores), out_grad, 0, x_grad, &sums);
}

}  // namespace impl
}  // namespace phi::inline v1
