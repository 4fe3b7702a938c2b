#include <algorithm>
#include <cmath>
#include <limits>

#include "phi/kernels/multilevel_roi_align_grad_kernel.h"
#include "tests/harness/roi_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(RoiAlign, RoiTest);
PHI_KERNEL_SUITE(MultilevelRoiAlign, RoiTest);

TEST_P(RoiAlign, MatchesReferenceWithItsGradients) { ExpectMatchesReference("roi_align"); }

TEST_P(RoiAlign, TakesMoreBoxesAndImagesThanABlockHasThreads) {
  RoiCase call = {"roi_align", {{300, 1, 2, 2}}, {1}, {1, 1}};
  while (call.boxes.size() < 8300) call.boxes.push_back(DrawBox(call));
  std::ranges::sort(call.boxes, {}, &RoiBox::image);
  ExpectMatches(call, DataType::FLOAT32, Layout::kContiguous);
}

TEST_P(RoiAlign, MatchesOnALargeMap) { ExpectMatchesOnALargeMap("roi_align"); }

TEST_P(RoiAlign, KnownAnswers) {
  const auto align = [&](const std::vector<double>& box, int ratio, bool aligned) {
    return Read(api::roi_align(context(), Ramp(), Boxes({box}, DataType::FLOAT64), {}, 1, 1, 1,
                               ratio, aligned))
        .at(0)
        .to<double>();
  };
  EXPECT_EQ(align({1, 1, 3, 3}, 2, true), 7.5);
  EXPECT_EQ(align({1, 1, 3, 3}, 2, false), 10);
  EXPECT_EQ(align({3, 3, 1, 1}, 2, true), 7.5);
  EXPECT_EQ(align({2, 2, 2, 2}, -1, true), 0);
  EXPECT_EQ(align({9, 9, 12, 12}, 2, true), 0);
  for (const double side : {1e6, 1e18, 1e38, 1e300}) {
    EXPECT_NEAR(align({0, 0, side, side}, -1, true), 0, 1e-9);
    EXPECT_NEAR(align({-side, -side, side, side}, -1, true), 0, 1e-9);
  }
}

TEST_P(RoiAlign, ReadsNoCellThatWasNotCopied) {
  const DenseTensor x = api::full(context(), {1, 16, 4, 40}, 1);
  ForEachVariant(std::array<std::string_view, 1>{"packed"}, [&] {
    EXPECT_TRUE(
        IsClose(Read(api::roi_align(context(), x, Boxes({{0, 0, 3, 0.4}}), {}, 1, 1, 1, -1, true)),
                Numbers(16, 1), 1));
  });
}

TEST_P(RoiAlign, SumsLongBinsAndCrowdsInBlocks) {
  constexpr int64_t kLength = 1 << 18;
  const DenseTensor row = api::full(context(), {1, 1, 1, kLength}, 0.1);
  EXPECT_TRUE(
      IsClose(Read(api::roi_align(context(), row, Boxes({{0, 0, kLength, 1}}), {})), {0.1}, 0));
  const DenseTensor out_grad = api::full(context(), {1, 1, 1024, 1024}, 0.1);
  const auto [x_grad, none] = api::roi_align_grad(context(), api::full(context(), {1, 1, 1, 1}, 0),
                                                  Boxes({{0, 0, 1, 1}}), {}, out_grad, 1024, 1024);
  EXPECT_NEAR(Read(x_grad).at(0).to<double>(), 104857.6, 20);
}

TEST_P(RoiAlign, KeepsChannelsLast) {
  const DenseTensor x =
      Make(Array::Iota(DataType::FLOAT32, {1, 5, 4, 6}), Layout::kChannelsLast).tensor();
  const DenseTensor boxes = Boxes({{0, 0, 3, 3}, {1, 1, 2, 2}});
  const DenseTensor out = api::roi_align(context(), x, boxes, {}, 2, 3);
  EXPECT_EQ(out.strides(), DDim({30, 1, 15, 5}));
  const auto [x_grad, scores_grad] = api::roi_align_grad(context(), x, boxes, {}, out, 2, 3);
  EXPECT_EQ(x_grad.strides(), x.strides());
  EXPECT_FALSE(scores_grad.initialized());
}

TEST_P(RoiAlign, GivesTheSameBitsOnEveryRun) {
  const std::vector<double> box = {1, 1, 3, 3};
  const DenseTensor out_grad = Tensor<float>({3, 1, 1, 1}, {1e8, 1, -1e8});
  const auto gradient = [&, x = Ramp(), boxes = Boxes({box, box, box})] {
    return Read(
        std::get<0>(api::roi_align_grad(context(), x, boxes, {}, out_grad, 1, 1, 1, 2, true)));
  };
  const Array first = gradient();
  for (int run = 0; run < 100; ++run) ASSERT_EQ(gradient(), first);
}

TEST_P(RoiAlign, KeepsInfinitiesToTheCellsThatABoxReads) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const DenseTensor boxes = Boxes({{0, 0, 1, 1}});
  const DenseTensor out_grad = Tensor<float>({1, 1, 1, 1}, {kInfinity});
  std::vector<float> expected(16);
  expected[0] = expected[1] = expected[4] = expected[5] = kInfinity;
  EXPECT_EQ(Read(std::get<0>(api::roi_align_grad(context(), Ramp(), boxes, {}, out_grad))),
            Array::Of({1, 1, 4, 4}, expected));
  // Two samples, far apart, read the cells 1, 2, 6 and 7.
  const DenseTensor row = Tensor<float>({1, 1, 1, 9}, {NAN, 1, 1, NAN, NAN, NAN, 1, 1, NAN});
  EXPECT_EQ(Read(api::roi_align(context(), row, Boxes({{-1, 0, 9, 1}}), {}, 1, 1, 1, 2))
                .at(0)
                .to<float>(),
            1);
}

TEST_P(RoiAlign, RefusesBadBoxes) {
  const auto align = [&](const std::vector<std::vector<double>>& boxes,
                         const std::optional<DenseTensor>& counts = {}) {
    return Read(api::roi_align(context(), Ramp(), Boxes(boxes, DataType::FLOAT64), counts));
  };
  for (const double image : {1.0, -1.0, 0.5, 1e30, std::nan("")})
    EXPECT_REFUSED(align({{image, 1, 1, 3, 3}}), OUT_OF_RANGE,
                   "roi_align: the first column of boxes must be");
  for (const double corner : {std::nan(""), HUGE_VAL, -HUGE_VAL}) {
    EXPECT_REFUSED(align({{1, 1, 3, 3}, {corner, 1, 3, 3}}), INVALID_ARGUMENT,
                   "roi_align: boxes must be finite");
    EXPECT_REFUSED(align({{1, 1, 3, corner}}), INVALID_ARGUMENT, "roi_align: boxes must be finite");
  }
  EXPECT_REFUSED(align({{-1e308, 0, 1e308, 1}}), INVALID_ARGUMENT, "boxes must be finite");
  for (const int64_t count : {int64_t{-1}, int64_t{0}, int64_t{2}, INT64_MAX})
    EXPECT_REFUSED(align({{1, 1, 3, 3}}, Tensor<int64_t>({1}, {count})), INVALID_ARGUMENT,
                   "roi_align: boxes_num must have");
  EXPECT_REFUSED(align({}, Tensor<int64_t>({1}, {1})), INVALID_ARGUMENT, "boxes_num must have");
  EXPECT_REFUSED(Read(std::get<0>(api::roi_align_grad(context(), Ramp(), Boxes({{NAN, 1, 3, 3}}),
                                                      {}, Tensor<float>({1, 1, 1, 1}, {1})))),
                 INVALID_ARGUMENT, "roi_align_grad: boxes must be finite");
  EXPECT_EQ(align({{1, 1, 3, 3}}).at(0).to<float>(), 10);
}

TEST_P(RoiAlign, RefusesBadCountsAmongManyImages) {
  const DenseTensor x = api::full(context(), {1000, 1, 1, 1}, 1);
  for (const int64_t last : {int64_t{-1}, int64_t{0}, INT64_MAX}) {
    std::vector<int64_t> counts(1000);
    counts[500] = 2;
    counts.back() = last;
    EXPECT_REFUSED(
        Read(api::roi_align(context(), x, Boxes({{0, 0, 1, 1}}), Tensor<int64_t>({1000}, counts))),
        INVALID_ARGUMENT, "roi_align: boxes_num must have");
  }
}

TEST_P(RoiAlign, GivesNanForABadBoxOnTheGpu) {
  if (!on_gpu()) GTEST_SKIP() << "the CPU throws before it writes";
  const DenseTensor boxes = Boxes({{1, 1, 3, 3}, {NAN, 1, 3, 3}});
  const DenseTensor out_grad = Tensor<float>({2, 1, 1, 1}, {1, 1});
  const DenseTensor out = api::roi_align(context(), Ramp(), boxes, {});
  EXPECT_REFUSED(context().Wait(), INVALID_ARGUMENT, "boxes must be finite");
  EXPECT_TRUE(IsClose(Read(out), {10, NAN}, 0));
  const DenseTensor x = api::full(context(), {1, 1, 4, 100}, 0);
  ForEachVariant(std::array<std::string_view, 2>{"sparse", "districts"}, [&] {
    const auto [x_grad, none] = api::roi_align_grad(context(), x, boxes, {}, out_grad);
    EXPECT_REFUSED(context().Wait(), INVALID_ARGUMENT, "boxes must be finite");
    EXPECT_TRUE(IsClose(Read(x_grad), Numbers(400, NAN), 0));
  });
}

TEST_P(RoiAlign, RefusesBadArguments) {
  const DenseTensor x = Ramp();
  const DenseTensor box = Boxes({{1, 1, 3, 3}});
  const DenseTensor one = Tensor<int32_t>({1}, {1});
  const DenseTensor pair = Make(DataType::FLOAT32, {2, 1, 4, 4}).tensor();
  EXPECT_REFUSED(api::roi_align(context(), box, box, {}), INVALID_ARGUMENT,
                 "x must have the shape [N, C, H, W]");
  EXPECT_REFUSED(api::roi_align(context(), x, Boxes({{1, 1, 3}}), {}), INVALID_ARGUMENT,
                 "boxes must have the shape [R, 4] or");
  EXPECT_REFUSED(api::roi_align(context(), x, Boxes({{1, 1, 3, 3}}, DataType::FLOAT16), {}),
                 INVALID_TYPE, "boxes must be float32 or float64");
  EXPECT_REFUSED(api::roi_align(context(), pair, box, {}), INVALID_ARGUMENT,
                 "boxes_num must be given");
  EXPECT_REFUSED(api::roi_align(context(), pair, box, one), INVALID_ARGUMENT,
                 "boxes_num must have the shape [2]");
  EXPECT_REFUSED(api::roi_align(context(), x, Boxes({{0, 1, 1, 3, 3}}), one), INVALID_ARGUMENT,
                 "boxes_num must not be given");
  EXPECT_REFUSED(api::roi_align(context(), x, box, {}, 0), INVALID_ARGUMENT,
                 "pooled_height must be 1 to 2048, got 0");
  EXPECT_REFUSED(api::roi_align(context(), x, box, {}, 1, 1, NAN), INVALID_ARGUMENT,
                 "spatial_scale must be positive");
  EXPECT_REFUSED(api::roi_align(context(), x, box, {}, 1, 1, 1, 1 << 30), INVALID_ARGUMENT,
                 "sampling_ratio must be at most 1024");
  EXPECT_REFUSED(api::roi_align(context(), x, box, {}, 1, 1, 1, 2, true, box), INVALID_ARGUMENT,
                 "scores must have the shape [1]");
  EXPECT_REFUSED(api::roi_align(context(), x, box, {}, 1, 1, 1, 2, true, one), INVALID_TYPE,
                 "scores must be float32");
  EXPECT_REFUSED(api::roi_align_grad(context(), x, box, {}, x), INVALID_ARGUMENT,
                 "out_grad must have the shape [1, 1, 1, 1]");
}

TEST_P(MultilevelRoiAlign, MatchesReferenceWithItsGradient) {
  ExpectMatchesReference("multilevel_roi_align");
}

TEST_P(MultilevelRoiAlign, MatchesOnALargeMap) { ExpectMatchesOnALargeMap("multilevel_roi_align"); }

TEST_P(MultilevelRoiAlign, ChoosesTheLevelByArea) {
  std::vector<DenseTensor> maps(4);
  for (int level = 0; level < 4; ++level)
    maps[level] = api::full(context(), {1, 1, 256 >> level, 256 >> level}, level);
  const std::vector<const DenseTensor*> x = {maps.data(), &maps[1], &maps[2], &maps[3]};
  std::vector<std::vector<double>> boxes;
  for (const double side : {0.0, 111.9, 112.0, 223.9, 224.0, 447.9, 448.0, 1000.0})
    boxes.push_back({0, 0, side, side});
  boxes.push_back({500, 0, 0, 500});
  const std::vector<float> scales = {0.25, 0.125, 0.0625, 0.03125};
  const DenseTensor out =
      api::multilevel_roi_align(context(), x, Boxes(boxes), {}, 1, 1, scales, 2);
  EXPECT_TRUE(IsClose(Read(out), {0, 0, 1, 1, 2, 2, 3, 3, 0}, 1));

  const DenseTensor large = Boxes({{0, 0, 900, 900}});
  EXPECT_TRUE(IsClose(
      Read(api::multilevel_roi_align(context(), {x[0], x[1]}, large, {}, 1, 1, {0.25, 0.13})), {1},
      1));

  const auto all =
      api::multilevel_roi_align_grad(context(), x, Boxes(boxes), {}, out, 1, 1, scales, 2);
  DenseTensor third;
  WithContext([&](const auto& dev_ctx) {
    MultilevelRoiAlignGradKernel<float>(dev_ctx, x, Boxes(boxes), {}, out, 1, 1, scales, 2, false,
                                        224, 4, {nullptr, nullptr, &third, nullptr});
  });
  EXPECT_TRUE(IsClose(Read(third), NumbersOf(Read(all[2])), 1));
}

TEST_P(MultilevelRoiAlign, RefusesLevelsThatDoNotFit) {
  const DenseTensor x = Ramp();
  const DenseTensor wider = Make(DataType::FLOAT32, {1, 2, 2, 2}).tensor();
  const auto align = [&](const std::vector<const DenseTensor*>& levels,
                         const std::vector<float>& scales) {
    api::multilevel_roi_align(context(), levels, Boxes({{1, 1, 3, 3}}), {}, 1, 1, scales);
  };
  EXPECT_REFUSED(align({&x, &x}, {1}), INVALID_ARGUMENT, "one scale for each of the 2 levels");
  EXPECT_REFUSED(align({&x, &x}, {0.5, 1}), INVALID_ARGUMENT, "spatial_scales must fall");
  EXPECT_REFUSED(align({&x, &wider}, {1, 0.5}), INVALID_ARGUMENT,
                 "x[1] must have the images and channels of x[0]");
  EXPECT_REFUSED(align(std::vector(9, &x), {}), INVALID_ARGUMENT, "must be 1 to 8, got 9");
}

}  // namespace
}  // namespace phi::test
