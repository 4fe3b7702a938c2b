#include "codegen/types.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "phi/common/data_type_list.h"

namespace phi_codegen {
namespace {

using enum ValueKind;

constexpr std::array<ArgType, 18> kArgTypes = {{
    {"Tensor", kTensor, false, "DenseTensor", true, "Array", "DenseTensor*", "DenseTensor",
     "kTensor"},
    {"Tensor[]", kTensor, true, "std::vector<const DenseTensor*>", true, "Sequence[Array]",
     "std::vector<DenseTensor*>", "std::vector<DenseTensor>", "kTensorList"},
    {"TensorArray", kTensor, true, "TensorArray", true, "Sequence[Array | None]", "TensorArray*",
     "TensorArray", "kTensorArray"},
    {"bool", kBool, false, "bool", false, "bool"},
    {"int", kInt32, false, "int", false, "int"},
    {"int64_t", kInt64, false, "int64_t", false, "int"},
    {"float", kFloat, false, "float", false, "float"},
    {"double", kDouble, false, "double", false, "float"},
    {"str", kString, false, "std::string", true, "str"},
    {"int[]", kInt32, true, "std::vector<int>", true, "Integers"},
    {"int64_t[]", kInt64, true, "std::vector<int64_t>", true, "Integers"},
    {"float[]", kFloat, true, "std::vector<float>", true, "Sequence[float]"},
    {"str[]", kString, true, "std::vector<std::string>", true, "Sequence[str]"},
    {"IntArray", kInt64, true, "IntArray", true, "Integers"},
    {"Scalar", kNumber, false, "Scalar", true, "Number"},
    {"Scalar[]", kNumber, true, "std::vector<Scalar>", true, "Sequence[Number] | Number"},
    {"DataType", kDataType, false, "DataType", false, "DType"},
    {"Place", kPlace, false, "Place", true, "str"},
}};

std::map<std::string, std::vector<std::string>> DataTypeGroups() {
  std::map<std::string, std::vector<std::string>> groups = {
      {"floating", {"float16", "bfloat16", "float32", "float64"}},
      {"integer", {"uint8", "int8", "int16", "int32", "int64"}},
      {"complex", {"complex64", "complex128"}},
  };
  groups["numeric"] = groups["floating"];
  std::ranges::copy(groups["integer"], std::back_inserter(groups["numeric"]));
  for (const DataType& dtype : AllDataTypes()) {
    groups["all"].emplace_back(dtype.name);
    groups[std::string(dtype.name)].emplace_back(dtype.name);
  }
  return groups;
}

}  // namespace

const ArgType& ReadArgType(Scanner& scanner) {
  const Field name = scanner.ExpectName("a type");
  std::string spelling = name.text();
  // Paddle may name a Scalar's storage type. A Scalar here holds any of them without loss.
  if (spelling == "Scalar" && scanner.Accept("(")) {
    const Field storage = scanner.ExpectName("a number type");
    const std::vector<std::string> known = {"int", "int64_t", "float", "double"};
    if (std::ranges::count(known, storage.text()) == 0) storage.FailUnknown("Scalar type", known);
    scanner.Expect(")");
  }
  if (scanner.Accept("[")) {
    scanner.Expect("]");
    spelling += "[]";
  }
  const auto* found = std::ranges::find(kArgTypes, spelling, &ArgType::spelling);
  if (found != kArgTypes.end()) return *found;
  std::vector<std::string> known;
  known.reserve(kArgTypes.size());
  for (const ArgType& type : kArgTypes) known.emplace_back(type.spelling);
  name.Renamed(spelling).FailUnknown("type", known);
}

const std::vector<DataType>& AllDataTypes() {
#define PHI_ENTRY(NAME, value, Type, name) {#NAME, #Type, name},
  static const std::vector<DataType> all = {PHI_FOR_EACH_DATA_TYPE(PHI_ENTRY)};
#undef PHI_ENTRY
  return all;
}

const DataType* ReadDataTypeConstant(Scanner& scanner) {
  scanner.Expect("DataType");
  scanner.Expect("::");
  const Field name = scanner.ExpectName("a dtype such as FLOAT32");
  std::vector<std::string> known = {"UNDEFINED"};
  if (name.text() == known[0]) return nullptr;
  for (const DataType& dtype : AllDataTypes()) {
    if (dtype.enumerator == name.text()) return &dtype;
    known.emplace_back(dtype.enumerator);
  }
  name.FailUnknown("DataType", known);
}

std::vector<const DataType*> ResolveDataTypes(const std::vector<Field>& names) {
  static const auto groups = DataTypeGroups();
  std::set<std::string, std::less<>> chosen;
  for (const Field& name : names) {
    const auto group = groups.find(name.text());
    if (group == groups.end()) name.FailUnknown("dtype", KeysOf(groups));
    chosen.insert(group->second.begin(), group->second.end());
  }
  std::vector<const DataType*> dtypes;
  for (const DataType& dtype : AllDataTypes()) {
    if (chosen.contains(dtype.name)) dtypes.push_back(&dtype);
  }
  return dtypes;
}

}  // namespace phi_codegen
