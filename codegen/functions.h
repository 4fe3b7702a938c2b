#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

namespace phi_codegen {

// An operator or function of the formula language. phi/kernels/funcs/math.h implements each.
struct Function {
  enum Domain : char { kAny, kFloats, kIntegers };

  std::string_view cpp;
  // One letter a parameter, then the result after '>': n for a number, b for a bool.
  std::string_view types;
  Domain domain = kAny;
  // Of one float32; see FunctorShape::kCost.
  int cost = 0;
  // Each parameter's gradient, as a formula of the parameters a, b and c, the result y and its
  // gradient g. Empty where there is none.
  std::array<std::string_view, 3> gradients = {};
  // Takes a flag that it sets on an integer zero divisor.
  bool may_fail = false;
  // Has a faster form, for results that are bound for a half type.
  bool has_rough_form = false;

  size_t arity() const { return types.find('>'); }
  bool gives_bool() const { return types.back() == 'b'; }
};

// By the name or symbol that a formula uses.
const std::map<std::string, Function>& Functions();

}  // namespace phi_codegen
