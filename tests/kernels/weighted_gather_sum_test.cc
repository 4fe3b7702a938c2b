#include <algorithm>
#include <cmath>

#include "tests/harness/reduce_test.h"

namespace phi::test {
namespace {

struct Graph {
  std::vector<int64_t> index;
  std::vector<int64_t> boundaries;
};

// Each result, and the largest sum of its terms' sizes.
struct Expected {
  explicit Expected(int64_t count) : values(count), sizes(count) {}

  void Add(int64_t at, long double term) {
    values[at] += term;
    sizes[at] += std::abs(term);
  }
  double scale() const { return sizes.empty() ? 0 : static_cast<double>(std::ranges::max(sizes)); }

  Numbers values;
  Numbers sizes;
};

class WeightedGatherSumTest : public ReduceTest {
 protected:
  // A third of the picks are of one row. Segments are empty, short or huge; the first starts late,
  // and the last may end early or past the picks.
  Graph DrawGraph(int64_t rows, int64_t picks) {
    Graph graph = {std::vector<int64_t>(picks), {Draw(0, 2)}};
    for (int64_t& row : graph.index) row = Draw(0, 2) == 0 ? rows / 2 : Draw(0, rows - 1);
    do {
      const int64_t most = Draw(0, 15) == 0 ? picks / 2 : 6;
      graph.boundaries.push_back(graph.boundaries.back() + Draw(0, 1) * Draw(0, most));
    } while (graph.boundaries.back() < picks - 4);
    return graph;
  }

  TestTensor List(const std::vector<int64_t>& values) {
    return Make(Array::Generate(Draw(0, 1) == 0 ? DataType::INT32 : DataType::INT64,
                                {std::ssize(values)}, [&](int64_t i) { return values[i]; }),
                DrawLayout(true));
  }

  void ExpectMatches(DataType dtype, const DDim& dims, int weight_rank, int64_t picks,
                     bool is_plain) {
    SCOPED_TRACE(Format("%s of shape %s, weight of rank %d", dtype, dims, weight_rank));
    const Graph graph = DrawGraph(dims[0], picks);
    DDim out_dims = dims;
    out_dims[0] = std::ssize(graph.boundaries) - 1;
    DDim weight_dims = {picks};
    for (int axis = 1; axis < weight_rank; ++axis) weight_dims.push_back(dims[axis]);
    const auto draw = [&](const DDim& shape) {
      return Make(DrawTerms("sum", dtype, shape, false, random()),
                  is_plain ? Layout::kContiguous : DrawLayout());
    };
    const TestTensor x = draw(dims);
    const TestTensor weight = draw(weight_dims);
    const TestTensor out_grad = draw(out_dims);
    const TestTensor index = List(graph.index);
    const TestTensor boundaries = List(graph.boundaries);

    const Numbers xs = NumbersOf(x.values());
    const Numbers weights = NumbersOf(weight.values());
    const Numbers grads = NumbersOf(out_grad.values());
    const int64_t width = product(dims.Without(0));
    const int64_t heads = product(weight_dims.Without(0));
    Expected out(product(out_dims));
    std::array expected = {Expected(product(dims)), Expected(product(weight_dims))};
    for (int64_t t = 0; t < out_dims[0]; ++t) {
      for (int64_t e = graph.boundaries[t]; e < std::min(graph.boundaries[t + 1], picks); ++e) {
        for (int64_t column = 0; column < width; ++column) {
          const int64_t from = graph.index[e] * width + column;
          const int64_t by = e * heads + column * heads / width;
          out.Add(t * width + column, weights[by] * xs[from]);
          expected[0].Add(from, weights[by] * grads[t * width + column]);
          expected[1].Add(by, xs[from] * grads[t * width + column]);
        }
      }
    }

    std::vector<KernelContext::Input> inputs = {&x.tensor(), &weight.tensor(), &index.tensor(),
                                                &boundaries.tensor()};
    ExpectEveryRouteGives(dtype, out_dims, out.values, out.scale(), [&](DenseTensor* given) {
      Call("weighted_gather_sum", dtype, inputs, {}, {given});
    });
    inputs.emplace_back(&out_grad.tensor());
    for (const int own : {0, 1}) {
      for (const bool has_other : {false, true}) {
        ExpectEveryRouteGives(dtype, own == 0 ? dims : weight_dims, expected[own].values,
                              expected[own].scale(), [&](DenseTensor* given) {
                                DenseTensor other;
                                std::array<DenseTensor*, 2> outputs = {};
                                outputs[own] = given;
                                outputs[1 - own] = has_other ? &other : nullptr;
                                Call("weighted_gather_sum_grad", dtype, inputs, {},
                                     {outputs[0], outputs[1]});
                              });
      }
    }
  }

  DenseTensor Ramp() { return Make(Array::Iota(DataType::FLOAT32, {3, 2})).tensor(); }
  DenseTensor Weights() { return Tensor<float>({3}, {1, 10, 100}); }
  DenseTensor Ints(const std::vector<int64_t>& values) {
    return Tensor({std::ssize(values)}, values);
  }
};

PHI_KERNEL_SUITE(WeightedGatherSum, WeightedGatherSumTest);

TEST_P(WeightedGatherSum, MatchesReferenceWithItsGradients) {
  const std::vector<DataType> dtypes = DataTypesOf("weighted_gather_sum");
  const std::vector<std::pair<DDim, int>> shapes = {
      {{9}, 1},         {{40, 3}, 1},     {{40, 5}, 2},       {{30, 8, 16}, 2},  {{30, 3, 8}, 2},
      {{11, 5, 32}, 2}, {{11, 3, 24}, 2}, {{7, 2, 3, 21}, 3}, {{7, 2, 4, 8}, 2}, {{6, 128}, 1},
      {{6, 9, 64}, 2},  {{5, 1300}, 1},   {{4, 3, 408}, 2},   {{4, 0, 3}, 2},    {{4, 3, 0}, 2}};
  int64_t turn = Draw(0, 99);
  for (const auto& [dims, weight_rank] : shapes) {
    for (const bool is_plain : {true, false}) {
      ExpectMatches(dtypes[turn++ % dtypes.size()], dims, weight_rank,
                    20 + 20000 / (product(dims.Without(0)) + 20), is_plain);
      if (HasFailure()) return;
    }
    ++turn;
  }
  for (const DataType dtype : dtypes) ExpectMatches(dtype, {20, 8, 16}, 2, 90, true);
  ExpectMatches(DataType::FLOAT32, {3, 4}, 1, 0, true);
}

TEST_P(WeightedGatherSum, HeadsEndAnywhereInAVector) {
  for (const DataType dtype : DataTypesOf("weighted_gather_sum")) {
    for (const int64_t depth : {1, 2, 3, 4, 7, 8, 9, 17, 25, 33, 47, 65, 90})
      ExpectMatches(dtype, {5, 2, depth}, 2, 12, true);
  }
}

TEST_P(WeightedGatherSum, KnownAnswers) {
  EXPECT_EQ(Read(api::weighted_gather_sum(context(), Ramp(), Weights(), Ints({2, 0, 2}),
                                          Ints({0, 2, 2, 3}))),
            Array::Of<float>({3, 2}, {4, 15, 0, 0, 400, 500}));
  // Neither the weight nor the row of a pick outside the boundaries matters.
  const auto [x_grad, weight_grad] = api::weighted_gather_sum_grad(
      context(), Tensor<float>({2, 1}, {3, INFINITY}), Tensor<float>({3}, {NAN, 2, NAN}),
      Ints({1, 0, 0}), Ints({1, 2}), Tensor<float>({1, 1}, {5}));
  EXPECT_EQ(Read(x_grad), Array::Of<float>({2, 1}, {10, 0}));
  EXPECT_EQ(Read(weight_grad), Array::Of<float>({3}, {0, 15, 0}));
}

TEST_P(WeightedGatherSum, LongSumsAreAccurateAndRepeatable) {
  constexpr int64_t kCount = 1 << 20;
  const DenseTensor index = api::full(context(), {kCount}, 1, DataType::INT32);
  const DenseTensor ones = api::full(context(), {2, 4}, 1.0);
  const auto run = [&](const DenseTensor& weight) {
    const DenseTensor all = Ints({0, kCount});
    const auto [x_grad, weight_grad] =
        api::weighted_gather_sum_grad(context(), ones, weight, index, all, ones.Slice(0, 1));
    return std::array{Read(api::weighted_gather_sum(context(), ones, weight, index, all)),
                      Read(x_grad.Slice(1, 2)), Read(weight_grad)};
  };
  const auto [out, x_grad, weight_grad] = run(api::full(context(), {kCount}, 0.1));
  EXPECT_TRUE(IsClose(out, Numbers(4, 0.1L * kCount), 0));
  EXPECT_TRUE(IsClose(x_grad, Numbers(4, 0.1L * kCount), 0));
  EXPECT_TRUE(IsClose(weight_grad, Numbers(kCount, 4), 0));
  const DenseTensor drawn = Make(Array::Generate(DataType::FLOAT32, {kCount}, [](int64_t i) {
                              return std::sin(i);
                            })).tensor();
  EXPECT_TRUE(run(drawn) == run(drawn));

  const DenseTensor row = api::full(context(), {1, kCount}, 0.1);
  EXPECT_TRUE(IsClose(Read(std::get<1>(api::weighted_gather_sum_grad(
                          context(), row, Weights().Slice(0, 1), Ints({0}), Ints({0, 1}), row))),
                      {0.01L * kCount}, 0));
}

TEST_P(WeightedGatherSum, RefusesBadData) {
  const auto expect_refused = [&](const DenseTensor& x, const DenseTensor& index,
                                  const DenseTensor& boundaries, const std::string& message) {
    EXPECT_REFUSED(Read(api::weighted_gather_sum(context(), x, Weights(), index, boundaries)),
                   OUT_OF_RANGE, "weighted_gather_sum: " + message);
    EXPECT_REFUSED(Read(std::get<0>(api::weighted_gather_sum_grad(context(), x, Weights(), index,
                                                                  boundaries, Ramp()))),
                   OUT_OF_RANGE, "weighted_gather_sum_grad: " + message);
  };
  ForEachVariant({}, [&] {
    for (const int64_t bad : {int64_t{-1}, int64_t{3}, int64_t{1} << 32, INT64_MAX, INT64_MIN}) {
      expect_refused(Ramp(), Ints({0, bad, 2}), Ints({0, 1, 2, 3}), "index must lie from 0");
      expect_refused(Ramp(), Ints({0, 1, bad}), Ints({0, 1, 2, 2}), "index must lie from 0");
    }
    expect_refused(Ramp().Slice(0, 0), Ints({0, 0, 0}), Ints({0, 1, 2, 3}), "index must lie");
    expect_refused(Ramp(), Ints({0, 1, 2}), Ints({0, 3, 1, 3}), "boundaries must not be negative");
    expect_refused(Ramp(), Ints({0, 1, 2}), Ints({-1, 1, 2, 3}), "boundaries must not be negative");
  });
}

TEST_P(WeightedGatherSum, GivesNanForBadDataOnTheGpu) {
  if (!on_gpu()) GTEST_SKIP() << "the CPU throws before it writes";
  const DenseTensor x = Ramp();
  const DenseTensor weight = Weights();
  const DenseTensor index = Ints({2, 9, 1});
  const DenseTensor boundaries = Ints({0, 2, 2, 3});
  const DenseTensor out = api::weighted_gather_sum(context(), x, weight, index, boundaries);
  EXPECT_REFUSED(context().Wait(), OUT_OF_RANGE, "index must lie");
  EXPECT_TRUE(IsClose(Read(out), {NAN, NAN, 0, 0, 200, 300}, 0));
  auto grads = api::weighted_gather_sum_grad(context(), x, weight, index, boundaries, x);
  EXPECT_REFUSED(context().Wait(), OUT_OF_RANGE, "index must lie");
  EXPECT_TRUE(IsClose(Read(std::get<0>(grads)), {0, 0, 400, 500, 0, 1}, 0));
  EXPECT_TRUE(IsClose(Read(std::get<1>(grads)), {5, NAN, 23}, 0));
  grads =
      api::weighted_gather_sum_grad(context(), x, weight, Ints({0, 1, 2}), Ints({0, 2, 1, 3}), x);
  EXPECT_REFUSED(context().Wait(), OUT_OF_RANGE, "boundaries must not");
  EXPECT_TRUE(IsClose(Read(std::get<0>(grads)), Numbers(6, NAN), 0));
  EXPECT_TRUE(IsClose(Read(std::get<1>(grads)), Numbers(3, NAN), 0));
}

TEST_P(WeightedGatherSum, RefusesBadArguments) {
  const DenseTensor index = Ints({0, 1, 2});
  const DenseTensor all = Ints({0, 3});
  EXPECT_REFUSED(api::weighted_gather_sum(context(), Ramp(), Weights(), Weights(), all),
                 INVALID_TYPE, "weighted_gather_sum: index must be int32 or int64");
  EXPECT_REFUSED(
      api::weighted_gather_sum(context(), Ramp(), Weights(), index.View({3, 1}, {1, 1}), all),
      INVALID_ARGUMENT, "index must have one axis");
  EXPECT_REFUSED(api::weighted_gather_sum(context(), Ramp(), index, index, all), INVALID_TYPE,
                 "weight must");
  EXPECT_REFUSED(api::weighted_gather_sum(context(), Ramp(), Weights().Slice(0, 2), index, all),
                 INVALID_ARGUMENT,
                 "weight must have the first one or more axes of the shape [3, 2]");
  EXPECT_REFUSED(api::weighted_gather_sum(context(), Weights(), Ramp(), index, all),
                 INVALID_ARGUMENT, "of the shape [3], got [3, 2]");
  EXPECT_REFUSED(api::weighted_gather_sum_grad(context(), Ramp(), Weights(), index, all, Ramp()),
                 INVALID_ARGUMENT, "out_grad must have the shape [1, 2]");
}

}  // namespace
}  // namespace phi::test
