#include "phi/kernels/strided_slice_array_grad_kernel.h"
#include "tests/harness/slice_test.h"

namespace phi::test {
namespace {

constexpr std::array kArrayRoutes = {funcs::copy_route::kEigenBatch, funcs::copy_route::kWalk};

class ArrayTest : public SliceTest {
 protected:
  using Arrays = std::vector<Array>;
  // Attributes for a range of entries, which it may first change to one the kernel can express.
  using DescribeRange = std::function<std::vector<Attribute>(SliceCase::Range& range)>;

  DescribeRange unit_step_ = [](SliceCase::Range& range) -> std::vector<Attribute> {
    range.step = 1;
    return {IntArray{range.start}, IntArray{range.end}};
  };
  DescribeRange strided_ = [](SliceCase::Range& range) -> std::vector<Attribute> {
    return {std::vector{0},       IntArray{range.start}, IntArray{range.end},
            IntArray{range.step}, std::vector<int>(),    std::vector<int>()};
  };

  // An entry of these dims in a layout drawn at random.
  void Append(DataType dtype, const DDim& dims, TensorArray* array, Arrays* values) {
    const TestTensor entry =
        Make(dtype, dims, kInputLayouts[Draw(0, 1) * Draw(0, kInputLayouts.size() - 1)]);
    array->push_back(entry.tensor());
    values->push_back(entry.values());
  }

  TensorArray Ragged(DataType dtype, int64_t size, Arrays* values) {
    TensorArray array;
    for (int64_t i = 0; i < size; ++i) Append(dtype, RandomSlice(random()).dims, &array, values);
    return array;
  }

  Arrays ReadAll(const TensorArray& array) {
    Arrays values;
    for (const DenseTensor& entry : array) values.push_back(Read(entry));
    return values;
  }

  void CheckRanges(std::string_view kernel, const DescribeRange& describe, bool gradient) {
    for (const DataType dtype : kAllDataTypes) {
      for (SliceCase::Range range :
           {SliceCase::Range{0, 1, -1, 2}, {0, -1, kBeforeStart, -3}, {0, -99, 99, 1}}) {
        const std::vector<Attribute> attributes = describe(range);
        Arrays entries;
        const TensorArray x = Ragged(dtype, Draw(0, 8), &entries);
        const std::vector<int64_t> selected = SliceCase{{std::ssize(x)}, {range}}.Selected();
        TensorArray out_grad;
        Arrays expected;
        if (gradient) {
          Arrays grads;
          for (const DenseTensor& entry : x) expected.emplace_back(dtype, entry.dims());
          for (const int64_t index : selected) {
            Append(dtype, x[index].dims(), &out_grad, &grads);
            expected[index] = grads.back();
          }
        } else {
          for (const int64_t index : selected) expected.push_back(entries[index]);
        }
        ForEachVariant(kArrayRoutes, [&] {
          TensorArray out;
          gradient ? Call(kernel, dtype, {&x, &out_grad}, attributes, {&out})
                   : Call(kernel, dtype, {&x}, attributes, {&out});
          ASSERT_EQ(ReadAll(out), expected);
        });
      }
    }
  }
};

PHI_KERNEL_SUITE(SliceArray, ArrayTest);

TEST_P(SliceArray, MatchesReference) { CheckRanges("slice_array", unit_step_, false); }

TEST_P(SliceArray, ManyEntriesShareOneBatch) {
  // Columns of one tensor: strided entries, more than one launch holds.
  const TestTensor steps = Make(DataType::FLOAT32, {4, 300, 32});
  TensorArray x;
  Arrays expected;
  for (int64_t step = 0; step < 300; ++step) {
    x.push_back(steps.tensor().View({4, 32}, {int64_t{300} * 32, 1}, step * 32));
    expected.push_back(Read(x.back()));
  }
  EXPECT_EQ(ReadAll(api::slice_array(context(), x, {0}, {kEnd})), expected);
  ASSERT_EQ(probe().taken.size(), 1);
  EXPECT_EQ(probe().taken[0].route, funcs::copy_route::kEigenBatch);
}

TEST_P(SliceArray, WritesIntoGivenEntries) {
  const TensorArray x = {Six(), Make(DataType::INT32, {3, 5}).tensor()};
  TestTensor second = Make(DataType::INT32, {3, 5}, Layout::kPadded);
  TensorArray out = {DenseTensor(), second.tensor()};
  Call("slice_array", DataType::INT32, {&x}, {IntArray{0}, IntArray{2}}, {&out});
  EXPECT_EQ(Read(out[0]), Read(x[0]));
  EXPECT_TRUE(second.Holds(Read(x[1])));
  TensorArray aliased = {x[0]};
  EXPECT_REFUSED(Call("slice_array", DataType::INT32, {&x}, {IntArray{0}, IntArray{1}}, {&aliased}),
                 INVALID_ARGUMENT, "slice_array: out[0] must not overlap input[0]");
}

TEST_P(SliceArray, RefusesUnwrittenAndMixedEntries) {
  const TensorArray holed = {Six(), DenseTensor(), Six()};
  EXPECT_EQ(api::slice_array(context(), holed, {2}, {3}).size(), 1);
  EXPECT_REFUSED(api::slice_array(context(), holed, {0}, {3}), PRECONDITION_NOT_MET,
                 "slice_array: input[1] is needed, but was never written");
  const TensorArray mixed = {Six(), Tensor<float>({}, {1})};
  EXPECT_REFUSED(api::slice_array(context(), mixed, {0}, {1}), INVALID_TYPE,
                 "input[1] must be int32 like the entries before it");
}

PHI_KERNEL_SUITE(SliceArrayGrad, ArrayTest);

TEST_P(SliceArrayGrad, MatchesReference) { CheckRanges("slice_array_grad", unit_step_, true); }

TEST_P(SliceArrayGrad, RefusesAnOutGradThatDoesNotFit) {
  const TensorArray x = {Six(), Six()};
  EXPECT_REFUSED(api::slice_array_grad(context(), x, x, {0}, {1}), INVALID_ARGUMENT,
                 "out_grad must have the slice's 1 entries, got 2");
  EXPECT_REFUSED(api::slice_array_grad(context(), x, {Six().Slice(0, 2)}, {1}, {2}),
                 INVALID_ARGUMENT,
                 "slice_array_grad: out_grad[0] must have the shape [6] of input[1], got [2]");
}

PHI_KERNEL_SUITE(SliceArrayDense, ArrayTest);

TEST_P(SliceArrayDense, CopiesOneEntry) {
  for (const DataType dtype : kAllDataTypes) {
    Arrays entries;
    const TensorArray x = Ragged(dtype, 4, &entries);
    for (int64_t index = -4; index < 4; ++index) {
      ASSERT_EQ(Read(api::slice_array_dense(context(), x, {index})), entries[(index + 4) % 4]);
    }
  }
}

TEST_P(SliceArrayDense, RefusesAnIndexOutside) {
  EXPECT_REFUSED(api::slice_array_dense(context(), {Six()}, {1}), OUT_OF_RANGE,
                 "slice_array_dense: starts must lie in [-1, 1) for an array of 1, got 1");
}

PHI_KERNEL_SUITE(SliceArrayDenseGrad, ArrayTest);

TEST_P(SliceArrayDenseGrad, IsZeroButForOneEntry) {
  for (const DataType dtype : kAllDataTypes) {
    Arrays entries;
    const TensorArray x = Ragged(dtype, 3, &entries);
    const Arrays expected = {Array(dtype, x[0].dims()), entries[1], Array(dtype, x[2].dims())};
    ASSERT_EQ(ReadAll(api::slice_array_dense_grad(context(), x, x[1], {-2})), expected);
  }
}

PHI_KERNEL_SUITE(StridedSliceArray, ArrayTest);

TEST_P(StridedSliceArray, MatchesReference) { CheckRanges("strided_slice_array", strided_, false); }

TEST_P(StridedSliceArray, HasOneAxis) {
  EXPECT_REFUSED(api::strided_slice_array(context(), {Six()}, {1}, {0}, {1}, {1}), INVALID_ARGUMENT,
                 "axes must lie in [-1, 1)");
}

PHI_KERNEL_SUITE(StridedSliceArrayGrad, ArrayTest);

TEST_P(StridedSliceArrayGrad, MatchesReference) {
  CheckRanges("strided_slice_array_grad", strided_, true);
}

TEST_P(StridedSliceArrayGrad, SizesItsOutputAndReadsOnlyShapes) {
  TensorArray x(3);
  x[0].Resize({2});
  x[2].Resize({6});
  TensorArray x_grad(7);
  WithContext([&](const auto& device) {
    StridedSliceArrayGradKernel<int32_t>(device, x, TensorArray{Six()}, {0}, {2}, {1}, {-1}, {},
                                         {0}, &x_grad);
  });
  ASSERT_EQ(x_grad.size(), 3);
  EXPECT_EQ(Read(x_grad[0]), Array(DataType::INT32, {2}));
  EXPECT_FALSE(x_grad[1].initialized());
  EXPECT_EQ(Read(x_grad[2]), Read(Six()));
}

}  // namespace
}  // namespace phi::test
