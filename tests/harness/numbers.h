#pragma once

#include <gtest/gtest.h>
#include <vector>

#include "tests/harness/array.h"

// The values of any real dtype, held wide enough for a reference.
namespace phi::test {

using Numbers = std::vector<long double>;

Numbers NumbersOf(const Array& array);
Numbers Picked(const Numbers& numbers, const std::vector<int64_t>& indices);

// Integers must be equal, after truncating and wrapping. Floats must be within rounding of the
// value, plus a few roundings in the compute type of `scale`.
testing::AssertionResult IsClose(const Array& found, const Numbers& expected, double scale);

}  // namespace phi::test
