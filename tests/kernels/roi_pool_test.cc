#include <cmath>

#include "tests/harness/reduce_reference.h"
#include "tests/harness/roi_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(RoiPool, RoiTest);
PHI_KERNEL_SUITE(PsroiPool, RoiTest);

TEST_P(RoiPool, MatchesReferenceWithItsGradients) { ExpectMatchesReference("roi_pool"); }

TEST_P(RoiPool, MatchesOnALargeMap) { ExpectMatchesOnALargeMap("roi_pool"); }

TEST_P(RoiPool, AddsUpACrowdOfContiguousBins) {
  RoiCase call = {"roi_pool", {{1, 33, 9, 8}}, {1}, {17, 19}};
  while (call.boxes.size() < 60) call.boxes.push_back(DrawBox(call));
  const Array x = DrawTerms("sum", DataType::FLOAT64, call.maps[0], false, random());
  const Array out_grad = DrawTerms("sum", DataType::FLOAT64, call.PooledShape(), false, random());
  const Numbers expected = RoiReference(call, {NumbersOf(x)}, {}, NumbersOf(out_grad)).x_grad[0];
  std::vector<std::vector<double>> rows;
  rows.reserve(call.boxes.size());
  for (const RoiBox& box : call.boxes) rows.emplace_back(box.corners.begin(), box.corners.end());
  const DenseTensor boxes = Boxes(rows);
  const auto [out, arg_max] = api::roi_pool(context(), Make(x).tensor(), boxes, {}, 17, 19);
  const auto [x_grad, none] = api::roi_pool_grad(context(), Make(x).tensor(), boxes, {}, arg_max,
                                                 Make(out_grad).tensor(), 17, 19);
  EXPECT_TRUE(IsClose(Read(x_grad), expected, 0));
}

TEST_P(RoiPool, SumsACrowdInBlocksAndInTheSameOrder) {
  constexpr int64_t kBoxes = 100000;
  const DenseTensor x = Make(Array::Iota(DataType::FLOAT32, {1, 2, 1, 1})).tensor();
  const DenseTensor boxes = api::full(context(), {kBoxes, 4}, 0);
  const auto [out, arg_max] = api::roi_pool(context(), x, boxes, {}, 2, 2);
  const auto gradient = [&, places = arg_max](const DenseTensor& out_grad) {
    return Read(std::get<0>(api::roi_pool_grad(context(), x, boxes, {}, places, out_grad, 2, 2)));
  };
  const DenseTensor tenths = api::full(context(), out.dims(), 0.1);
  const DenseTensor drawn =
      Make(DrawTerms("sum", DataType::FLOAT32, out.dims(), false, random())).tensor();
  ForEachVariant(std::array<std::string_view, 1>{"by_channel"}, [&] {
    EXPECT_NEAR(gradient(tenths).at(1).to<double>(), 0.4 * kBoxes, 8);
    EXPECT_EQ(gradient(drawn), gradient(drawn));
  });
}

TEST_P(RoiPool, FindsBinEdgesExactly) {
  const DenseTensor row = Make(Array::Iota(DataType::FLOAT32, {1, 1, 1, 60})).tensor();
  const auto [out, arg_max] = api::roi_pool(context(), row, Boxes({{0, 0, 56, 0}}), {}, 1, 7);
  EXPECT_EQ(Read(out), Array::Of<float>({1, 1, 1, 7}, {8, 16, 24, 32, 40, 48, 56}));
  EXPECT_EQ(Read(arg_max), Array::Of<int32_t>({1, 1, 1, 7}, {8, 16, 24, 32, 40, 48, 56}));
}

TEST_P(RoiPool, TakesEmptyAndHugeBins) {
  const DenseTensor boxes = Boxes({{9, 9, 12, 12}, {0, 0, 1e30, 1e30}});
  const auto [out, arg_max] = api::roi_pool(context(), Ramp(), boxes, {}, 1, 2);
  EXPECT_EQ(Read(out), Array::Of<float>({2, 1, 1, 2}, {0, 0, 15, 0}));
  EXPECT_EQ(Read(arg_max), Array::Of<int32_t>({2, 1, 1, 2}, {-1, -1, 15, -1}));
  const auto [x_grad, none] = api::roi_pool_grad(context(), Ramp(), boxes, {}, arg_max,
                                                 api::full(context(), out.dims(), 1), 1, 2);
  EXPECT_EQ(Read(x_grad),
            Array::Generate(DataType::FLOAT32, {1, 1, 4, 4}, [](int64_t i) { return i == 15; }));
}

TEST_P(RoiPool, KeepsTheNearCornerOfAHugeBox) {
  const DenseTensor x = Make(Array::Iota(DataType::FLOAT32, {1, 16, 1, 200})).tensor();
  const auto places = [&](const std::vector<double>& box, int bins) {
    const auto [out, arg_max] =
        api::roi_pool(context(), x, Boxes({box}, DataType::FLOAT64), {}, 1, bins);
    return NumbersOf(Read(arg_max.View({bins}, {1})));
  };
  EXPECT_EQ(places({-1e17, 0, 3, 0}, 1), Numbers({3}));
  EXPECT_EQ(places({-3.03e19, 0, 1, 0}, 49).back(), 1);
  EXPECT_EQ(places({-8e307, 0, 8e307, 0}, 7), Numbers({-1, -1, -1, 199, -1, -1, -1}));
}

TEST_P(RoiPool, GivesTheFirstNanOrTheFirstOfTheLargest) {
  const DenseTensor x = Tensor<float>({1, 4, 1, 3}, {1, NAN, NAN, -INFINITY, -INFINITY, -INFINITY,
                                                     -0.0, 0, -1, -INFINITY, INFINITY, 9});
  const auto [out, arg_max] = api::roi_pool(context(), x, Boxes({{0, 0, 2, 0}}), {});
  EXPECT_TRUE(IsClose(Read(out), {NAN, -INFINITY, 0, INFINITY}, 0));
  EXPECT_EQ(NumbersOf(Read(arg_max)), Numbers({1, 0, 0, 1}));
}

TEST_P(RoiPool, RefusesAPlaceOutsideItsBin) {
  const auto gradient = [&](int32_t place) {
    return Read(std::get<0>(api::roi_pool_grad(context(), Ramp(), Boxes({{0, 0, 1, 1}}), {},
                                               Tensor<int32_t>({1, 1, 1, 1}, {place}),
                                               Tensor<float>({1, 1, 1, 1}, {3}))));
  };
  ForEachVariant(std::array<std::string_view, 1>{"tiles"}, [&] {
    for (const int32_t place : {2, 8, 16, -2, INT32_MAX, INT32_MIN})
      EXPECT_REFUSED(gradient(place), OUT_OF_RANGE,
                     "roi_pool_grad: arg_max must be -1 or a cell of its own bin");
  });
  EXPECT_EQ(gradient(5).at(5).to<float>(), 3);
  EXPECT_REFUSED(Read(std::get<0>(api::roi_pool(context(), Ramp(), Boxes({{NAN, 1, 3, 3}}), {}))),
                 INVALID_ARGUMENT, "roi_pool: boxes must be finite");
}

TEST_P(PsroiPool, MatchesReferenceWithItsGradient) { ExpectMatchesReference("psroi_pool"); }

TEST_P(PsroiPool, MatchesOnALargeMap) { ExpectMatchesOnALargeMap("psroi_pool"); }

TEST_P(PsroiPool, ReadsEachBinFromItsOwnChannel) {
  const DenseTensor x = Make(Array::Iota(DataType::FLOAT32, {1, 4, 1, 4})).tensor();
  const DenseTensor boxes = Boxes({{0, 0, 3, 0}});
  EXPECT_EQ(Read(api::psroi_pool(context(), x, boxes, {}, 1, 2, 2)),
            Array::Of<float>({1, 2, 1, 2}, {0.5, 6.5, 8.5, 14.5}));
  EXPECT_REFUSED(api::psroi_pool(context(), x, boxes, {}, 1, 2, 3), INVALID_ARGUMENT,
                 "pooled_width = 6 channels, got 4");
}

}  // namespace
}  // namespace phi::test
