#include "tests/harness/slice_reference.h"

#include <algorithm>

namespace phi::test {

std::vector<int64_t> SliceCase::Indices(int axis) const {
  const int64_t size = dims[axis];
  Range range = {axis, 0, size};
  for (const Range& given : ranges) {
    if (given.axis == axis || given.axis == axis - dims.size()) range = given;
  }
  const int64_t start = range.start < 0 ? range.start + size : range.start;
  const int64_t end = range.end < 0 ? range.end + size : range.end;
  // A step longer than the axis selects the first index alone.
  const int64_t step = std::clamp(range.step, -size - 1, size + 1);
  std::vector<int64_t> indices;
  if (step > 0) {
    for (int64_t i = std::max<int64_t>(start, 0); i < end && i < size; i += step)
      indices.push_back(i);
  } else {
    for (int64_t i = std::min(start, size - 1); i > end && i >= 0; i += step) indices.push_back(i);
  }
  return indices;
}

DDim SliceCase::out_dims() const {
  DDim out;
  for (int axis = 0; axis < dims.size(); ++axis) out.push_back(std::ssize(Indices(axis)));
  return out;
}

std::vector<int64_t> SliceCase::Selected() const {
  std::vector<int64_t> selected = {0};
  for (int axis = 0; axis < dims.size(); ++axis) {
    const std::vector<int64_t> indices = Indices(axis);
    std::vector<int64_t> longer;
    for (const int64_t outer : selected) {
      for (const int64_t index : indices) longer.push_back(outer * dims[axis] + index);
    }
    selected = std::move(longer);
  }
  return selected;
}

Array SliceCase::Gather(const Array& x) const {
  Array out(x.dtype, out_dims());
  const std::vector<int64_t> selected = Selected();
  for (int64_t i = 0; i < out.numel(); ++i) out.CopyElement(i, x, selected[i]);
  return out;
}

Array SliceCase::Scatter(const Array& values, Array background) const {
  const std::vector<int64_t> selected = Selected();
  for (int64_t i = 0; i < std::ssize(selected); ++i) background.CopyElement(selected[i], values, i);
  return background;
}

std::ostream& operator<<(std::ostream& out, const SliceCase& slice) {
  return out << Format("shape %s, axes %s, starts %s, ends %s, steps %s", slice.dims, slice.axes(),
                       slice.starts(), slice.ends(), slice.steps());
}

const std::vector<SliceCase>& SliceKinds() {
  static const std::vector<SliceCase> kinds = {
      {{}, {}},
      {{5, 7}, {}},
      {{0, 3}, {{0, 0, kEnd, 2}}},
      {{4, 6}, {{1, 3, 3}}},
      // Contiguous, around one block of 1024 words.
      {{1026}, {{0, 1, 1024}}},
      {{1026}, {{0, 0, 1024}}},
      {{1026}, {{0, 1, 1026}}},
      // Long, middling and short rows, aligned and not.
      {{3, 5, 1024}, {{1, 1, 4}}},
      {{4, 2100}, {{1, 13, 2075}}},
      {{33, 96}, {{1, 32, 64}}},
      {{3, 19, 23, 3}, {{1, 2, 18}, {2, 3, 22}}},
      {{7, 14, 226}, {{1, 1, 13}, {2, 1, 225}}},
      {{301, 4}, {{1, 0, 3}}},
      {{1031, 3}, {{1, 1, 2}}},
      // Steps.
      {{37, 128}, {{1, 0, kEnd, 2}}},
      {{3, 10, 131}, {{1, 0, kEnd, 2}, {2, 1, kEnd, 2}}},
      {{4099}, {{0, 2, kEnd, 3}}},
      {{9, 700}, {{1, 5, kEnd, 67}}},
      {{3, 5, 4, 6, 6, 8}, {{1, 1, 4}, {3, 0, kEnd, 2}, {4, 2, -2}}},
      // Reversed.
      {{1367, 3}, {{1, -1, kBeforeStart, -1}}},
      {{9, 257}, {{-1, -1, kBeforeStart, -1}}},
      {{5, 67, 3}, {{1, -1, kBeforeStart, -1}}},
      {{40, 64}, {{0, -2, 0, -1}}},
      {{6, 333}, {{0, 4, 0, -2}, {1, -2, 3, -2}}},
      // A small part of a large gradient.
      {{80, 128}, {{0, 41, 43}}},
      {{9000}, {{0, 4000, 4700}}},
      // Ranks above the rank switch that do not merge.
      {{3, 3, 3, 3, 3, 3, 3, 3},
       {{0, 1, 3},
        {1, 0, 2},
        {2, 1, 3},
        {3, 0, 2},
        {4, 1, 3},
        {5, 2, 0, -1},
        {6, 0, 2},
        {7, 1, 3}}},
      {DDim::Filled(12, 2),
       {{1, 1, kBeforeStart, -1},
        {3, 1, kBeforeStart, -1},
        {5, 1, kBeforeStart, -1},
        {7, 1, kBeforeStart, -1},
        {9, 1, kBeforeStart, -1},
        {11, 1, kBeforeStart, -1}}},
  };
  return kinds;
}

SliceCase RandomSlice(std::mt19937_64& random) {
  const auto draw = [&](int64_t low, int64_t high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  const auto rarely_extreme = [&](int64_t value) {
    return draw(0, 11) != 0 ? value : draw(0, 1) == 0 ? INT64_MIN : INT64_MAX;
  };
  SliceCase slice;
  const auto rank = static_cast<int>(draw(0, 3) == 0 ? draw(0, kMaxRank) : draw(1, 4));
  const int64_t longest = rank <= 1 ? 3000 : rank == 2 ? 90 : rank <= 4 ? 13 : rank <= 7 ? 4 : 2;
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t size = draw(0, 60) == 0 ? 0 : draw(1, longest);
    slice.dims.push_back(size);
    if (draw(0, rank <= 4 ? 2 : 1) == 0) continue;
    const int64_t step = rarely_extreme(draw(0, 1) == 0 ? 1 : draw(1, 5) * (draw(0, 1) * 2 - 1));
    // Mostly in the step's direction, so that few slices are empty.
    int64_t start = draw(0, size / 2);
    int64_t end = draw(size / 2 + 1, size + 2);
    if (step < 0) std::swap(start, end);
    if (draw(0, 3) == 0) start -= size;
    if (draw(0, 3) == 0) end -= size;
    slice.ranges.push_back(
        {draw(0, 1) == 0 ? axis : axis - rank, rarely_extreme(start), rarely_extreme(end), step});
  }
  std::ranges::shuffle(slice.ranges, random);
  return slice;
}

}  // namespace phi::test
