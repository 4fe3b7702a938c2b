#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codegen/scanner.h"

namespace phi_codegen {

// What a default value of a type, or of each item of a list type, looks like.
enum class ValueKind : char {
  kTensor,
  kBool,
  kInt32,
  kInt64,
  kFloat,
  kDouble,
  kNumber,
  kString,
  kDataType,
  kPlace
};

// An argument type of ops.yaml, and how each output spells it.
struct ArgType {
  std::string_view spelling;
  ValueKind kind;
  bool is_list;
  std::string_view cpp;
  bool by_reference;
  std::string_view python;
  // For tensors: the C++ types of an output parameter and of a result, and the TensorKind.
  std::string_view cpp_output = {};
  std::string_view cpp_result = {};
  std::string_view schema_kind = {};

  bool is_tensor() const { return kind == ValueKind::kTensor; }
  bool is_one_tensor() const { return is_tensor() && !is_list; }
  bool is_tensor_list() const { return spelling == "Tensor[]"; }
  bool is_tensor_array() const { return spelling == "TensorArray"; }
  bool is_one_integer() const {
    return !is_list && (kind == ValueKind::kInt32 || kind == ValueKind::kInt64);
  }
};

const ArgType& ReadArgType(Scanner& scanner);

struct DataType {
  bool is_floating() const { return name.find("float") != std::string_view::npos; }

  std::string_view enumerator;
  std::string_view cpp;
  std::string_view name;
};

const std::vector<DataType>& AllDataTypes();
// Reads "DataType::NAME". Returns null for UNDEFINED.
const DataType* ReadDataTypeConstant(Scanner& scanner);

// The dtypes that these names and group names stand for, in AllDataTypes' order.
std::vector<const DataType*> ResolveDataTypes(const std::vector<Field>& names);

}  // namespace phi_codegen
