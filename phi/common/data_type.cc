#include "phi/common/data_type.h"

#include <ostream>

namespace phi::inline v1 {

std::string_view DataTypeToString(DataType dtype) {
  switch (dtype) {
#define PHI_CASE(NAME, value, Type, name) \
  case DataType::NAME:                    \
    return name;
    PHI_FOR_EACH_DATA_TYPE(PHI_CASE)
#undef PHI_CASE
    default:
      return "undefined";
  }
}

DataType StringToDataType(std::string_view name) {
  for (const DataType dtype : kAllDataTypes) {
    if (DataTypeToString(dtype) == name) return dtype;
  }
  PADDLE_THROW(errors::InvalidType("expected one of the dtypes %s, got '%s'", kAllDataTypes, name));
}

std::ostream& operator<<(std::ostream& out, DataType dtype) {
  return out << DataTypeToString(dtype);
}

}  // namespace phi::inline v1
