#pragma once

#include "phi/infermeta/expect.h"
#include "phi/kernels/funcs/copy.h"

namespace phi::inline v1 {

inline void FullInferMeta(const IntArray& shape, const Scalar& value, DataType dtype,
                          MetaTensor* out) {
  ExpectFits("value", value, dtype);
  out->set(dtype, DDim(std::span(shape.begin(), shape.end())));
}

namespace impl {

template <typename Context>
void Full(const Context& dev_ctx, const Scalar& value, DenseTensor* out) {
  funcs::Fill(dev_ctx, *out, funcs::Encode({&value, 1}, out->dtype()).data());
}

}  // namespace impl
}  // namespace phi::inline v1
