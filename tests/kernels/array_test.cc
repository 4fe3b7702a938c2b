#include "tests/harness/move_test.h"

namespace phi::test {
namespace {

class EntryTest : public MoveTest {
 protected:
  DenseTensor Pair(float first) { return Tensor<float>({2}, {first, first + 1}); }
  static Array Values(float first, float second) { return Array::Of<float>({2}, {first, second}); }
};

PHI_KERNEL_SUITE(ArrayRead, EntryTest);
PHI_KERNEL_SUITE(ArrayWrite, EntryTest);
PHI_KERNEL_SUITE(ArrayLength, EntryTest);

TEST_P(ArrayRead, GivesBackWhatWasWritten) {
  for (const DataType dtype : kAllDataTypes) {
    const TestTensor x = Make(dtype, DrawShape(static_cast<int>(Draw(0, 4))), DrawLayout());
    TensorArray array;
    Call("array_write", dtype, {&array, &x.tensor()}, {Scalar(2)}, {&array});
    ASSERT_EQ(array.size(), 3U);
    ExpectOutput(x.values(), DrawLayout(true), [&](DenseTensor* out) {
      Call("array_read", dtype, {&array}, {Scalar(2)}, {out});
    });
  }
}

TEST_P(ArrayRead, RefusesAnEntryThatIsNotThere) {
  TensorArray array = {DenseTensor(), Pair(1)};
  EXPECT_REFUSED(api::array_read(context(), array, 0), PRECONDITION_NOT_MET,
                 "array_read: array[0] is needed, but was never written");
  EXPECT_REFUSED(api::array_read(context(), array, 2), OUT_OF_RANGE,
                 "entry 2 is outside an array of 2");
  EXPECT_REFUSED(api::array_read(context(), array, -1), OUT_OF_RANGE,
                 "i must lie in [0, 1048576), got -1");
  EXPECT_REFUSED(api::array_read(context(), array, 1.5), INVALID_ARGUMENT,
                 "i must be a whole number");
  EXPECT_REFUSED(api::array_read(context(), {DenseTensor(array[1].meta())}, 0),
                 PRECONDITION_NOT_MET, "array[0] has no memory");
  EXPECT_REFUSED(Call("array_read", DataType::FLOAT32, {&array}, {Scalar(1)}, {&array[1]}),
                 INVALID_ARGUMENT, "must not overlap");
}

TEST_P(ArrayRead, GradientIsZerosElsewhere) {
  const TensorArray grads =
      api::array_read_grad(context(), {Pair(1), DenseTensor(), Pair(3)}, Pair(5), 2);
  EXPECT_EQ(Read(grads.at(0)), Values(0, 0));
  EXPECT_FALSE(grads.at(1).initialized());
  EXPECT_EQ(Read(grads.at(2)), Values(5, 6));
}

// a[0] = x; a[1] = y; first = a[0]; a[0] = z; second = third = a[0]
TEST_P(ArrayRead, TwoReadsAddUpAndAnOverwrittenEntryGetsNothing) {
  const DenseTensor shape({DataType::FLOAT32, {2}});
  TensorArray grads;
  const DenseTensor third_grad = Pair(1);
  api::array_read_grad_add_(context(), grads, third_grad, 0);
  const TensorArray earlier = grads;
  api::array_read_grad_add_(context(), grads, Pair(10), 0);
  EXPECT_EQ(Read(earlier[0]), Values(1, 2));
  const auto write_grad = [&](int i) {
    return Read(std::get<1>(api::array_write_grad_(context(), shape, grads, i)));
  };
  EXPECT_EQ(write_grad(0), Values(11, 13));
  EXPECT_FALSE(grads.at(0).initialized());
  api::array_read_grad_add_(context(), grads, Pair(100), 0);
  EXPECT_EQ(write_grad(1), Values(0, 0));
  EXPECT_EQ(write_grad(0), Values(100, 101));
  EXPECT_EQ(write_grad(0), Values(0, 0));
}

TEST_P(ArrayRead, RefusesAGradientOfAnotherShape) {
  EXPECT_REFUSED(api::array_read_grad_add(context(), {Pair(1)}, Pair(1).Slice(0, 1), 0),
                 INVALID_ARGUMENT, "out_grad must have the shape [2]");
}

TEST_P(ArrayWrite, CopiesAndLeavesItsInputAlone) {
  DenseTensor x = Pair(5);
  const TensorArray before = {Pair(1), Pair(3)};
  const TensorArray after = api::array_write(context(), before, x, 0);
  api::add_(context(), x, x);
  EXPECT_EQ(Read(before[0]), Values(1, 2));
  EXPECT_EQ(Read(after.at(0)), Values(5, 6));
  EXPECT_EQ(Read(after.at(1)), Values(3, 4));
}

TEST_P(ArrayWrite, GrowsInPlaceFromItsOwnEntry) {
  TensorArray array = {Pair(1)};
  EXPECT_EQ(&api::array_write_(context(), array, array[0], 100), &array);
  EXPECT_EQ(Read(array.at(100)), Values(1, 2));
  EXPECT_FALSE(array[99].initialized());
}

TEST_P(ArrayWrite, ItsGradientPassesThroughASlice) {
  const TensorArray x = {Pair(1), Pair(3)};
  const auto [array_grad, x_grad] = api::array_write_grad(context(), x[0], x, 0);
  const TensorArray grads = api::slice_array_grad(context(), x, array_grad, {0}, {2});
  EXPECT_EQ(Read(grads.at(0)), Values(0, 0));
  EXPECT_EQ(Read(grads.at(1)), Values(3, 4));
}

TEST_P(ArrayWrite, RefusesWithoutChangingTheArray) {
  TensorArray array = {Pair(1)};
  EXPECT_REFUSED(api::array_write_(context(), array, Tensor<int32_t>({1}, {1}), 3), INVALID_TYPE,
                 "array_write: x must be float32, got int32");
  for (const int64_t i : {int64_t{-1}, int64_t{1} << 40})
    EXPECT_REFUSED(api::array_write_(context(), array, Pair(1), i), OUT_OF_RANGE, "i must lie in");
  EXPECT_EQ(array.size(), 1U);
}

TEST_P(ArrayLength, CountsUnwrittenEntriesToo) {
  EXPECT_EQ(Read(api::array_length(context(), {})), Array::Of<int64_t>({1}, {0}));
  EXPECT_EQ(Read(api::array_length(context(), {Pair(1), DenseTensor()})),
            Array::Of<int64_t>({1}, {2}));
}

}  // namespace
}  // namespace phi::test
