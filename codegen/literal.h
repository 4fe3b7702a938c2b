#pragma once

#include <string>

#include "codegen/scanner.h"
#include "codegen/types.h"

namespace phi_codegen {

// A default value. It is parsed and written anew, so no text of the spec becomes code.
struct Literal {
  std::string cpp;
  std::string python;
};

Literal ReadLiteral(Scanner& scanner, const ArgType& type);

// A number token, with or without C's suffix. Fails if it is malformed or out of range.
double ParseReal(const Field& token);

// A C++ double constant that reads back as exactly `value`.
std::string RealConstant(double value);

}  // namespace phi_codegen
