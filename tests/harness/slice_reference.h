#pragma once

#include <cstdint>
#include <ostream>
#include <random>
#include <vector>

#include "tests/harness/array.h"

// Slicing written the slow and obvious way, sharing nothing with the library.
namespace phi::test {

inline constexpr int64_t kEnd = INT64_MAX;
inline constexpr int64_t kBeforeStart = INT64_MIN;

struct SliceCase {
  struct Range {
    int axis;
    int64_t start;
    int64_t end;
    int64_t step = 1;
  };

  DDim dims;
  std::vector<Range> ranges;

  template <typename Integer = int>
  std::vector<Integer> axes() const {
    return Column<Integer>(&Range::axis);
  }
  std::vector<int64_t> starts() const { return Column<int64_t>(&Range::start); }
  std::vector<int64_t> ends() const { return Column<int64_t>(&Range::end); }
  std::vector<int64_t> steps() const { return Column<int64_t>(&Range::step); }

  // The indices selected along one axis.
  std::vector<int64_t> Indices(int axis) const;
  DDim out_dims() const;
  // For each element of the slice, the flat index it has in x.
  std::vector<int64_t> Selected() const;

  Array Gather(const Array& x) const;
  // `background` with the slice replaced.
  Array Scatter(const Array& values, Array background) const;

 private:
  template <typename Integer, typename Member>
  std::vector<Integer> Column(Member member) const {
    std::vector<Integer> column;
    column.reserve(ranges.size());
    for (const Range& range : ranges) column.push_back(range.*member);
    return column;
  }
};

std::ostream& operator<<(std::ostream& out, const SliceCase& slice);

// One of each kind that a route exists for, with sizes on both sides of the engines' tile edges.
const std::vector<SliceCase>& SliceKinds();
// Ranks 0 to 12, with bounds past the ends and at the limits of int64.
SliceCase RandomSlice(std::mt19937_64& random);

}  // namespace phi::test
