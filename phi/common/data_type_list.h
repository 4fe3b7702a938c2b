#pragma once

// X(enumerator, value, C++ type, name). The values are PHI's. The generator reads this list too.
#define PHI_FOR_EACH_DATA_TYPE(X)                             \
  X(BOOL, 1, bool, "bool")                                    \
  X(UINT8, 2, uint8_t, "uint8")                               \
  X(INT8, 3, int8_t, "int8")                                  \
  X(UINT16, 4, uint16_t, "uint16")                            \
  X(INT16, 5, int16_t, "int16")                               \
  X(UINT32, 6, uint32_t, "uint32")                            \
  X(INT32, 7, int32_t, "int32")                               \
  X(UINT64, 8, uint64_t, "uint64")                            \
  X(INT64, 9, int64_t, "int64")                               \
  X(FLOAT32, 10, float, "float32")                            \
  X(FLOAT64, 11, double, "float64")                           \
  X(COMPLEX64, 12, ::phi::complex64, "complex64")             \
  X(COMPLEX128, 13, ::phi::complex128, "complex128")          \
  X(FLOAT16, 15, ::phi::float16, "float16")                   \
  X(BFLOAT16, 16, ::phi::bfloat16, "bfloat16")                \
  X(FLOAT8_E4M3FN, 17, ::phi::float8_e4m3fn, "float8_e4m3fn") \
  X(FLOAT8_E5M2, 18, ::phi::float8_e5m2, "float8_e5m2")

// X(enumerator, C++ type), for the dtypes that kernels compute with.
#define PHI_FOR_EACH_FLOATING_TYPE(X) \
  X(FLOAT32, float)                   \
  X(FLOAT16, ::phi::float16)          \
  X(BFLOAT16, ::phi::bfloat16)        \
  X(FLOAT64, double)
#define PHI_FOR_EACH_NUMERIC_TYPE(X) \
  PHI_FOR_EACH_FLOATING_TYPE(X)      \
  X(INT64, int64_t)                  \
  X(INT32, int32_t)                  \
  X(INT16, int16_t)                  \
  X(INT8, int8_t)                    \
  X(UINT8, uint8_t)
#define PHI_FOR_EACH_COMPUTABLE_TYPE(X) PHI_FOR_EACH_NUMERIC_TYPE(X) X(BOOL, bool)
