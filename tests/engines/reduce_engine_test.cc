// What the reductions share: edges, refusals, accuracy and repeatable bits.
#include <cmath>
#include <limits>

#include "tests/harness/reduce_test.h"

namespace phi::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

class ReduceEngineTest : public ReduceTest {
 protected:
  DenseTensor Full(const DDim& dims, double value, DataType dtype) {
    return api::full(context(), dims, value, dtype);
  }
  double Only(const DenseTensor& tensor) { return Read(tensor).at(0).to<double>(); }
};
PHI_KERNEL_SUITE(ReduceEngine, ReduceEngineTest);

TEST_P(ReduceEngine, OverNothingGivesTheIdentityOrIsRefused) {
  const DenseTensor x = Make(DataType::FLOAT32, {0, 2}).tensor();
  EXPECT_EQ(Read(api::sum(context(), x, {0})), Array::Of<float>({2}, {0, 0}));
  EXPECT_EQ(Read(api::prod(context(), x, {0})), Array::Of<float>({2}, {1, 1}));
  EXPECT_EQ(Read(api::all(context(), x)), Array::Of<bool>({}, {true}));
  EXPECT_EQ(Read(api::any(context(), x)), Array::Of<bool>({}, {false}));
  EXPECT_EQ(Only(api::logsumexp(context(), x)), -kInfinity);
  EXPECT_EQ(Only(api::squared_distance(context(), x, 1)), 0);
  EXPECT_TRUE(std::isnan(Only(api::mean(context(), x))));
  EXPECT_EQ(api::max(context(), x, {1}).dims(), DDim({0}));
  EXPECT_EQ(api::softmax(context(), x, 0).dims(), x.dims());
  EXPECT_REFUSED(api::max(context(), x, {0}), INVALID_ARGUMENT,
                 "max: the reduced axes must not be empty");
  EXPECT_REFUSED(api::argmin(context(), x, 0), INVALID_ARGUMENT,
                 "argmin: the reduced axes must not be empty");
}

TEST_P(ReduceEngine, RefusesBadArguments) {
  const DenseTensor x = Make(DataType::FLOAT32, {2, 3}).tensor();
  EXPECT_REFUSED(api::sum(context(), x, {2}), INVALID_ARGUMENT, "sum: axis must lie in [-2, 2)");
  EXPECT_REFUSED(api::mean(context(), x, {1, -1}), INVALID_ARGUMENT, "mean: axis must not repeat");
  EXPECT_REFUSED(api::sum(context(), x, {}, DataType::COMPLEX64), INVALID_TYPE,
                 "sum: dtype must be");
  EXPECT_REFUSED(api::argmax(context(), x, 0.5), INVALID_TYPE, "argmax: axis must be an integer");
  EXPECT_REFUSED(api::argmax(context(), x, 0, false, false, DataType::INT8), INVALID_TYPE,
                 "argmax: dtype must be");
  EXPECT_REFUSED(api::max_grad(context(), x, x, x, {0}), INVALID_ARGUMENT,
                 "max_grad: out_grad must have the shape [3]");
  DenseTensor row = x.Slice(0, 1);
  EXPECT_REFUSED(Call("max", x.dtype(), {&x}, {IntArray{0}, true}, {&row}), INVALID_ARGUMENT,
                 "max: out must not overlap x");
}

TEST_P(ReduceEngine, ADtypeConvertsTheTermsFirst) {
  const DenseTensor x = Tensor<float>({3}, {0x1p24F, 1.5F, -0.5F});
  EXPECT_EQ(Read(api::sum(context(), x, {}, DataType::FLOAT64)),
            Array::Of<double>({}, {0x1p24 + 1}));
  EXPECT_EQ(Read(api::sum(context(), x.Slice(1, 3), {}, DataType::INT32)),
            Array::Of<int32_t>({}, {1}));
  const DenseTensor bytes = Tensor<int8_t>({4}, {100, 100, -100, -100});
  EXPECT_EQ(Read(api::sum(context(), bytes.Slice(0, 2), {}, DataType::INT8)),
            Array::Of<int8_t>({}, {-56}));
  EXPECT_EQ(Read(api::sum(context(), bytes, {}, DataType::BOOL)), Array::Of<bool>({}, {true}));
  EXPECT_EQ(Read(api::sum(context(), Full({70000}, 1, DataType::FLOAT16), {}, DataType::FLOAT32)),
            Array::Of<float>({}, {70000}));
  EXPECT_EQ(Read(api::sum_grad(context(), x, Tensor<double>({}, {2}))),
            Array::Of<float>({3}, {2, 2, 2}));
}

TEST_P(ReduceEngine, TheWorstValueEverywhereStillHasAPlace) {
  const DenseTensor x = Full({3, 700}, -kInfinity, DataType::FLOAT32);
  EXPECT_EQ(Read(api::argmax(context(), x, 1)), Array(DataType::INT64, {3}));
  EXPECT_EQ(Only(api::logsumexp(context(), x)), -kInfinity);
  EXPECT_EQ(Only(api::max_grad(context(), x, x, Tensor<float>({}, {2100}))), 1);
  EXPECT_EQ(Only(api::logsumexp(context(), Full({700}, kInfinity, DataType::FLOAT32))), kInfinity);
}

TEST_P(ReduceEngine, KnownAnswers) {
  EXPECT_EQ(Read(api::min(context(), Tensor<int32_t>({}, {7}))), Array::Of<int32_t>({}, {7}));
  const DenseTensor x = Tensor<float>({3}, {5, 5, 1});
  EXPECT_EQ(
      NumbersOf(Read(api::max_grad(context(), x, api::max(context(), x), Tensor<float>({}, {-6})))),
      Numbers({-3, -3, 0}));
  const DenseTensor factors = Tensor<float>({2, 3}, {2, 0, 3, 0, 4, 0});
  EXPECT_EQ(
      NumbersOf(Read(api::prod_grad(context(), factors, factors, Tensor<float>({2}, {1, 1}), {1}))),
      Numbers({0, 6, 0, 0, 0, 0}));
}

TEST_P(ReduceEngine, AnOverflowOnTheWayDoesNotReachTheResult) {
  const DenseTensor factors = Tensor<float>({3}, {0, 1e30F, 1e30F});
  EXPECT_EQ(NumbersOf(Read(api::prod_grad(context(), factors, factors, Tensor<float>({}, {1})))),
            Numbers({kInfinity, 0, 0}));
  EXPECT_EQ(Only(api::sum(context(), Full({8}, 0x1p62, DataType::INT64), {}, DataType::FLOAT64)),
            0x1p65);
}

TEST_P(ReduceEngine, ASumsErrorDoesNotGrowWithItsLength) {
  const DenseTensor tenths = Full({(1 << 24) + (1 << 22), 2}, 0.1, DataType::FLOAT32);
  for (const IntArray& axes : {IntArray{0}, IntArray{}})
    EXPECT_NEAR(Only(api::mean(context(), tenths, axes)), 0.1, 1e-7);
  const DenseTensor wide = tenths.View({40960, 1024}, {1024, 1});
  EXPECT_NEAR(Only(api::mean(context(), wide, {0})), 0.1, 1e-7);
}

// Large enough for the splits and clusters that small shapes reach only by a probe.
TEST_P(ReduceEngine, LargeShapesAgreeWithExactSums) {
  const DenseTensor storage =
      Make(DrawTerms("sum", DataType::FLOAT16, {1 << 21}, false, random())).tensor();
  for (const ReduceCase& shape : std::vector<ReduceCase>{{{2001, 1027}, {0}},
                                                         {{13, 150001}, {1}},
                                                         {{40, 17, 3025}, {0, 2}},
                                                         {{2, 1000003}, {1}}}) {
    const DenseTensor x =
        storage.View(shape.dims, DenseTensorMeta(storage.dtype(), shape.dims).strides, 3);
    const Numbers values = NumbersOf(Read(x));
    Numbers sums;
    Numbers shares(values.size());
    for (const auto& group : shape.Groups()) {
      sums.push_back(Reduced("sum", Picked(values, group)));
      const Numbers derivatives = Derivatives("max", Picked(values, group));
      for (size_t i = 0; i < group.size(); ++i) shares[group[i]] = derivatives[i];
    }
    EXPECT_TRUE(IsClose(Read(api::sum(context(), x, shape.axes, DataType::FLOAT32)), sums, 0));
    const DenseTensor ones = Full(shape.ResultShape(false), 1, x.dtype());
    EXPECT_TRUE(IsClose(Read(api::max_grad(context(), x, ones, ones, shape.axes)), shares, 0));
  }
}

TEST(ReduceThreads, DoNotChangeTheBits) {
  CPUContext context;
  DenseTensor x = context.Empty(DataType::FLOAT32, {601, 7, 331});
  for (int64_t i = 0; i < x.numel(); ++i) x.data<float>()[i] = std::sin(static_cast<float>(i));
  for (const IntArray& axes : {IntArray{}, IntArray{0}, IntArray{2}, IntArray{0, 2}}) {
    context.SetNumThreads(1);
    const Array alone = ReadArray(context, api::sum(context, x, axes));
    for (const int threads : {2, 5}) {
      context.SetNumThreads(threads);
      EXPECT_EQ(ReadArray(context, api::sum(context, x, axes)), alone);
    }
  }
}

}  // namespace
}  // namespace phi::test
