#pragma once

#include <array>
#include <functional>
#include <string_view>
#include <vector>

#include "tests/harness/reduce_test.h"

namespace phi::test {

// A shape, and ranges of one of its axes.
struct SegmentCase {
  // For each result, the flat indices of its terms.
  std::vector<std::vector<int64_t>> Groups() const;
  DDim ResultShape() const;

  DDim dims;
  int axis;
  std::vector<std::array<int64_t, 2>> ranges;
  // Whether each range ends where the next begins.
  bool is_boundaries;
};

class SegmentTest : public ReduceTest {
 protected:
  // Calls check(case, indices, dtype) for widths and lengths of every kind: one giant range, skewed
  // ones, mostly empty ones and, unless `rising_only`, shuffled and overlapping ones on any axis.
  void ForEachCase(
      std::string_view kernel, bool rising_only,
      const std::function<void(const SegmentCase&, const DenseTensor&, DataType)>& check);

 private:
  SegmentCase DrawCase(const DDim& dims, int axis, int law);
};

}  // namespace phi::test
