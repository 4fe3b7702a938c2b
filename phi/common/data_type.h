#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

#include "phi/common/data_type_list.h"
#include "phi/common/errors.h"
#include "phi/common/macros.h"
#include "phi/common/small_float.h"

namespace phi::inline v1 {

// Laid out like std::complex.
template <typename Real>
struct PHI_API Complex {
  Real real;
  Real imag;
};
using complex64 = Complex<float>;
using complex128 = Complex<double>;

template <typename T>
inline constexpr bool kIsComplex = std::is_same_v<T, complex64> || std::is_same_v<T, complex128>;

// PHI's older spellings.
namespace dtype {
using phi::bfloat16;
using phi::float16;
using phi::float8_e4m3fn;
using phi::float8_e5m2;
template <typename Real>
using complex = Complex<Real>;
}  // namespace dtype

enum class DataType : uint8_t {
  UNDEFINED = 0,
#define PHI_ENUMERATOR(NAME, value, Type, name) NAME = (value),
  PHI_FOR_EACH_DATA_TYPE(PHI_ENUMERATOR)
#undef PHI_ENUMERATOR
};

inline constexpr std::array kAllDataTypes = {
#define PHI_ENTRY(NAME, value, Type, name) DataType::NAME,
    PHI_FOR_EACH_DATA_TYPE(PHI_ENTRY)
#undef PHI_ENTRY
};
inline constexpr int kDataTypeSlots = static_cast<int>(kAllDataTypes.back()) + 1;

template <typename T>
inline constexpr DataType kDataTypeOf = DataType::UNDEFINED;
#define PHI_MAPPING(NAME, value, Type, name) \
  template <>                                \
  inline constexpr DataType kDataTypeOf<Type> = DataType::NAME;
PHI_FOR_EACH_DATA_TYPE(PHI_MAPPING)
#undef PHI_MAPPING

// Bytes in one element; 0 for UNDEFINED.
constexpr int SizeOf(DataType dtype) {
  switch (dtype) {
#define PHI_CASE(NAME, value, Type, name) \
  case DataType::NAME:                    \
    return sizeof(Type);
    PHI_FOR_EACH_DATA_TYPE(PHI_CASE)
#undef PHI_CASE
    default:
      return 0;
  }
}

constexpr bool IsComplex(DataType dtype) {
  return dtype == DataType::COMPLEX64 || dtype == DataType::COMPLEX128;
}

constexpr bool IsFloat8(DataType dtype) {
  return dtype == DataType::FLOAT8_E4M3FN || dtype == DataType::FLOAT8_E5M2;
}

#define PHI_OR_IS(NAME, Type) || dtype == DataType::NAME
// Of the dtypes that kernels compute with, which leaves out float8.
constexpr bool IsFloating(DataType dtype) { return false PHI_FOR_EACH_FLOATING_TYPE(PHI_OR_IS); }
constexpr bool IsComputable(DataType dtype) {
  return false PHI_FOR_EACH_COMPUTABLE_TYPE(PHI_OR_IS);
}
#undef PHI_OR_IS

// NumPy's spelling, such as "float32".
PHI_API std::string_view DataTypeToString(DataType dtype);
PHI_API DataType StringToDataType(std::string_view name);
PHI_API std::ostream& operator<<(std::ostream& out, DataType dtype);

// Calls visitor(std::type_identity<T>{}) with the element type of dtype.
template <typename Visitor>
decltype(auto) VisitDataType(DataType dtype, Visitor&& visitor) {
  switch (dtype) {
#define PHI_CASE(NAME, value, Type, name) \
  case DataType::NAME:                    \
    return visitor(std::type_identity<Type>{});
    PHI_FOR_EACH_DATA_TYPE(PHI_CASE)
#undef PHI_CASE
    default:
      PADDLE_THROW(errors::InvalidType("expected a dtype, got %s", dtype));
  }
}

// The dtypes that kernels compute with, and the float8 ones.
template <typename T>
inline constexpr bool kIsCastable = !kIsComplex<T> && (!std::is_unsigned_v<T> || sizeof(T) == 1);

inline bool IsCastable(DataType dtype) {
  return dtype != DataType::UNDEFINED &&
         VisitDataType(dtype, []<typename T>(std::type_identity<T>) { return kIsCastable<T>; });
}

}  // namespace phi::inline v1
