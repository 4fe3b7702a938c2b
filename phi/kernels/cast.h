#pragma once

#include "phi/infermeta/axis_order.h"
#include "phi/infermeta/expect.h"
#include "phi/kernels/funcs/cast.h"

namespace phi::inline v1 {

inline void CastInferMeta(const MetaTensor& x, DataType dtype, MetaTensor* out) {
  PADDLE_ENFORCE(funcs::IsCastable(dtype),
                 errors::InvalidType("cannot convert to %s, only to bool, uint8, a signed integer "
                                     "or a real float",
                                     dtype));
  out->set_meta(InOrderOf({x}, dtype, x.dims()));
}

inline void CastGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad, MetaTensor* x_grad) {
  ExpectShape("out_grad", out_grad, x.dims());
  CastInferMeta(out_grad, x.dtype(), x_grad);
}

namespace impl {

template <typename T, typename Context>
void Cast(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  funcs::Cast(dev_ctx, *out, x);
}

template <typename T, typename Context>
void CastGrad(const Context& dev_ctx, const DenseTensor& out_grad, DenseTensor* x_grad) {
  funcs::Cast(dev_ctx, *x_grad, out_grad);
}

}  // namespace impl
}  // namespace phi::inline v1
