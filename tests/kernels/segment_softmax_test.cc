#include <cmath>

#include "tests/harness/segment_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(SegmentSoftmax, SegmentTest);

TEST_P(SegmentSoftmax, MatchesReferenceWithItsGradient) {
  ForEachCase("segment_softmax", true,
              [&](const SegmentCase& shape, const DenseTensor& boundaries, DataType dtype) {
                const TestTensor x =
                    Make(DrawTerms("sum", dtype, shape.dims, false, random()), DrawLayout());
                const TestTensor out_grad =
                    Make(DrawTerms("sum", dtype, shape.dims, false, random()), DrawLayout());
                const DenseTensor out = api::segment_softmax(context(), x.tensor(), boundaries);
                const Numbers values = NumbersOf(x.values());
                const Numbers y = NumbersOf(Read(out));
                const Numbers weights = NumbersOf(out_grad.values());
                Numbers expected(values.size());
                Numbers expected_grad(values.size());
                for (const auto& group : shape.Groups()) {
                  const Numbers shares = Derivatives("logsumexp", Picked(values, group));
                  long double total = 0;
                  for (const int64_t i : group) total += y[i] * weights[i];
                  for (size_t i = 0; i < group.size(); ++i) {
                    expected[group[i]] = shares[i];
                    expected_grad[group[i]] = y[group[i]] * (weights[group[i]] - total);
                  }
                }
                ExpectEveryRouteGives(dtype, shape.dims, expected, 0, [&](DenseTensor* given) {
                  Call("segment_softmax", dtype, {&x.tensor(), &boundaries}, {}, {given});
                });
                ExpectEveryRouteGives(dtype, shape.dims, expected_grad, 8, [&](DenseTensor* given) {
                  Call("segment_softmax_grad", dtype, {&boundaries, &out, &out_grad.tensor()}, {},
                       {given});
                });
              });
}

TEST_P(SegmentSoftmax, WorksInPlaceAndRefusesBoundariesThatFall) {
  DenseTensor x = Tensor<float>({4}, {7, 7, 1000, 3});
  api::segment_softmax_(context(), x, Tensor<int32_t>({4}, {0, 2, 2, 3}));
  EXPECT_EQ(Read(x), Array::Of<float>({4}, {0.5, 0.5, 1, 0}));
  EXPECT_EQ(Read(api::segment_softmax(context(), x, Tensor<int32_t>({1}, {0}))),
            Array(DataType::FLOAT32, {4}));
  EXPECT_REFUSED(Read(api::segment_softmax(context(), x, Tensor<int32_t>({3}, {0, 3, 2}))),
                 OUT_OF_RANGE, "segment_softmax: boundaries must not be negative or fall");
}

// Contiguous narrow rows, in enough short segments and one long one to fill many of a GPU's tiles.
TEST_P(SegmentSoftmax, ManyShortSegmentsAgreeWithTheirSumsAndBroadcasts) {
  for (const int64_t width : {1, 3, 8, 20, 32}) {
    const int64_t rows = 60000 / width;
    std::vector<int64_t> ends = {5};
    while (ends.back() < rows - 90) {
      const int64_t most = Draw(0, 30) == 0 ? 80 : 6;
      const bool is_in_gap = ends.size() > 200 && ends.size() < 5000 / static_cast<size_t>(width);
      ends.push_back(ends.back() + (ends.size() == 50 ? rows / 3 : is_in_gap ? 0 : Draw(0, most)));
    }
    const int64_t count = std::ssize(ends) - 1;
    const DenseTensor boundaries = Tensor({count + 1}, ends);
    const TestTensor x = Make(DrawTerms("sum", DataType::FLOAT32, {rows, width}, false, random()));
    const Numbers values = NumbersOf(x.values());
    SegmentCase shape = {{rows, width}, 0, {}, true};
    for (int64_t i = 0; i < count; ++i) shape.ranges.push_back({ends[i], ends[i + 1]});
    Numbers sums;
    Numbers repeated(values.size());
    Numbers shares(values.size());
    for (const auto& group : shape.Groups()) {
      const Numbers own = Derivatives("logsumexp", Picked(values, group));
      sums.push_back(Reduced("sum", Picked(values, group)));
      for (size_t i = 0; i < group.size(); ++i) {
        shares[group[i]] = own[i];
        repeated[group[i]] = sums.back();
      }
    }
    const DenseTensor summed = api::segment_broadcast_grad(
        context(), Make(DataType::FLOAT32, {count, width}).tensor(), boundaries, x.tensor());
    EXPECT_TRUE(IsClose(Read(summed), sums, 0));
    EXPECT_TRUE(
        IsClose(Read(api::segment_broadcast(context(), summed, boundaries, rows)), repeated, 0));
    DenseTensor in_place = x.tensor();
    api::segment_softmax_(context(), in_place, boundaries);
    EXPECT_TRUE(IsClose(Read(in_place), shares, 0));

    std::swap(ends[50], ends[49]);
    EXPECT_REFUSED(Read(api::segment_softmax(context(), in_place, Tensor({count + 1}, ends))),
                   OUT_OF_RANGE, "boundaries must not be negative or fall");
  }
}

PHI_KERNEL_SUITE(SegmentBroadcast, SegmentTest);

TEST_P(SegmentBroadcast, MatchesReferenceWithItsGradient) {
  ForEachCase(
      "segment_broadcast", true,
      [&](const SegmentCase& shape, const DenseTensor& boundaries, DataType dtype) {
        const TestTensor values =
            Make(DrawTerms("sum", dtype, shape.ResultShape(), true, random()), DrawLayout());
        const TestTensor out_grad = Make(DrawTerms("sum", dtype, shape.dims, false, random()));
        const Numbers given = NumbersOf(values.values());
        const Numbers weights = NumbersOf(out_grad.values());
        Numbers expected(weights.size());
        Numbers sums;
        for (const auto& group : shape.Groups()) {
          for (const int64_t i : group) expected[i] = given[sums.size()];
          sums.push_back(Reduced("sum", Picked(weights, group)));
        }
        ExpectEveryRouteGives(dtype, shape.dims, expected, 0, [&](DenseTensor* out) {
          Call("segment_broadcast", dtype, {&values.tensor(), &boundaries}, {shape.dims[0]}, {out});
        });
        if (!IsFloating(dtype)) return;
        EXPECT_TRUE(IsClose(Read(api::segment_broadcast_grad(context(), values.tensor(), boundaries,
                                                             out_grad.tensor())),
                            sums, 0));
      });
}

TEST_P(SegmentBroadcast, RepeatsRowsOverLongSegments) {
  constexpr int64_t kWidth = 64;
  const TestTensor values = Make(Array::Iota(DataType::FLOAT32, {2, kWidth}));
  const Array expected = Array::Generate(DataType::FLOAT32, {900, kWidth}, [](int64_t i) {
    const int64_t row = i / kWidth;
    return row < 3 || row >= 700 ? 0 : i % kWidth + (row < 390 ? 0 : kWidth);
  });
  const DenseTensor boundaries = Tensor<int32_t>({3}, {3, 390, 700});
  ForEachVariant({}, [&] {
    EXPECT_EQ(Read(api::segment_broadcast(context(), values.tensor(), boundaries, 900)), expected);
  });
}

TEST_P(SegmentBroadcast, KeepsTheSignOfZero) {
  EXPECT_EQ(Read(api::segment_broadcast(context(), Tensor<float>({1}, {-0.0F}),
                                        Tensor<int32_t>({2}, {0, 2}), 3)),
            Array::Of<float>({3}, {-0.0F, -0.0F, 0}));
}

TEST_P(SegmentBroadcast, RefusesValuesThatDoNotFit) {
  const DenseTensor values = Tensor<float>({2}, {1, 2});
  EXPECT_REFUSED(api::segment_broadcast(context(), values, Tensor<int32_t>({2}, {0, 1}), 4),
                 INVALID_ARGUMENT, "segment_broadcast: values must have the shape [1], got [2]");
  EXPECT_REFUSED(api::segment_broadcast(context(), values, Tensor<int32_t>({3}, {0, 1, 2}), -1),
                 INVALID_ARGUMENT, "length must not be negative");
}

}  // namespace
}  // namespace phi::test
