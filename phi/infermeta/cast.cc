#include "phi/infermeta/cast.h"

#include "phi/infermeta/axis_order.h"
#include "phi/infermeta/expect.h"

namespace phi::inline v1 {

void CastInferMeta(const MetaTensor& x, DataType dtype, MetaTensor* out) {
  PADDLE_ENFORCE(IsCastable(dtype),
                 errors::InvalidType("cannot convert to %s, only to bool, uint8, a signed integer "
                                     "or a real float",
                                     dtype));
  out->set_meta(InOrderOf({x}, dtype, x.dims()));
}

void CastGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad, MetaTensor* x_grad) {
  ExpectShape("out_grad", out_grad, x.dims());
  CastInferMeta(out_grad, x.dtype(), x_grad);
}

}  // namespace phi::inline v1
