#pragma once

#include "phi/core/meta_tensor.h"
#include "phi/kernels/funcs/copy.h"

namespace phi::inline v1 {

inline void FullInferMeta(const IntArray& shape, const Scalar& value, DataType dtype,
                          MetaTensor* out) {
  PADDLE_ENFORCE(
      VisitDataType(dtype, [&]<typename T>(std::type_identity<T>) { return value.fits<T>(); }),
      errors::InvalidArgument("value must fit in %s, got %s", dtype, value));
  out->set(dtype, DDim(std::span(shape.begin(), shape.end())));
}

namespace impl {

template <typename Context>
void Full(const Context& dev_ctx, const Scalar& value, DenseTensor* out) {
  funcs::Fill(dev_ctx, *out, funcs::Encode({&value, 1}, out->dtype()).data());
}

}  // namespace impl
}  // namespace phi::inline v1
