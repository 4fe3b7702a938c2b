#pragma once

#include "phi/infermeta/roi_feature_boost.h"
#include "phi/kernels/multiply_grad_kernel.h"
#include "phi/kernels/multiply_raw_kernel.h"

// A multiplication whose scores line up with the first axis.
namespace phi::inline v1::impl {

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

}  // namespace phi::inline v1::impl
