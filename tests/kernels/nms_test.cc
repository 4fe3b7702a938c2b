#include <algorithm>
#include <array>
#include <cmath>

#include "tests/harness/roi_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(Nms, RoiTest);

using Box = std::array<int64_t, 4>;

// In whole numbers, for a threshold in tenths.
std::vector<int64_t> Kept(const std::vector<Box>& boxes, int64_t tenths) {
  std::vector<int64_t> kept;
  for (int64_t next = 0; next < std::ssize(boxes); ++next) {
    const auto suppresses = [&, b = boxes[next]](int64_t earlier) {
      const Box& a = boxes[earlier];
      const int64_t both = std::max<int64_t>(std::min(a[2], b[2]) - std::max(a[0], b[0]), 0) *
                           std::max<int64_t>(std::min(a[3], b[3]) - std::max(a[1], b[1]), 0);
      return both > 0 && 10 * both > tenths * ((a[2] - a[0]) * (a[3] - a[1]) +
                                               (b[2] - b[0]) * (b[3] - b[1]) - both);
    };
    if (std::ranges::none_of(kept, suppresses)) kept.push_back(next);
  }
  return kept;
}

TEST_P(Nms, MatchesReference) {
  const std::vector<DataType> dtypes = DataTypesOf("nms");
  int64_t turn = Draw(0, 99);
  for (const int64_t count : {0, 1, 31, 32, 33, 100, 513, 2100}) {
    std::vector<Box> boxes;
    while (std::ssize(boxes) < count) {
      const int64_t x = Draw(0, count / 16);
      const int64_t y = Draw(0, 20);
      boxes.push_back({x, y, x + Draw(-1, 12), y + Draw(-1, 12)});
    }
    const int64_t tenths = std::array{0, 3, 5, 7, 10}[count < 100 ? Draw(0, 4) : Draw(1, 3)];
    const std::vector<int64_t> kept = Kept(boxes, tenths);
    const Array values = Array::Generate(dtypes[turn++ % dtypes.size()], {count, 4},
                                         [&](int64_t i) { return boxes[i / 4][i % 4]; });
    const TestTensor x = Make(values, kOutputLayouts[Draw(0, kOutputLayouts.size() - 1)]);
    ForEachVariant({}, [&] {
      for (const int64_t size : {int64_t{-1}, std::ssize(kept) / 2, count + 3}) {
        std::vector<int64_t> expected = kept;
        if (size >= 0) expected.resize(size, -1);
        ASSERT_EQ(Read(api::nms(context(), x.tensor(), static_cast<float>(tenths) / 10, size)),
                  Array::Of({std::ssize(expected)}, expected))
            << count << " boxes, size " << size;
      }
    });
  }
}

TEST_P(Nms, RefusesBadBoxesAndArguments) {
  const DenseTensor boxes = Boxes({{0, 0, 1, 1}, {0, 0, INFINITY, 1}});
  EXPECT_REFUSED(api::nms(context(), boxes), INVALID_ARGUMENT, "x must be finite");
  EXPECT_REFUSED(Read(api::nms(context(), boxes, 1, 1)), INVALID_ARGUMENT, "nms: x must be finite");
  EXPECT_REFUSED(api::nms(context(), boxes, NAN), INVALID_ARGUMENT, "threshold must be a number");
  EXPECT_REFUSED(api::nms(context(), boxes, 1, -2), INVALID_ARGUMENT, "output_size must be -1 to");
  EXPECT_REFUSED(api::nms(context(), Ramp()), INVALID_ARGUMENT, "x must have the shape [R, 4]");
  EXPECT_EQ(Read(api::nms(context(), boxes.Slice(0, 1))), Array::Of<int64_t>({1}, {0}));
}

}  // namespace
}  // namespace phi::test
