#include "tests/harness/reduce_test.h"

#include <algorithm>

namespace phi::test {
namespace {

const std::vector<ReduceCase> kCases = {
    {{}, {0}},
    {{1}, {0}},
    {{7}, {0}},
    {{40003}, {0}},
    {{300, 1}, {1}},
    {{1030, 2}, {1}},
    {{700, 3}, {1}},
    {{520, 4}, {-1}},
    {{130, 20}, {1}},
    {{90, 49}, {1}},
    {{33, 64}, {1}},
    {{9, 257}, {1}},
    {{5, 2048}, {1}},
    {{2, 9001}, {1}},
    {{3001, 3}, {0}},
    {{900, 8}, {0}},
    {{70, 67}, {0}},
    {{40, 512}, {0}},
    {{17, 1027}, {0}},
    {{3, 4200}, {0}},
    {{50, 4, 6}, {1}},
    {{3, 101, 67}, {1}},
    {{2, 9, 1032}, {1}},
    {{4, 16400}, {1}},
    {{6, 5, 49}, {0, 2}},
    {{130, 70, 3}, {0, 2}},
    {{2, 3, 1100, 2}, {1, 3}},
    {{5, 3, 403}, {0, 2}},
    {{3, 4, 5, 6}, {1, 3}},
    {{3, 4, 5, 6}, {0, 2}},
    {{4, 30, 9}, {}},
    {{2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2}, {0, 2, 4, 6, 8, 10}}};

}  // namespace

DDim ReduceCase::ResultShape(bool keepdim) const {
  DDim shape;
  for (int axis = 0; axis < dims.size(); ++axis) {
    const bool reduced =
        axes.empty() ||
        std::ranges::count(axes, axis) + std::ranges::count(axes, axis - dims.size()) > 0;
    if (keepdim || !reduced) shape.push_back(reduced ? 1 : dims[axis]);
  }
  return shape;
}

std::vector<std::vector<int64_t>> ReduceCase::Groups() const {
  std::vector<std::vector<int64_t>> groups(product(ResultShape(true)));
  int64_t index = 0;
  for (const int64_t group : BroadcastIndices(ResultShape(true), dims))
    groups[group].push_back(index++);
  return groups;
}

void ReduceTest::ForEachCase(std::string_view kernel, bool one_axis,
                             const std::function<void(const ReduceCase&, DataType)>& check) {
  const std::vector<DataType> dtypes = DataTypesOf(kernel);
  std::vector<ReduceCase> cases = kCases;
  for (int drawn = 0; drawn < 12; ++drawn) {
    ReduceCase& added = cases.emplace_back();
    for (int64_t rank = Draw(1, 4), room = 8000; added.dims.size() < rank;) {
      if (Draw(0, 1) == 0) added.axes.push_back(added.dims.size());
      added.dims.push_back(Draw(1, std::min<int64_t>(room, Draw(0, 1) == 0 ? 9 : 300)));
      room /= added.dims[added.dims.size() - 1];
    }
  }
  int64_t turn = Draw(0, 99);
  for (const ReduceCase& next : cases) {
    if (one_axis && next.axes.size() != 1) continue;
    const DataType dtype = dtypes[turn++ % dtypes.size()];
    SCOPED_TRACE(Format("%s of shape %s over %s", dtype, next.dims, next.axes));
    check(next, dtype);
    if (HasFailure()) return;
  }
}

void ReduceTest::ExpectEveryRouteGives(DataType dtype, const DDim& dims, const Numbers& expected,
                                       double scale,
                                       const std::function<void(DenseTensor* out)>& call) {
  TestTensor out = Make(dtype, dims, DrawLayout(true));
  std::optional<Array> passed;
  ForEachVariant(std::array<std::string_view, 2>{"slabs", "rows"}, [&] {
    out.Restore();
    call(&out.tensor());
    const Array found = Read(out.tensor());
    ASSERT_TRUE(found == passed ? testing::AssertionSuccess() : IsClose(found, expected, scale));
    ASSERT_TRUE(out.Holds(found));
    passed = found;
  });
}

}  // namespace phi::test
