#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "tests/harness/kernel_test.h"
#include "tests/harness/reduce_reference.h"

namespace phi::test {

// A shape, and the axes to reduce.
struct ReduceCase {
  // For each result, the flat indices of its terms.
  std::vector<std::vector<int64_t>> Groups() const;
  DDim ResultShape(bool keepdim) const;

  DDim dims;
  std::vector<int64_t> axes;
};

class ReduceTest : public KernelTest {
 protected:
  // Calls check(case, dtype) on shapes of every kind that the planners tell apart, with sizes on
  // both sides of their edges, and on drawn ones. The dtypes take turns.
  void ForEachCase(std::string_view kernel, bool one_axis,
                   const std::function<void(const ReduceCase&, DataType)>& check);

  // Runs `call`, with a given output, on every route.
  void ExpectEveryRouteGives(DataType dtype, const DDim& dims, const Numbers& expected,
                             double scale, const std::function<void(DenseTensor* out)>& call);
};

}  // namespace phi::test
