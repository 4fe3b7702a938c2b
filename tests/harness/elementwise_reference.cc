#include "tests/harness/elementwise_reference.h"

#include <cmath>
#include <functional>
#include <map>
#include <numbers>

namespace phi::test {
namespace {

struct Operands {
  double x;
  double y;
  double z;
  DataType dtype;

  double Whole(double value) const {
    return DataTypeToString(dtype).find("float") == std::string_view::npos ? std::trunc(value)
                                                                           : value;
  }
  int bits_x() const { return static_cast<int>(x); }
  int bits_y() const { return static_cast<int>(y); }
  bool has_nan() const { return std::isnan(x) || std::isnan(y); }
};

double Logistic(double x) { return 1 / (1 + std::exp(-x)); }

// As Python's divmod, with IEEE's answers for a zero divisor.
std::pair<double, double> DivMod(double x, double y) {
  if (y == 0) return {x / y, NAN};
  if (!std::isfinite(x)) return {NAN, NAN};
  if (std::isinf(y)) return x == 0 || (x < 0) == (y < 0) ? std::pair(0.0, x) : std::pair(-1.0, y);
  const double rest = std::fmod(x, y);
  const double floored = rest != 0 && std::signbit(rest) != std::signbit(y) ? rest + y : rest;
  return {std::round((x - floored) / y), floored};
}

using V = const Operands&;

const std::map<std::string_view, std::function<double(V)>>& References() {
  static const std::map<std::string_view, std::function<double(V)>> references = {
      {"add", [](V v) { return v.x + v.y; }},
      {"subtract", [](V v) { return v.x - v.y; }},
      {"multiply", [](V v) { return v.x * v.y; }},
      {"divide", [](V v) { return v.Whole(v.x / v.y); }},
      {"maximum", [](V v) { return v.has_nan() ? NAN : std::fmax(v.x, v.y); }},
      {"minimum", [](V v) { return v.has_nan() ? NAN : std::fmin(v.x, v.y); }},
      {"floor_divide", [](V v) { return DivMod(v.x, v.y).first; }},
      {"remainder", [](V v) { return DivMod(v.x, v.y).second; }},
      {"elementwise_pow", [](V v) { return v.Whole(std::pow(v.x, v.y)); }},
      {"less_than", [](V v) { return std::isless(v.x, v.y); }},
      {"less_equal", [](V v) { return std::islessequal(v.x, v.y); }},
      {"greater_than", [](V v) { return std::isgreater(v.x, v.y); }},
      {"greater_equal", [](V v) { return std::isgreaterequal(v.x, v.y); }},
      {"equal", [](V v) { return v.x == v.y; }},
      {"not_equal", [](V v) { return v.x != v.y; }},
      {"logical_and", [](V v) { return v.x != 0 && v.y != 0; }},
      {"logical_or", [](V v) { return v.x != 0 || v.y != 0; }},
      {"logical_xor", [](V v) { return (v.x != 0) != (v.y != 0); }},
      {"logical_not", [](V v) { return v.x == 0; }},
      {"bitwise_and", [](V v) { return v.bits_x() & v.bits_y(); }},
      {"bitwise_or", [](V v) { return v.bits_x() | v.bits_y(); }},
      {"bitwise_xor", [](V v) { return v.bits_x() ^ v.bits_y(); }},
      {"bitwise_not", [](V v) { return (v.dtype == DataType::BOOL ? 1 : -1) - v.x; }},
      {"where", [](V v) { return v.x != 0 ? v.y : v.z; }},
      {"scale", [](V v) { return v.x; }},
      {"pow", [](V v) { return v.x; }},
      {"abs", [](V v) { return std::fabs(v.x); }},
      {"square", [](V v) { return std::pow(v.x, 2); }},
      {"exp", [](V v) { return std::exp(v.x); }},
      {"log", [](V v) { return std::log(v.x); }},
      {"sqrt", [](V v) { return std::sqrt(v.x); }},
      {"rsqrt", [](V v) { return 1 / std::sqrt(v.x); }},
      {"tanh", [](V v) { return std::tanh(v.x); }},
      {"sigmoid", [](V v) { return Logistic(v.x); }},
      {"relu", [](V v) { return v.x < 0 ? 0 : v.x; }},
      {"leaky_relu", [](V v) { return v.x < 0 ? v.x / 50 : v.x; }},
      {"add_leaky_relu", [](V v) { return (v.x + v.y) / (v.x + v.y < 0 ? 50 : 1); }},
      {"gelu", [](V v) { return v.x * std::erfc(-v.x / std::numbers::sqrt2) / 2; }},
      {"silu", [](V v) { return v.x * Logistic(v.x); }},
      {"softplus", [](V v) { return v.x > 20 ? v.x : std::log1p(std::exp(v.x)); }},
      {"swiglu", [](V v) { return v.x * Logistic(v.x) * v.y; }},
  };
  return references;
}

}  // namespace

bool HasElementwiseReference(std::string_view op) { return References().contains(op); }

double ElementwiseReference(std::string_view op, DataType dtype,
                            const std::array<double, 3>& operands) {
  return References().at(op)({operands[0], operands[1], operands[2], dtype});
}

}  // namespace phi::test
