#include <algorithm>
#include <cmath>
#include <string>

#include "tests/harness/segment_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(SegmentPool, SegmentTest);

TEST_P(SegmentPool, MatchesReferenceWithItsGradientAndCounts) {
  for (const auto& [pooltype, kind] : std::vector<std::pair<std::string, std::string>>{
           {"SUM", "sum"}, {"MEAN", "mean"}, {"MAX", "max"}, {"MIN", "min"}}) {
    std::vector<int64_t> ids(900);
    for (size_t i = 1; i < ids.size(); ++i)
      ids[i] = ids[i - 1] + (i < 500 && Draw(0, 4) == 0 ? Draw(1, 3) : 0);
    SegmentCase shape = {{900, 5}, 0, {}, true};
    for (int64_t id = 0; id < ids.back() + 3; ++id) {
      const auto [begin, end] = std::ranges::equal_range(ids, id);
      shape.ranges.push_back({begin - ids.begin(), end - ids.begin()});
    }
    const int64_t count = std::ssize(shape.ranges);
    const DenseTensor segment_ids = Tensor({900}, ids);
    const TestTensor x =
        Make(DrawTerms(kind, DataType::FLOAT32, shape.dims, true, random()), DrawLayout());
    const Numbers values = NumbersOf(x.values());
    Numbers expected;
    Numbers expected_grad(values.size());
    for (const auto& group : shape.Groups()) {
      expected.push_back(group.empty() ? 0 : Reduced(kind, Picked(values, group)));
      const Numbers derivatives = Derivatives(kind, Picked(values, group));
      for (size_t i = 0; i < group.size(); ++i) expected_grad[group[i]] = 2 * derivatives[i];
    }
    const auto [out, counts] =
        api::segment_pool(context(), x.tensor(), segment_ids, pooltype, count);
    EXPECT_TRUE(IsClose(Read(out), expected, 1)) << pooltype;
    EXPECT_EQ(Read(counts), Array::Generate(DataType::INT64, {count, 1}, [&](int64_t id) {
                return std::ranges::count(ids, id);
              }));
    EXPECT_TRUE(IsClose(Read(api::segment_pool_grad(context(), x.tensor(), segment_ids, out, {},
                                                    api::full(context(), out.dims(), 2), pooltype)),
                        expected_grad, 0));
    EXPECT_EQ(std::get<0>(api::segment_pool(context(), x.tensor(), segment_ids, pooltype)).dims(),
              DDim({count - 2, 5}));
  }
}

TEST_P(SegmentPool, KnownAnswers) {
  const DenseTensor zeros = api::full(context(), {600}, 0, DataType::INT32);
  const DenseTensor ones = api::full(context(), {600}, 1, DataType::BFLOAT16);
  EXPECT_EQ(NumbersOf(Read(std::get<0>(api::segment_pool(context(), ones, zeros)))),
            Numbers({600}));
  EXPECT_EQ(std::get<0>(api::segment_pool(context(), ones.Slice(0, 0), zeros.Slice(0, 0))).dims(),
            DDim({0}));
  for (const auto& values :
       std::vector<std::vector<float>>{{NAN, 2, 8}, {2, NAN, 8}, {2, 8, NAN}}) {
    const auto [out, counts] =
        api::segment_pool(context(), Tensor({3}, values), zeros.Slice(0, 3), "MIN");
    EXPECT_TRUE(std::isnan(Read(out).at(0).to<double>()));
  }
}

TEST_P(SegmentPool, RefusesBadIdsAndArguments) {
  const DenseTensor x = Tensor<float>({3}, {1, 2, 3});
  const auto pool = [&](const std::vector<int32_t>& ids, int64_t count,
                        const char* pooltype = "SUM") {
    return Read(std::get<0>(
        api::segment_pool(context(), x, Tensor({std::ssize(ids)}, ids), pooltype, count)));
  };
  EXPECT_REFUSED(pool({1, 0, 1}, -1), OUT_OF_RANGE, "segment_pool: segment_ids must be sorted");
  EXPECT_REFUSED(pool({0, 1, 2}, 2), OUT_OF_RANGE, "segment_pool: segment_ids must be sorted");
  EXPECT_REFUSED(pool({-1, 0, 0}, 2), OUT_OF_RANGE, "segment_pool: segment_ids must be sorted");
  EXPECT_REFUSED(pool({0, 0, 0}, 0), OUT_OF_RANGE, "segment_pool: segment_ids must be sorted");
  EXPECT_REFUSED(pool({0, 0, -7}, -1), OUT_OF_RANGE, "the last of segment_ids must lie in");
  EXPECT_REFUSED(pool({0, 0}, 1), INVALID_ARGUMENT, "segment_ids must have the shape [3]");
  EXPECT_REFUSED(pool({0, 0, 0}, 1, "sum"), INVALID_ARGUMENT,
                 "pooltype must be SUM, MEAN, MAX or MIN");
  EXPECT_EQ(pool({0, 2, 2}, 3), Array::Of<float>({3}, {1, 0, 5}));
}

TEST_P(SegmentPool, GradientRefusesBadIds) {
  const DenseTensor x = Tensor<float>({3}, {1, 2, 3});
  const DenseTensor out = Tensor<float>({2}, {4, 5});
  for (const char* pooltype : {"SUM", "MEAN"}) {
    for (const std::vector<int64_t>& ids : {std::vector<int64_t>{1, 0, 1}, {0, 1, 2}, {-1, 0, 0}}) {
      EXPECT_REFUSED(
          Read(api::segment_pool_grad(context(), x, Tensor({3}, ids), out, {}, out, pooltype, 2)),
          OUT_OF_RANGE, "segment_pool_grad: segment_ids must be sorted");
    }
  }
}

}  // namespace
}  // namespace phi::test
