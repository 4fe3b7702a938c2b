#include "tests/harness/move_test.h"
#include "tests/harness/reduce_reference.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(AddN, MoveTest);

TEST_P(AddN, MatchesReference) {
  for (int turn = 0; turn < 51 && !HasFailure(); ++turn) {
    const DataType dtype = NextDtype();
    const int count = std::array{1, 2, 2, 3, 5, 9, 40, 300}[Draw(0, 7)];
    const DDim dims = turn % 3 == 0 ? DDim({count < 10 ? 4500 + turn : 70})
                                    : DrawShape(static_cast<int>(Draw(0, 4)), 3);
    SCOPED_TRACE(Format("%d of %s in the shape %s", count, dtype, dims));
    std::vector<int64_t> sums(product(dims));
    std::vector<DenseTensor> inputs;
    const Layout usual = DrawLayout(true);
    while (std::ssize(inputs) < count) {
      const std::vector<int64_t> terms = DrawTerms(product(dims));
      for (size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
      inputs.push_back(
          Make(WholeNumbers(dtype, dims, terms), Draw(0, 5) > 0 ? usual : DrawLayout(true))
              .tensor());
    }
    ExpectOutput(WholeNumbers(dtype, dims, sums), usual, [&](DenseTensor* out) {
      Call("add_n", dtype, {PointersTo(std::as_const(inputs))}, {}, {out});
    });
  }
}

TEST_P(AddN, ErrorDoesNotGrowWithTheList) {
  const DenseTensor one = api::full(context(), {3}, 1, DataType::BFLOAT16);
  EXPECT_EQ(NumbersOf(Read(api::add_n(context(), std::vector(600, &one)))), Numbers(3, 600));
  const DenseTensor tenth = api::full(context(), {3}, 0.1);
  EXPECT_NEAR(Read(api::add_n(context(), std::vector(100000, &tenth))).at(2).to<double>(), 10000,
              0.05);
}

TEST_P(AddN, GradientIsACopyForEach) {
  const DenseTensor x = Tensor<float>({2}, {1, 2});
  const std::vector<DenseTensor> grads =
      api::add_n_grad(context(), {&x, &x, &x}, Tensor<float>({2}, {3, 4}));
  ASSERT_EQ(grads.size(), 3U);
  for (const DenseTensor& grad : grads) EXPECT_EQ(Read(grad), Array::Of<float>({2}, {3, 4}));
}

TEST_P(AddN, RefusesShapesThatDiffer) {
  const DenseTensor x = Tensor<float>({2}, {1, 2});
  const DenseTensor one = x.Slice(0, 1);
  EXPECT_REFUSED(api::add_n(context(), {&x, &one}), INVALID_ARGUMENT,
                 "add_n: inputs[1] must have the shape [2] of inputs[0], got [1]");
  EXPECT_REFUSED(api::add_n(context(), {}), INVALID_ARGUMENT, "inputs must have a tensor");
}

}  // namespace
}  // namespace phi::test
