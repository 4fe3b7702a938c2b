#pragma once

#include "phi/infermeta/creation.h"
#include "phi/kernels/funcs/copy.h"

namespace phi::inline v1::impl {

template <typename Context>
void Full(const Context& dev_ctx, const Scalar& value, DenseTensor* out) {
  funcs::Fill(dev_ctx, *out, funcs::Encode({&value, 1}, out->dtype()).data());
}

}  // namespace phi::inline v1::impl
