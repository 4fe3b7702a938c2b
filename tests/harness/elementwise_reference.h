#pragma once

#include <array>
#include <string_view>

#include "phi/common/data_type.h"

// Each elementwise op in double, with its default attributes, written apart from its formula.
namespace phi::test {

bool HasElementwiseReference(std::string_view op);
double ElementwiseReference(std::string_view op, DataType dtype,
                            const std::array<double, 3>& operands);

}  // namespace phi::test
