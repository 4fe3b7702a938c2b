#include "tests/harness/segment_test.h"

#include <algorithm>

namespace phi::test {
namespace {

enum Law : char { kGiant, kSkewed, kMostlyEmpty, kWindows, kApart, kShuffled, kFalling, kLaws };

}  // namespace

DDim SegmentCase::ResultShape() const {
  DDim shape = dims;
  shape[axis] = std::ssize(ranges);
  return shape;
}

std::vector<std::vector<int64_t>> SegmentCase::Groups() const {
  int64_t outer = 1;
  int64_t width = 1;
  for (int i = 0; i < dims.size(); ++i) (i < axis ? outer : width) *= i == axis ? 1 : dims[i];
  std::vector<std::vector<int64_t>> groups;
  for (int64_t slab = 0; slab < outer; ++slab) {
    for (const auto [begin, end] : ranges) {
      for (int64_t column = 0; column < width; ++column) {
        auto& group = groups.emplace_back();
        for (int64_t row = begin; row < std::min(end, dims[axis]); ++row)
          group.push_back((slab * dims[axis] + row) * width + column);
      }
    }
  }
  return groups;
}

SegmentCase SegmentTest::DrawCase(const DDim& dims, int axis, int law) {
  const int64_t rows = dims[axis];
  SegmentCase drawn = {dims, axis, {}, law < kWindows || law == kFalling};
  int64_t begin = Draw(0, 2);
  while (begin <= rows && (law < kShuffled || drawn.ranges.size() < 9)) {
    int64_t end = begin + (law == kGiant ? rows - 3 + 5 * (rows < 5)
                                         : Draw(0, Draw(0, 9) == 0 ? rows / 2 + 1 : 6));
    if (law == kMostlyEmpty && Draw(0, 3) > 0) end = begin;
    if (law == kFalling) end = Draw(0, rows + 2);
    drawn.ranges.push_back({begin, end});
    begin = drawn.is_boundaries ? end
            : law == kApart     ? end + Draw(0, Draw(0, 9) == 0 ? rows / 4 : 2)
            : law == kShuffled  ? Draw(0, rows)
                                : begin + Draw(0, 2 + rows / 20);
  }
  return drawn;
}

void SegmentTest::ForEachCase(
    std::string_view kernel, bool rising_only,
    const std::function<void(const SegmentCase&, const DenseTensor&, DataType)>& check) {
  const std::vector<DataType> dtypes = DataTypesOf(kernel);
  const std::vector<std::pair<DDim, int>> shapes = {
      {{0, 3}, 0},    {{1}, 0},       {{6001}, 0},          {{1100, 3}, 0},
      {{700, 8}, 0},  {{170, 67}, 0}, {{300, 48}, 0},       {{21, 2, 530}, 0},
      {{5, 4104}, 0}, {{7, 333}, 1},  {{3, 2, 150, 16}, 2}, {{4, 90, 5}, 1}};
  int64_t turn = Draw(0, 99);
  for (const auto& [dims, axis] : shapes) {
    for (int law = 0; law < (rising_only ? kWindows : kLaws) && (axis == 0 || !rising_only);
         ++law) {
      const SegmentCase drawn = DrawCase(dims, axis, law);
      const int64_t count = std::ssize(drawn.ranges);
      const DDim index_dims = drawn.is_boundaries ? DDim({count + 1}) : DDim({count, 2});
      const Array indices = Array::Generate(
          Draw(0, 1) == 0 ? DataType::INT32 : DataType::INT64, index_dims,
          [&](int64_t i) -> int64_t {
            if (!drawn.is_boundaries) return drawn.ranges[i / 2][i % 2];
            return i < count ? drawn.ranges[i][0] : count > 0 ? drawn.ranges[i - 1][1] : 0;
          });
      const DataType dtype = dtypes[turn++ % dtypes.size()];
      SCOPED_TRACE(
          Format("%s of shape %s, axis %d, law %d, %d ranges", dtype, dims, axis, law, count));
      check(drawn, Make(indices, DrawLayout(true)).tensor(), dtype);
      if (HasFailure()) return;
    }
    ++turn;
  }
}

}  // namespace phi::test
