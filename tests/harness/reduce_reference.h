#pragma once

#include <gtest/gtest.h>

#include <random>
#include <string_view>
#include <vector>

#include "tests/harness/array.h"

// What the reductions give, one result at a time, in long double.
namespace phi::test {

using Numbers = std::vector<long double>;

Numbers NumbersOf(const Array& array);
Numbers Picked(const Numbers& numbers, const std::vector<int64_t>& indices);

// `kind` is sum, mean, prod, max, min, argmax, argmin, all, any or logsumexp.
long double Reduced(std::string_view kind, const Numbers& terms);
// The result's derivative by each term. Softmax is that of logsumexp.
Numbers Derivatives(std::string_view kind, const Numbers& terms);

// Terms that keep every kind well conditioned, with many ties. If `special`, some are zero,
// infinite or NaN.
Array DrawTerms(std::string_view kind, DataType dtype, const DDim& dims, bool special,
                std::mt19937_64& random);

// Integers must be equal, after truncating and wrapping. Floats must be within rounding of the
// value, plus a few roundings in the compute type of `scale`.
testing::AssertionResult IsClose(const Array& found, const Numbers& expected, double scale);

}  // namespace phi::test
