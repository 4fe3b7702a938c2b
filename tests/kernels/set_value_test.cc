#include "tests/harness/slice_test.h"

namespace phi::test {
namespace {

class AssignmentTest : public SliceTest {
 protected:
  // A shape that broadcasts to the slice's.
  DDim DrawValueDims(const SliceCase& slice) {
    const DDim target = slice.out_dims();
    DDim dims;
    for (auto axis = static_cast<int>(Draw(0, 1) * Draw(0, target.size())); axis < target.size();
         ++axis) {
      dims.push_back(Draw(0, 2) == 0 ? 1 : target[axis]);
    }
    return dims;
  }

  static Array Assigned(const SliceCase& slice, const Array& x, const Array& values) {
    Array spread(values.dtype, slice.out_dims());
    const std::vector<int64_t> sources = BroadcastIndices(values.dims, spread.dims);
    for (int64_t i = 0; i < spread.numel(); ++i) spread.CopyElement(i, values, sources[i]);
    return slice.Scatter(spread, x);
  }

  static std::vector<Attribute> Attributes(const SliceCase& slice) {
    return {IntArray(slice.starts()), IntArray(slice.ends()), IntArray(slice.steps()),
            slice.axes<int64_t>(),    std::vector<int64_t>(), std::vector<int64_t>()};
  }

  // Into a new tensor, and in place. `target` is the first input and the first output.
  void CheckBothForms(std::string_view kernel, TestTensor& target,
                      std::vector<KernelContext::Input> more_inputs,
                      const std::vector<Attribute>& attributes, const Array& expected) {
    more_inputs.insert(more_inputs.begin(), &std::as_const(target).tensor());
    DenseTensor out;
    Call(kernel, expected.dtype, more_inputs, attributes, {&out});
    ASSERT_EQ(Read(out), expected);
    ASSERT_TRUE(target.IsUnchanged());
    ForEachVariant(kCopyRoutes, [&] {
      target.Restore();
      Call(kernel, expected.dtype, more_inputs, attributes, {&target.tensor()});
      ASSERT_TRUE(target.Holds(expected));
    });
  }
};

PHI_KERNEL_SUITE(SetValue, AssignmentTest);

TEST_P(SetValue, MatchesReference) {
  ForEachSample([&](const SliceSample& sample) {
    const DDim dims = Draw(0, 2) == 0 ? DrawValueDims(sample.slice) : DDim();
    std::vector<Scalar> numbers(product(dims));
    for (Scalar& number : numbers) number = Draw(1, 100);
    std::vector<Attribute> attributes = Attributes(sample.slice);
    attributes.insert(attributes.end(), {vectorize(dims), numbers});
    TestTensor x = Make(sample.dtype, sample.slice.dims, sample.output_layout);
    const Array values = Array::Generate(sample.dtype, dims, [&](int64_t i) { return numbers[i]; });
    CheckBothForms("set_value", x, {}, attributes, Assigned(sample.slice, x.values(), values));
  });
}

TEST_P(SetValue, RefusesBeforeWriting) {
  TestTensor x = Make(DataType::UINT8, {6});
  EXPECT_REFUSED(api::set_value_(context(), x.tensor(), {0}, {2}, {1}, {0}, {}, {}, {2}, {1, 256}),
                 INVALID_ARGUMENT, "set_value: values must fit in uint8, got 256");
  EXPECT_REFUSED(api::set_value_(context(), x.tensor(), {0}, {2}, {1}, {0}, {}, {}, {2}, {1}),
                 INVALID_ARGUMENT,
                 "values must have the 2 numbers that the shape [2] holds, got 1");
  EXPECT_REFUSED(api::set_value_(context(), x.tensor(), {0}, {2}, {0}, {0}, {}, {}, {}, {1}),
                 INVALID_ARGUMENT, "steps must not hold 0");
  EXPECT_TRUE(x.IsUnchanged());
}

PHI_KERNEL_SUITE(SetValueWithScalarGrad, AssignmentTest);

TEST_P(SetValueWithScalarGrad, MatchesReference) {
  ForEachSample([&](const SliceSample& sample) {
    TestTensor out_grad = Make(sample.dtype, sample.slice.dims, sample.output_layout);
    CheckBothForms("set_value_with_scalar_grad", out_grad, {}, Attributes(sample.slice),
                   Assigned(sample.slice, out_grad.values(), Array(sample.dtype, {})));
  });
}

PHI_KERNEL_SUITE(SetValueWithTensor, AssignmentTest);

TEST_P(SetValueWithTensor, MatchesReference) {
  ForEachSample([&](const SliceSample& sample) {
    TestTensor x = Make(sample.dtype, sample.slice.dims, sample.output_layout);
    const TestTensor values = Make(sample.dtype, DrawValueDims(sample.slice), sample.input_layout);
    CheckBothForms("set_value_with_tensor", x, {&values.tensor()}, Attributes(sample.slice),
                   Assigned(sample.slice, x.values(), values.values()));
  });
}

TEST_P(SetValueWithTensor, ValuesLineUpWithDroppedAndNewAxes) {
  const DenseTensor x = Make(Array(DataType::INT32, {2, 3})).tensor();
  // x[:, 1] = [7, 8], then x[1, :, None] = [[7], [8], [9]].
  EXPECT_EQ(Read(api::set_value_with_tensor(context(), x, Tensor<int32_t>({2}, {7, 8}), {1}, {2},
                                            {1}, {1}, {1})),
            Array::Of<int32_t>({2, 3}, {0, 7, 0, 0, 8, 0}));
  EXPECT_EQ(Read(api::set_value_with_tensor(context(), x, Tensor<int32_t>({1, 3, 1}, {7, 8, 9}),
                                            {1}, {2}, {1}, {0}, {0}, {2})),
            Array::Of<int32_t>({2, 3}, {0, 0, 0, 7, 8, 9}));
}

TEST_P(SetValueWithTensor, RefusesValuesThatDoNotFit) {
  DenseTensor x = Six();
  EXPECT_REFUSED(api::set_value_with_tensor(context(), x, Six(), {0}, {3}, {1}, {0}),
                 INVALID_ARGUMENT,
                 "set_value_with_tensor: values must broadcast to the slice's shape [3], got [6]");
  EXPECT_REFUSED(
      api::set_value_with_tensor(context(), x, Tensor<float>({}, {1}), {0}, {3}, {1}, {0}),
      INVALID_TYPE, "values must be int32, got float32");
  EXPECT_REFUSED(api::set_value_with_tensor_(context(), x, x.Slice(0, 3), {1}, {4}, {1}, {0}),
                 INVALID_ARGUMENT, "out must not overlap values");
}

PHI_KERNEL_SUITE(SetValueGrad, AssignmentTest);

TEST_P(SetValueGrad, MatchesReference) {
  ForEachSample([&](const SliceSample& sample) {
    const SliceCase& slice = sample.slice;
    // Sparse ones, so that every sum is exact in the type it is made in.
    const auto sparse = [&](int64_t) {
      return Draw(0, 99) < 30 * 200 / (200 + product(slice.dims)) + 1;
    };
    const TestTensor out_grad =
        Make(Array::Generate(sample.dtype, slice.dims, sparse), sample.output_layout);
    const DenseTensor values({sample.dtype, DrawValueDims(slice)});
    const Array part = slice.Gather(out_grad.values());
    const std::vector<int64_t> targets = BroadcastIndices(values.dims(), part.dims);
    std::vector<int64_t> sums(values.numel());
    for (int64_t i = 0; i < part.numel(); ++i) sums[targets[i]] += part.at(i).to<int64_t>();

    TestTensor values_grad = Make(sample.dtype, values.dims(), sample.output_layout);
    ForEachVariant({}, [&] {
      DenseTensor x_grad;
      values_grad.Restore();
      Call("set_value_grad", sample.dtype, {&values, &out_grad.tensor()}, Attributes(slice),
           {&x_grad, &values_grad.tensor()});
      ASSERT_EQ(Read(x_grad), Assigned(slice, out_grad.values(), Array(sample.dtype, {})));
      ASSERT_TRUE(values_grad.Holds(
          Array::Generate(sample.dtype, values.dims(), [&](int64_t i) { return sums[i]; })));
    });
  });
}

TEST_P(SetValueGrad, LongSumsKeepTheirPrecision) {
  const int64_t rows = (1 << 24) + (1 << 22);
  const DenseTensor ones = Tensor<float>({}, {1}).View({rows, 2}, {0, 0});
  const DenseTensor values({DataType::FLOAT32, {2}});
  DenseTensor values_grad;
  Call("set_value_grad", DataType::FLOAT32, {&values, &ones}, Attributes({ones.dims(), {}}),
       {static_cast<DenseTensor*>(nullptr), &values_grad});
  EXPECT_EQ(Read(values_grad), Array::Of<float>({2}, {rows, rows}));

  const DenseTensor halves = Tensor<bfloat16>({}, {bfloat16(1)}).View({600}, {0});
  const auto [x_grad, sum] =
      api::set_value_with_tensor_grad(context(), DenseTensor(), halves, {}, {}, {}, {});
  EXPECT_EQ(Read(sum), Array::Of<bfloat16>({}, {bfloat16(600)}));
}

}  // namespace
}  // namespace phi::test
