#include "codegen/literal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "codegen/escape.h"

namespace phi_codegen {
namespace {

using Int32 = std::numeric_limits<int32_t>;
using Int64 = std::numeric_limits<int64_t>;

template <typename Number>
std::optional<Number> Parse(std::string_view text, std::string_view suffixes) {
  text = text.substr(0, text.find_last_not_of(suffixes) + 1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<int64_t> AsInteger(const Field& token, bool negative) {
  static const std::map<std::string, int64_t> named = {
      {"INT_MAX", Int32::max()},   {"INT_MIN", Int32::min()},   {"INT32_MAX", Int32::max()},
      {"INT32_MIN", Int32::min()}, {"INT64_MAX", Int64::max()}, {"INT64_MIN", Int64::min()}};
  const auto found = named.find(token.text());
  const std::string digits = found != named.end() ? std::to_string(found->second) : token.text();
  return Parse<int64_t>((negative ? "-" : "") + digits, "lL");
}

Literal IntegerLiteral(int64_t value) {
  const std::string digits = std::to_string(value);
  return {value == Int64::min() ? "INT64_MIN" : digits, digits};
}

Literal ReadNumber(Scanner& scanner, ValueKind kind) {
  const bool negative = scanner.Accept("-");
  const Field token = scanner.Peek();
  const std::optional<int64_t> integer = AsInteger(token, negative);
  if (kind == ValueKind::kInt32 || kind == ValueKind::kInt64) {
    if (!integer) scanner.FailExpecting("an integer that fits in 64 bits");
    if (kind == ValueKind::kInt32 && (*integer < Int32::min() || *integer > Int32::max())) {
      scanner.FailExpecting("an integer that fits in an int");
    }
    scanner.Next();
    return IntegerLiteral(*integer);
  }
  if (!integer && scanner.kind() != Scanner::kNumber) scanner.FailExpecting("a number");
  scanner.Next();
  double value = integer ? static_cast<double>(*integer) : ParseReal(token) * (negative ? -1 : 1);
  if (scanner.Accept("/")) {
    if (scanner.kind() != Scanner::kNumber) scanner.FailExpecting("a number");
    if (integer && AsInteger(scanner.Peek(), false))
      token.Fail("a quotient of integers is ambiguous; write 1.0 / 3");
    value /= ParseReal(scanner.Next());
  } else if (integer && kind == ValueKind::kNumber) {
    return IntegerLiteral(*integer);
  }
  const bool is_float = kind == ValueKind::kFloat;
  if (!(std::abs(value) <=
        (is_float ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max()))) {
    token.Fail(fmt::format("the default must be a finite {}", is_float ? "float" : "double"));
  }
  return {RealConstant(value) + (is_float ? "F" : ""), RealConstant(value)};
}

Literal ReadPlace(Scanner& scanner) {
  const bool on_gpu = scanner.Accept("GPUPlace");
  if (!on_gpu && !scanner.Accept("CPUPlace")) scanner.FailExpecting("CPUPlace() or GPUPlace()");
  scanner.Expect("(");
  scanner.Expect(")");
  return on_gpu ? Literal{"GPUPlace()", "\"cuda\""} : Literal{"CPUPlace()", "\"cpu\""};
}

Literal ReadItem(Scanner& scanner, ValueKind kind) {
  if (kind == ValueKind::kBool || kind == ValueKind::kNumber) {
    if (scanner.Accept("true")) return {"true", "True"};
    if (scanner.Accept("false")) return {"false", "False"};
  }
  switch (kind) {
    case ValueKind::kTensor:
      scanner.Peek().Fail("a tensor has no default; list it under 'optional'");
    case ValueKind::kBool:
      scanner.FailExpecting("true or false");
    case ValueKind::kString: {
      if (scanner.kind() != Scanner::kString) scanner.FailExpecting("a string in double quotes");
      const std::string token = scanner.Next().text();
      const std::string quoted = Quoted(token.substr(1, token.size() - 2));
      return {fmt::format("std::string({})", quoted), quoted};
    }
    case ValueKind::kDataType: {
      const DataType* dtype = ReadDataTypeConstant(scanner);
      if (dtype == nullptr) return {"DataType::UNDEFINED", "None"};
      return {fmt::format("DataType::{}", dtype->enumerator), Quoted(dtype->name)};
    }
    case ValueKind::kPlace:
      return ReadPlace(scanner);
    default:
      return ReadNumber(scanner, kind);
  }
}

}  // namespace

double ParseReal(const Field& token) {
  const std::optional<double> value = Parse<double>(token.text(), "fFlL");
  if (!value) token.Fail(fmt::format("'{}' is not a number that fits in a double", token.text()));
  return *value;
}

std::string RealConstant(double value) {
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

Literal ReadLiteral(Scanner& scanner, const ArgType& type) {
  if (!type.is_list || type.is_tensor()) return ReadItem(scanner, type.kind);
  std::vector<std::string> cpp;
  std::vector<std::string> python;
  if (!scanner.Accept("{"))
    scanner.FailExpecting(fmt::format("a list in braces for {}", type.spelling));
  scanner.ReadList("}", [&] {
    const Literal item = ReadItem(scanner, type.kind);
    cpp.push_back(item.cpp);
    python.push_back(item.python);
  });
  return {fmt::format("{{{}}}", fmt::join(cpp, ", ")),
          fmt::format("[{}]", fmt::join(python, ", "))};
}

}  // namespace phi_codegen
