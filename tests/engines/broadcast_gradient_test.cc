// Gradients that are summed while the others are stored, and formulas inside a reduction.
#include "tests/harness/reduce_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(BroadcastGradient, ReduceTest);

TEST_P(BroadcastGradient, OnePassGivesBothOnEveryRoute) {
  ForEachCase("multiply_grad", false, [&](const ReduceCase& shape, DataType dtype) {
    const auto draw = [&](const DDim& dims) {
      return Make(DrawTerms("sum", dtype, dims, false, random()), DrawLayout());
    };
    const TestTensor x = draw(shape.dims);
    const TestTensor y = draw(shape.ResultShape(true));
    const TestTensor out_grad = draw(shape.dims);
    const Numbers xs = NumbersOf(x.values());
    const Numbers ys = NumbersOf(y.values());
    const Numbers weights = NumbersOf(out_grad.values());
    Numbers x_expected(xs.size());
    Numbers y_expected(ys.size());
    const std::vector<int64_t> owners = BroadcastIndices(y.tensor().dims(), shape.dims);
    for (size_t i = 0; i < xs.size(); ++i) {
      x_expected[i] = weights[i] * ys[owners[i]];
      y_expected[owners[i]] += weights[i] * xs[i];
    }
    const Array stored = Array::Generate(
        dtype, shape.dims, [&](int64_t i) { return static_cast<double>(x_expected[i]); });
    TestTensor x_grad = Make(dtype, shape.dims, DrawLayout(true));
    ExpectEveryRouteGives(dtype, y.tensor().dims(), y_expected, 1000, [&](DenseTensor* y_grad) {
      x_grad.Restore();
      Call("multiply_grad", dtype, {&x.tensor(), &y.tensor(), &out_grad.tensor()}, {-1},
           {&x_grad.tensor(), y_grad});
      ASSERT_EQ(NumbersOf(Read(x_grad.tensor())), NumbersOf(stored));
      ASSERT_TRUE(x_grad.Holds(Read(x_grad.tensor())));
    });
  });
}

TEST_P(BroadcastGradient, EachGradientMayOverwriteAnInput) {
  DenseTensor x = Tensor<float>({2, 1}, {1, 2});
  DenseTensor y = Tensor<float>({3}, {10, 20, 30});
  DenseTensor out_grad = Tensor<float>({2, 3}, {1, 1, 1, 2, 2, 2});
  Call("multiply_grad", DataType::FLOAT32, {&x, &y, &out_grad}, {-1}, {&x, &y});
  EXPECT_EQ(Read(x), Array::Of<float>({2, 1}, {60, 120}));
  EXPECT_EQ(Read(y), Array::Of<float>({3}, {5, 5, 5}));
  const DenseTensor whole = Tensor<float>({2, 3}, {1, 2, 3, 4, 5, 6});
  Call("multiply_grad", DataType::FLOAT32, {&whole, &y, &out_grad}, {-1}, {&out_grad, &y});
  EXPECT_EQ(Read(out_grad), Array::Of<float>({2, 3}, {5, 5, 5, 10, 10, 10}));
  EXPECT_EQ(Read(y), Array::Of<float>({3}, {9, 12, 15}));
}

PHI_KERNEL_SUITE(SquaredDistance, ReduceTest);

TEST_P(SquaredDistance, MatchesReference) {
  ForEachCase("squared_distance", false, [&](const ReduceCase& shape, DataType dtype) {
    DDim y_dims = shape.dims;
    if (y_dims.size() > 0) y_dims[Draw(0, y_dims.size() - 1)] = 1;
    const TestTensor x = Make(DrawTerms("sum", dtype, shape.dims, false, random()), DrawLayout());
    const TestTensor y = Make(DrawTerms("sum", dtype, y_dims, false, random()), DrawLayout());
    Numbers terms = Picked(NumbersOf(y.values()), BroadcastIndices(y_dims, shape.dims));
    const Numbers xs = NumbersOf(x.values());
    for (size_t i = 0; i < terms.size(); ++i) terms[i] = (xs[i] - terms[i]) * (xs[i] - terms[i]);
    Numbers expected;
    for (const auto& group : shape.Groups())
      expected.push_back(Reduced("sum", Picked(terms, group)));
    ExpectEveryRouteGives(dtype, shape.ResultShape(false), expected, 0, [&](DenseTensor* out) {
      Call("squared_distance", dtype, {&x.tensor(), &y.tensor()}, {IntArray(shape.axes), false},
           {out});
    });
  });
}

TEST_P(SquaredDistance, TheGradientFollowsTheAxes) {
  const DenseTensor x = Tensor<float>({2, 2}, {1, 2, 3, 5});
  const DenseTensor y = Tensor<float>({2}, {1, 1});
  const auto [x_grad, y_grad] =
      api::squared_distance_grad(context(), x, y, Tensor<float>({2}, {1, 10}), {1});
  EXPECT_EQ(Read(x_grad), Array::Of<float>({2, 2}, {0, 2, 40, 80}));
  EXPECT_EQ(Read(y_grad), Array::Of<float>({2}, {-40, -82}));
  EXPECT_REFUSED(api::squared_distance_grad(context(), x, y, x, {1}), INVALID_ARGUMENT,
                 "squared_distance_grad: out_grad must have the shape [2], got [2, 2]");
}

}  // namespace
}  // namespace phi::test
