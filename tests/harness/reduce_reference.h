#pragma once

#include <random>
#include <string_view>

#include "tests/harness/numbers.h"

// What the reductions give, one result at a time, in long double.
namespace phi::test {

// `kind` is sum, mean, prod, max, min, argmax, argmin, all, any or logsumexp.
long double Reduced(std::string_view kind, const Numbers& terms);
// The result's derivative by each term. Softmax is that of logsumexp.
Numbers Derivatives(std::string_view kind, const Numbers& terms);

// Terms that keep every kind well conditioned, with many ties. If `special`, some are zero,
// infinite or NaN.
Array DrawTerms(std::string_view kind, DataType dtype, const DDim& dims, bool special,
                std::mt19937_64& random);

}  // namespace phi::test
