#pragma once

#include "phi/infermeta/cast.h"
#include "phi/kernels/funcs/cast.h"

namespace phi::inline v1::impl {

template <typename T, typename Context>
void Cast(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  funcs::Cast(dev_ctx, *out, x);
}

template <typename T, typename Context>
void CastGrad(const Context& dev_ctx, const DenseTensor& out_grad, DenseTensor* x_grad) {
  funcs::Cast(dev_ctx, *x_grad, out_grad);
}

}  // namespace phi::inline v1::impl
