#include <cmath>
#include <string>

#include "tests/harness/segment_test.h"

namespace phi::test {
namespace {

class ReduceSliceTest : public SegmentTest {
 protected:
  void CheckValues(const std::string& kind) {
    const std::string op = "reduce_slice_" + kind;
    ForEachCase(
        op, false, [&](const SegmentCase& shape, const DenseTensor& indices, DataType dtype) {
          const TestTensor data =
              Make(DrawTerms(kind, dtype, shape.dims, Draw(0, 1) == 0, random()), DrawLayout());
          const Numbers values = NumbersOf(data.values());
          Numbers expected;
          for (const auto& group : shape.Groups())
            expected.push_back(
                kind == "mean" && group.empty() ? 0 : Reduced(kind, Picked(values, group)));
          ExpectEveryRouteGives(dtype, shape.ResultShape(), expected, 1, [&](DenseTensor* out) {
            Call(op, dtype, {&data.tensor(), &indices}, {int64_t{shape.axis}}, {out});
          });
        });
  }

  void CheckGradient(const std::string& kind) {
    const std::string op = "reduce_slice_" + kind + "_grad";
    ForEachCase(
        op, false, [&](const SegmentCase& shape, const DenseTensor& indices, DataType dtype) {
          const TestTensor data =
              Make(DrawTerms(kind, dtype, shape.dims, Draw(0, 1) == 0, random()), DrawLayout());
          const TestTensor out_grad =
              Make(DrawTerms("sum", dtype, shape.ResultShape(), false, random()), DrawLayout());
          const Numbers values = NumbersOf(data.values());
          const Numbers weights = NumbersOf(out_grad.values());
          Numbers expected(values.size());
          size_t result = 0;
          for (const auto& group : shape.Groups()) {
            const Numbers derivatives = Derivatives(kind, Picked(values, group));
            for (size_t i = 0; i < group.size(); ++i)
              expected[group[i]] += derivatives[i] * weights[result];
            ++result;
          }
          ExpectEveryRouteGives(dtype, shape.dims, expected, 4, [&](DenseTensor* data_grad) {
            Call(op, dtype, {&data.tensor(), &indices, &out_grad.tensor(), &out_grad.tensor()},
                 {int64_t{shape.axis - shape.dims.size()}}, {data_grad});
          });
        });
  }

  DenseTensor Ints(const DDim& dims, const std::vector<int32_t>& values) {
    return Tensor(dims, values);
  }
};
PHI_KERNEL_SUITE(ReduceSlice, ReduceSliceTest);

TEST_P(ReduceSlice, Sum) { CheckValues("sum"); }
TEST_P(ReduceSlice, Mean) { CheckValues("mean"); }
TEST_P(ReduceSlice, Prod) { CheckValues("prod"); }
TEST_P(ReduceSlice, Max) { CheckValues("max"); }
TEST_P(ReduceSlice, Min) { CheckValues("min"); }
TEST_P(ReduceSlice, SumGradient) { CheckGradient("sum"); }
TEST_P(ReduceSlice, MeanGradient) { CheckGradient("mean"); }
TEST_P(ReduceSlice, ProdGradient) { CheckGradient("prod"); }
TEST_P(ReduceSlice, MaxGradient) { CheckGradient("max"); }
TEST_P(ReduceSlice, MinGradient) { CheckGradient("min"); }

// The expected values of TensorFlow's own tests.
TEST_P(ReduceSlice, AgreesWithTensorFlow) {
  const DenseTensor ranges = Ints({5, 2}, {0, 1, 0, 3, 1, 2, 1, 3, 0, 2});
  const DenseTensor m = Ints({3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  const auto expect = [&](const DenseTensor& found, const DDim& dims,
                          const std::vector<int32_t>& values) {
    EXPECT_EQ(Read(found), Array::Of(dims, values));
  };
  expect(api::reduce_slice_sum(context(), Ints({3}, {1, 40, 700}), ranges), {5},
         {1, 741, 40, 740, 41});
  expect(api::reduce_slice_prod(context(), m, ranges), {5, 3},
         {1, 2, 3, 28, 80, 162, 4, 5, 6, 28, 40, 54, 4, 10, 18});
  expect(api::reduce_slice_max(context(), m, ranges), {5, 3},
         {1, 2, 3, 7, 8, 9, 4, 5, 6, 7, 8, 9, 4, 5, 6});
  expect(api::reduce_slice_min(context(), m, ranges), {5, 3},
         {1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6, 1, 2, 3});
  expect(api::reduce_slice_sum(context(), Ints({5}, {1, 40, 700, 1000, 40000}),
                               Ints({4}, {0, 0, 2, 5})),
         {3}, {0, 41, 41700});
  EXPECT_EQ(Read(api::reduce_slice_sum(context(), Ints({0, 1, 2, 3, 4, 5, 6}, {}), ranges)),
            Array(DataType::INT32, {5, 1, 2, 3, 4, 5, 6}));
  for (const DDim& none : {DDim({0, 2}), DDim({0}), DDim({1})})
    expect(api::reduce_slice_sum(context(), m, Ints(none, {0})), {0, 3}, {});
}

TEST_P(ReduceSlice, ANegativeStartIsAnErrorAndTheContextLivesOn) {
  const DenseTensor data = Tensor<float>({3}, {1, 2, 3});
  const DenseTensor bad = Tensor<int64_t>({2, 2}, {0, INT64_MAX, INT64_MIN, 2});
  DenseTensor out;
  EXPECT_REFUSED(Read(out = api::reduce_slice_sum(context(), data, bad)), OUT_OF_RANGE,
                 "reduce_slice_sum: a range in indices must not start below 0");
  EXPECT_TRUE(!on_gpu() || std::isnan(Read(out).at(1).to<double>()));
  const DenseTensor two = data.Slice(0, 2);
  EXPECT_REFUSED(Read(api::reduce_slice_max_grad(context(), data, bad, two, two)), OUT_OF_RANGE,
                 "reduce_slice_max_grad: a range in indices must not start below 0");
  EXPECT_EQ(Read(api::reduce_slice_sum(context(), data, bad.Slice(0, 1))),
            Array::Of<float>({1}, {6}));
}

TEST_P(ReduceSlice, NoRowsAreReadFromAnEmptyTensorWithNoMemory) {
  const DenseTensor boundaries = Tensor<int32_t>({2}, {0, 1});
  for (const int64_t width : {1, 64, 1088, 70000}) {
    const DenseTensor data = DenseTensor::Borrow(
        static_cast<void*>(nullptr), {DataType::FLOAT32, {0, width}}, context().GetPlace());
    const auto filled = [&](float value) {
      return Array::Of({1, width}, std::vector<float>(width, value));
    };
    EXPECT_EQ(Read(api::reduce_slice_sum(context(), data, boundaries)), filled(0));
    EXPECT_EQ(Read(api::reduce_slice_prod(context(), data, boundaries)), filled(1));
    EXPECT_EQ(Read(api::reduce_slice_max(context(), data, boundaries)), filled(-INFINITY));
  }
}

TEST_P(ReduceSlice, RefusesBadArguments) {
  const DenseTensor data = Tensor<float>({3}, {1, 2, 3});
  const DenseTensor ends = Ints({2}, {0, 3});
  EXPECT_REFUSED(api::reduce_slice_sum(context(), data, data), INVALID_TYPE,
                 "indices must be int32 or int64");
  EXPECT_REFUSED(api::reduce_slice_sum(context(), data, Ints({1, 3}, {0, 1, 2})), INVALID_ARGUMENT,
                 "indices must have the shape [n, 2] or [n], got [1, 3]");
  EXPECT_REFUSED(api::reduce_slice_sum(context(), data, ends, 1), INVALID_ARGUMENT,
                 "axis must lie in [-1, 1)");
  EXPECT_REFUSED(api::reduce_slice_sum_grad(context(), data, ends, data, data), INVALID_ARGUMENT,
                 "out_grad must have the shape [1], got [3]");
}

TEST_P(ReduceSlice, AGradientsErrorDoesNotGrowWithTheOverlap) {
  constexpr int64_t kRanges = 20'000;
  const DenseTensor ranges = Ints({2}, {0, 4}).View({kRanges, 2}, {0, 1});
  const DenseTensor tenths = api::full(context(), {kRanges}, 0.1);
  const Array found =
      Read(api::reduce_slice_sum_grad(context(), tenths.Slice(0, 4), ranges, tenths, tenths));
  EXPECT_NEAR(found.at(3).to<double>(), 2000, 3e-4);
}

// Every level of the GPU's pyramid, and a sort that takes several blocks.
TEST_P(ReduceSlice, ManyShuffledRangesAndOneGiant) {
  constexpr int64_t kRows = 3'000'017;
  constexpr int64_t kRanges = 50'001;
  const Array indices = Array::Generate(DataType::INT64, {kRanges, 2}, [](int64_t i) {
    const int64_t begin = i / 2 * 7919 % kRanges * 59;
    return i == 1 ? kRows : begin + i % 2 * 100;
  });
  const DenseTensor ranges = Make(indices).tensor();
  const DenseTensor ones = api::full(context(), {kRows}, 1);
  const Array sums = Read(api::reduce_slice_sum(context(), ones, ranges));
  EXPECT_EQ(sums, Array::Generate(DataType::FLOAT32, {kRanges},
                                  [](int64_t i) { return i == 0 ? kRows : 100; }));
  std::vector<float> cover(kRows);
  for (int64_t i = 0; i < kRanges; ++i) {
    for (auto row = indices.at(2 * i).to<int64_t>(), end = indices.at(2 * i + 1).to<int64_t>();
         row < end; ++row)
      ++cover[row];
  }
  const DenseTensor weights = ones.Slice(0, kRanges);
  EXPECT_EQ(Read(api::reduce_slice_sum_grad(context(), ones, ranges, weights, weights)),
            Array::Of({kRows}, cover));
}

}  // namespace
}  // namespace phi::test
