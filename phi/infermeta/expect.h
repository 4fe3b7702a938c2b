#pragma once

#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

inline void ExpectShape(const char* name, const MetaTensor& tensor, const DDim& dims) {
  PADDLE_ENFORCE_EQ(
      tensor.dims(), dims,
      errors::InvalidArgument("%s must have the shape %s, got %s", name, dims, tensor.dims()));
}

inline void ExpectAxis(const char* name, const MetaTensor& tensor) {
  PADDLE_ENFORCE_GT(tensor.dims().size(), 0,
                    errors::InvalidArgument("%s must have an axis, got a scalar", name));
}

// One number for each of `rows`, as a list or as a column.
inline void ExpectOneEach(const char* name, const MetaTensor& tensor, int64_t rows) {
  PADDLE_ENFORCE(tensor.dims() == DDim({rows}) || tensor.dims() == DDim({rows, 1}),
                 errors::InvalidArgument("%s must have the shape [%d] or [%d, 1], got %s", name,
                                         rows, rows, tensor.dims()));
}

inline void ExpectDataType(const char* name, const MetaTensor& tensor, DataType dtype) {
  PADDLE_ENFORCE_EQ(tensor.dtype(), dtype,
                    errors::InvalidType("%s must be %s, got %s", name, dtype, tensor.dtype()));
}

inline void ExpectIndexType(const char* name, const MetaTensor& indices) {
  PADDLE_ENFORCE(indices.dtype() == DataType::INT32 || indices.dtype() == DataType::INT64,
                 errors::InvalidType("%s must be int32 or int64, got %s", name, indices.dtype()));
}

inline void ExpectFits(const char* name, const Scalar& value, DataType dtype) {
  PADDLE_ENFORCE(
      VisitDataType(dtype, [&]<typename T>(std::type_identity<T>) { return value.fits<T>(); }),
      errors::InvalidArgument("%s must fit in %s, got %s", name, dtype, value));
}

inline void ExpectGradient(const MetaTensor& out_grad, DataType dtype, const DDim& dims) {
  ExpectDataType("out_grad", out_grad, dtype);
  ExpectShape("out_grad", out_grad, dims);
}

}  // namespace phi::inline v1
