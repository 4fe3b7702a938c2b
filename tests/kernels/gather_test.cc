#include <cmath>

#include "tests/harness/move_test.h"
#include "tests/harness/reduce_reference.h"

namespace phi::test {
namespace {

class GatherTest : public MoveTest {
 protected:
  // Half of the indices are one and the same.
  void ExpectGathers(const std::string& op, const DDim& dims, int axis, const DDim& list) {
    std::vector<int64_t> picks(product(list));
    const int64_t favourite = Draw(0, dims[axis] - 1);
    for (int64_t& pick : picks) pick = Draw(0, 1) == 0 ? favourite : Draw(0, dims[axis] - 1);
    const TestTensor index =
        Make(WholeNumbers(Draw(0, 1) == 0 ? DataType::INT32 : DataType::INT64, list, picks),
             DrawLayout(true));
    DDim out = dims;
    out[axis] = std::ssize(picks);
    Selection selection(dims, out, [&](DDim at) {
      at[axis] = picks[at[axis]];
      return at;
    });
    if (list.size() == 0) selection.out = out.Without(axis);
    const int named = axis - static_cast<int>(Draw(0, 1)) * dims.size();
    ExpectSelects(op, selection, {op == "gather" ? Attribute(Scalar(named)) : Attribute(named)},
                  true, {&index.tensor()});
  }

  void ExpectGathersDrawn(const std::string& op) {
    for (int turn = 0; turn < 34; ++turn) {
      DDim dims = DrawShape(turn < 12 ? turn + 1 : turn % 4 + 1, turn < 12 ? 2 : 6);
      const auto axis = static_cast<int>(Draw(0, dims.size() - 1));
      dims[axis] += 1;
      ExpectGathers(
          op, dims, axis,
          std::array{DDim(), DDim({Draw(0, 9)}), DDim({Draw(1, 9)}), DDim({3, 1})}[Draw(0, 3)]);
    }
  }

  DenseTensor Ramp() { return Make(Array::Iota(DataType::FLOAT32, {3, 2})).tensor(); }
};

PHI_KERNEL_SUITE(Gather, GatherTest);
PHI_KERNEL_SUITE(IndexSelect, GatherTest);

TEST_P(IndexSelect, MatchesReferenceWithItsGradient) { ExpectGathersDrawn("index_select"); }

TEST_P(Gather, MatchesReferenceWithItsGradient) {
  ExpectGathersDrawn("gather");
  for (int turn = 0; turn < 3; ++turn) {
    for (const int64_t width : {1, 3, 16, 45, 264, 301, 2100})
      ExpectGathers("gather", {19, width}, 0, {6000 / (width + 5) + 3});
  }
  ExpectGathers("gather", {700, 2}, 0, {9000});
  ExpectGathers("gather", {256}, 0, {33});
  ExpectGathers("gather", {5, 300}, 1, {400});
  ExpectGathers("gather", {2, 300, 5}, 2, {3});
  ExpectGathers("gather", {3, 33001}, 0, {2});
  ExpectGathers("gather", {3, 9, 130}, 1, {12});
}

TEST_P(Gather, GradientSumsContiguousLinesAndNarrowRows) {
  for (const DataType dtype : {DataType::BFLOAT16, DataType::FLOAT32, DataType::FLOAT64}) {
    for (const auto& [outer, length, count, width] : std::vector<std::array<int64_t, 4>>{
             {1001, 67, 101, 1}, {7, 700, 1501, 1}, {1, 900, 5000, 8}, {1, 900, 5000, 3}}) {
      const Array picks = Array::Generate(
          DataType::INT32, {count},
          [&, last = length - 1](int64_t) { return Draw(0, 1) == 0 ? last : Draw(0, last); });
      const DDim dims = width > 1 ? DDim({outer, length, width}) : DDim({outer, length});
      const Array terms =
          test::DrawTerms("sum", dtype, dims.Without(1).With(1, count), false, random());
      Numbers expected(product(dims));
      for (int64_t i = 0; const long double term : NumbersOf(terms)) {
        const auto pick = picks.at(i / width % count).to<int64_t>();
        expected[(i / width / count * length + pick) * width + i % width] += term;
        ++i;
      }
      const TestTensor x = Make(dtype, dims);
      const TestTensor index = Make(picks);
      const TestTensor out_grad = Make(terms);
      ForEachVariant({}, [&] {
        EXPECT_TRUE(IsClose(
            Read(api::gather_grad(context(), x.tensor(), index.tensor(), out_grad.tensor(), 1)),
            expected, 0));
      });
    }
  }
}

TEST_P(Gather, GradientOfAFavouriteIsAccurateAndRepeatable) {
  constexpr int64_t kCount = 1 << 20;
  const DenseTensor index = api::full(context(), {kCount}, 1, DataType::INT32);
  const auto gradient = [&](const DenseTensor& out_grad) {
    return Read(api::gather_grad(context(), Ramp(), index, out_grad));
  };
  EXPECT_TRUE(IsClose(gradient(api::full(context(), {kCount, 2}, 0.1)),
                      {0, 0, 0.1L * kCount, 0.1L * kCount, 0, 0}, 0));
  const DenseTensor drawn =
      Make(test::DrawTerms("sum", DataType::FLOAT32, {kCount, 2}, false, random())).tensor();
  EXPECT_EQ(gradient(drawn), gradient(drawn));
}

TEST_P(Gather, RefusesAnIndexOutOfRange) {
  ForEachVariant(std::array<std::string_view, 1>{"runs"}, [&] {
    for (const int64_t bad : {int64_t{-1}, int64_t{3}, int64_t{1} << 32, INT64_MAX, INT64_MIN}) {
      const DenseTensor index = Tensor<int64_t>({3}, {0, bad, 2});
      EXPECT_REFUSED(Read(api::gather(context(), Ramp(), index)), OUT_OF_RANGE,
                     "gather: index must lie from 0 to below the length");
      EXPECT_REFUSED(Read(api::index_select_grad(context(), Ramp(), index, Ramp())), OUT_OF_RANGE,
                     "index_select_grad: index must lie");
    }
    const DenseTensor zero = Tensor<int32_t>({1}, {0});
    const DenseTensor none = Ramp().Slice(0, 0);
    EXPECT_REFUSED(Read(api::gather(context(), none, zero)), OUT_OF_RANGE,
                   "gather: index must lie");
    EXPECT_REFUSED(Read(api::gather_grad(context(), none, zero, Ramp().Slice(0, 1))), OUT_OF_RANGE,
                   "gather_grad: index must lie");
  });
}

TEST_P(Gather, GivesNanOrZeroForABadIndexOnTheGpu) {
  if (!on_gpu()) GTEST_SKIP() << "the CPU throws before it writes";
  const DenseTensor index = Tensor<int32_t>({2}, {9, 1});
  ForEachVariant(std::array<std::string_view, 1>{"runs"}, [&] {
    for (const DataType dtype : {DataType::FLOAT16, DataType::FLOAT64, DataType::INT8}) {
      const DenseTensor out = api::gather(context(), api::cast(context(), Ramp(), dtype), index);
      EXPECT_REFUSED(context().Wait(), OUT_OF_RANGE, "index must lie");
      const long double bad = dtype == DataType::INT8 ? 0 : NAN;
      EXPECT_TRUE(IsClose(Read(out), {bad, bad, 2, 3}, 0));
    }
  });
}

TEST_P(Gather, RefusesBadArguments) {
  const DenseTensor index = Tensor<int32_t>({2}, {0, 1});
  EXPECT_REFUSED(api::gather(context(), Ramp(), Ramp()), INVALID_TYPE,
                 "gather: index must be int32 or int64");
  EXPECT_REFUSED(api::gather(context(), Ramp(), index.View({1, 2}, {0, 1})), INVALID_ARGUMENT,
                 "index must have the shape [], [n] or [n, 1]");
  EXPECT_REFUSED(api::gather(context(), Ramp(), index, 2), INVALID_ARGUMENT,
                 "axis must lie in [-2, 2)");
  EXPECT_REFUSED(api::gather_grad(context(), Ramp(), index, Ramp()), INVALID_ARGUMENT,
                 "out_grad must have the shape [2, 2]");
}

}  // namespace
}  // namespace phi::test
