#pragma once

#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

inline void ExpectShape(const char* name, const MetaTensor& tensor, const DDim& dims) {
  PADDLE_ENFORCE_EQ(
      tensor.dims(), dims,
      errors::InvalidArgument("%s must have the shape %s, got %s", name, dims, tensor.dims()));
}

inline void ExpectDataType(const char* name, const MetaTensor& tensor, DataType dtype) {
  PADDLE_ENFORCE_EQ(tensor.dtype(), dtype,
                    errors::InvalidType("%s must be %s, got %s", name, dtype, tensor.dtype()));
}

inline void ExpectGradient(const MetaTensor& out_grad, DataType dtype, const DDim& dims) {
  ExpectDataType("out_grad", out_grad, dtype);
  ExpectShape("out_grad", out_grad, dims);
}

}  // namespace phi::inline v1
