#include "tests/harness/slice_test.h"

namespace phi::test {

void SliceTest::ForEachSample(const std::function<void(SliceSample)>& check) {
  std::vector<SliceSample> samples;
  samples.reserve(kAllDataTypes.size());
  for (const DataType dtype : kAllDataTypes) {
    samples.push_back(
        {{{5, 9}, {{0, 1, 4}, {1, 1, 8, 2}}}, dtype, Layout::kContiguous, Layout::kContiguous});
  }
  for (const SliceCase& kind : SliceKinds()) {
    for (const DataType dtype : kOneOfEachWidth) {
      const auto dense = [&] { return Draw(0, 2) == 0 ? Layout::kUnaligned : Layout::kContiguous; };
      samples.push_back({kind, dtype, dense(), dense()});
    }
  }
  // Transpositions, on both sides of a tile's edge.
  for (const DataType dtype : kOneOfEachWidth) {
    samples.push_back({{{131, 3, 66}, {{0, 1, -1}, {1, 1, 3}, {2, 1, kEnd}}},
                       dtype,
                       Layout::kTransposed,
                       Layout::kContiguous});
    samples.push_back({{{64, 130}, {{0, -1, kBeforeStart, -1}, {1, 1, -1}}},
                       dtype,
                       Layout::kTransposed,
                       Layout::kPadded});
  }
  for (const Layout input : kInputLayouts) {
    for (const Layout output : kOutputLayouts) {
      for (int i = 0; i < 3; ++i)
        samples.push_back({RandomSlice(random()), kOneOfEachWidth[Draw(0, 4)], input, output});
    }
  }
  for (const SliceSample& sample : samples) {
    SCOPED_TRACE(Format("%s, %s", sample.slice, sample.dtype));
    check(sample);
    if (HasFailure()) return;
  }
}

void SliceTest::CheckForward(std::string_view kernel, const Describe& describe) {
  ForEachSample([&](SliceSample sample) {
    DDim out_dims;
    const std::vector<Attribute> attributes = describe(sample.slice, &out_dims);
    const TestTensor x = Make(sample.dtype, sample.slice.dims, sample.input_layout);
    Array expected = sample.slice.Gather(x.values());
    expected.dims = out_dims;

    DenseTensor allocated;
    Call(kernel, sample.dtype, {&x.tensor()}, attributes, {&allocated});
    ASSERT_EQ(Read(allocated), expected);
    TestTensor out = Make(sample.dtype, out_dims, sample.output_layout);
    ForEachVariant(kCopyRoutes, [&] {
      out.Restore();
      Call(kernel, sample.dtype, {&x.tensor()}, attributes, {&out.tensor()});
      ASSERT_TRUE(out.Holds(expected));
    });
    ASSERT_TRUE(x.IsUnchanged());
  });
}

void SliceTest::CheckGradient(std::string_view kernel, const Describe& describe) {
  ForEachSample([&](SliceSample sample) {
    DDim out_dims;
    const std::vector<Attribute> attributes = describe(sample.slice, &out_dims);
    const DenseTensor x({sample.dtype, sample.slice.dims});
    const TestTensor out_grad = Make(sample.dtype, out_dims, sample.input_layout);
    const Array expected = sample.slice.Scatter(out_grad.values(), Array(sample.dtype, x.dims()));

    DenseTensor allocated;
    Call(kernel, sample.dtype, {&x, &out_grad.tensor()}, attributes, {&allocated});
    ASSERT_EQ(Read(allocated), expected);
    TestTensor x_grad = Make(sample.dtype, x.dims(), sample.output_layout);
    ForEachVariant(kCopyRoutes, [&] {
      x_grad.Restore();
      Call(kernel, sample.dtype, {&x, &out_grad.tensor()}, attributes, {&x_grad.tensor()});
      ASSERT_TRUE(x_grad.Holds(expected));
    });
  });
}

std::vector<int> SliceTest::DrawDecreaseAxes(const SliceCase& slice, DDim* out_dims) {
  std::vector<int> dropped;
  const DDim full = slice.out_dims();
  *out_dims = {};
  for (int axis = 0; axis < full.size(); ++axis) {
    if (full[axis] == 1 && Draw(0, 1) == 0) {
      dropped.push_back(Draw(0, 1) == 0 ? axis : axis - full.size());
    } else {
      out_dims->push_back(full[axis]);
    }
  }
  return dropped;
}

}  // namespace phi::test
