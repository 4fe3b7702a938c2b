// What the elementwise ops share: broadcasting, in-place use, refusals and summed gradients.
#include <cmath>

#include "tests/harness/kernel_test.h"
#include "tests/harness/numbers.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(Elementwise, KernelTest);

TEST_P(Elementwise, RawFormsCoverCaffe2sThreeModes) {
  const DenseTensor x = Make(Array(DataType::INT32, {2, 3, 2})).tensor();
  const auto expect = [&](const DenseTensor& y, int axis, int64_t post) {
    const Array expected =
        Array::Generate(DataType::INT32, x.dims(), [&](int64_t i) { return i / post % y.numel(); });
    EXPECT_EQ(Read(api::add_raw(context(), x, y, axis)), expected);
    EXPECT_EQ(Read(api::add_raw(context(), y, x, axis)), expected);
  };
  expect(Make(Array::Iota(DataType::INT32, {})).tensor(), -1, 1);
  expect(Make(Array::Iota(DataType::INT32, {3, 2})).tensor(), -1, 1);
  expect(Make(Array::Iota(DataType::INT32, {3})).tensor(), 1, 2);
  EXPECT_REFUSED(api::add_raw(context(), x, Tensor<int32_t>({2}, {1, 2}), 3), INVALID_ARGUMENT,
                 "add_raw: axis must be at most 2");
}

TEST_P(Elementwise, WorksInPlaceButRefusesOtherOverlap) {
  DenseTensor a = Tensor<float>({2, 2}, {1, 2, 3, 4});
  api::add_(context(), a, a);
  EXPECT_EQ(Read(a), Array::Of<float>({2, 2}, {2, 4, 6, 8}));
  EXPECT_REFUSED(api::add_(context(), a, a.View({2, 2}, {1, 2})), INVALID_ARGUMENT,
                 "add: out must not overlap y");
}

TEST_P(Elementwise, NeighbouringHalves) {
  const DenseTensor v = Make(Array::Iota(DataType::FLOAT16, {17})).tensor();
  EXPECT_EQ(Read(api::add(context(), v.Slice(1, 17), v.Slice(0, 16))),
            Array::Generate(DataType::FLOAT16, {16}, [](int64_t i) { return 2 * i + 1; }));
}

TEST_P(Elementwise, RefusesShapesAndDtypesThatDoNotFit) {
  const DenseTensor x = Make(DataType::FLOAT32, {2, 3}).tensor();
  EXPECT_REFUSED(api::add(context(), x, Make(DataType::FLOAT32, {2}).tensor()), INVALID_ARGUMENT,
                 "add: x of shape [2, 3] and y of shape [2] do not broadcast");
  const DenseTensor integer = Make(DataType::INT32, {}).tensor();
  DenseTensor out;
  EXPECT_REFUSED(Call("add", DataType::FLOAT32, {&x, &integer}, {}, {&out}), INVALID_TYPE,
                 "add: y must be float32, got int32");
  EXPECT_REFUSED(api::exp_grad(context(), x.Slice(0, 1), x), INVALID_ARGUMENT,
                 "exp_grad: out must have the shape [2, 3]");
  EXPECT_REFUSED(api::where(context(), x, x, x), INVALID_TYPE,
                 "where: condition must be bool, got float32");
  EXPECT_REFUSED(api::add_grad(context(), x, x, x.Slice(0, 1)), INVALID_ARGUMENT,
                 "add_grad: out_grad must have the shape [2, 3]");
  EXPECT_REFUSED(api::scale(context(), Tensor<int32_t>({}, {4}), 0.5), INVALID_ARGUMENT,
                 "scale: scale must fit in int32, got 0.5");
}

TEST_P(Elementwise, AnIntegerZeroDivisorIsAnErrorAndOverflowWraps) {
  const DenseTensor x = Tensor<int32_t>({2}, {7, INT32_MIN});
  EXPECT_REFUSED(Read(api::remainder(context(), x, Tensor<int32_t>({2}, {2, 0}))), INVALID_ARGUMENT,
                 "remainder: an integer was divided by zero");
  EXPECT_EQ(Read(api::divide(context(), x, Tensor<int32_t>({}, {-1}))),
            Array::Of<int32_t>({2}, {-7, INT32_MIN}));
  EXPECT_EQ(Read(api::add(context(), x, x)), Array::Of<int32_t>({2}, {14, 0}));
}

TEST_P(Elementwise, ATieSplitsTheGradient) {
  const auto [x_grad, y_grad] =
      api::maximum_grad(context(), Tensor<float>({3}, {1, 2, 3}), Tensor<float>({}, {2}),
                        Tensor<float>({3}, {4, 4, 4}));
  EXPECT_EQ(Read(x_grad), Array::Of<float>({3}, {0, 2, 4}));
  EXPECT_EQ(Read(y_grad), Array::Of<float>({}, {6}));
}

TEST_P(Elementwise, AHalfGradientIsSummedInFloatAndMayBeLeftOut) {
  const DenseTensor ones =
      Make(Array::Generate(DataType::BFLOAT16, {2, 600, 8}, [](int64_t) { return 1; })).tensor();
  const DenseTensor y = Make(DataType::BFLOAT16, {2}).tensor();
  ForEachVariant({}, [&] {
    DenseTensor y_grad;
    Call("multiply_grad", DataType::BFLOAT16, {&ones, &y, &ones}, {0},
         {static_cast<DenseTensor*>(nullptr), &y_grad});
    EXPECT_EQ(Read(y_grad), Array::Of<bfloat16>({2}, {bfloat16(4800), bfloat16(4800)}));
  });
}

TEST_P(Elementwise, AttributesReachTheFormula) {
  const DenseTensor x = Tensor<double>({2}, {-1, 2});
  EXPECT_EQ(Read(api::scale(context(), x, 3, 1, false)), Array::Of<double>({2}, {0, 9}));
  EXPECT_EQ(Read(api::pow(context(), Tensor<int64_t>({2}, {-3, 2}), 3)),
            Array::Of<int64_t>({2}, {-27, 8}));
  EXPECT_NEAR(Read(api::gelu(context(), x, true)).at(1).to<double>(),
              1 + std::tanh(std::sqrt(2 / M_PI) * (2 + 0.044715 * 8)), 1e-14);
  EXPECT_NEAR(Read(api::softplus(context(), x, 2)).at(0).to<double>(),
              std::log(1 + std::exp(-2)) / 2, 1e-14);
}

TEST_P(Elementwise, ClipKeepsNaNAndHasNoGradientAtItsBounds) {
  const DenseTensor x = Tensor<float>({5}, {-9, 1, 2, 9, NAN});
  const Array out = Read(api::clip(context(), x, 1, 3));
  EXPECT_EQ(Read(api::clip(context(), x.Slice(0, 4), 1, 3)), Array::Of<float>({4}, {1, 1, 2, 3}));
  EXPECT_TRUE(std::isnan(out.at(4).to<double>()));
  EXPECT_EQ(Read(api::clip_grad(context(), x, Tensor<float>({5}, {7, 7, 7, 7, 7}), 1, 3)),
            Array::Of<float>({5}, {0, 0, 7, 0, 0}));
  EXPECT_REFUSED(api::clip(context(), x, 3, 1), INVALID_ARGUMENT,
                 "clip: expected min <= max, got min = 3 max = 1");
}

TEST_P(Elementwise, EveryHalfValueIsWidenedAndRoundedExactly) {
  std::vector<float16> values(0x7c01);
  for (size_t i = 0; i < values.size(); ++i) values[i].bits = static_cast<uint16_t>(i);
  const TestTensor x = Make(Array::Of({std::ssize(values)}, values));
  const Array expected = Array::Generate(DataType::FLOAT16, x.tensor().dims(), [&](int64_t i) {
    return 1.5 * static_cast<double>(values[i]);
  });
  ForEachVariant({}, [&] { ASSERT_EQ(Read(api::scale(context(), x.tensor(), 1.5)), expected); });
}

TEST_P(Elementwise, ASwitchOnAnAttributeLeavesTheOtherBranchOut) {
  const DenseTensor x = Tensor<double>({2}, {-3, 1e200});
  const DenseTensor ones = Tensor<double>({2}, {1, 1});
  EXPECT_EQ(Read(api::pow_grad(context(), x, ones, 2)), Array::Of<double>({2}, {-6, 2e200}));
  EXPECT_EQ(Read(api::pow_grad(context(), x, ones, 1)), Array::Of<double>({2}, {1, 1}));
  const auto at = [&](double v) {
    return Read(api::gelu(context(), Tensor<double>({}, {v}), true)).at(0).to<double>();
  };
  EXPECT_NEAR(Read(api::gelu_grad(context(), x, ones, true)).at(0).to<double>(),
              (at(-3 + 1e-6) - at(-3 - 1e-6)) / 2e-6, 1e-9);
}

// Each way of reading a pack: short, unaligned, repeated and transposed lines, at each width.
TEST_P(Elementwise, EveryPairOfLayoutsGivesTheSameSums) {
  const std::vector<std::array<DDim, 2>> shapes = {
      {{{37, 301}, {37, 301}}},  {{{3, 40, 72}, {3, 40, 72}}},   {{{5, 9, 49}, {9, 1}}},
      {{{4, 99, 3}, {4, 1, 3}}}, {{{6, 5, 2, 3}, {6, 1, 2, 1}}}, {{{11, 1}, {1, 1300}}}};
  for (const DataType dtype :
       {DataType::INT8, DataType::FLOAT16, DataType::FLOAT32, DataType::INT64}) {
    for (const auto& [x_dims, y_dims] : shapes) {
      for (const Layout layout : kInputLayouts) {
        SCOPED_TRACE(
            Format("%s, %s and %s, layout %d", dtype, x_dims, y_dims, static_cast<int>(layout)));
        const auto draw = [&](int64_t) { return Draw(-60, 60); };
        const TestTensor x =
            Make(Array::Generate(dtype, x_dims, draw), kInputLayouts[Draw(0, 1) * Draw(0, 6)]);
        const TestTensor y = Make(Array::Generate(dtype, y_dims, draw), layout);
        const DDim dims = api::add(context(), x.tensor(), y.tensor()).dims();
        const Numbers left = Picked(NumbersOf(x.values()), BroadcastIndices(x_dims, dims));
        const Numbers right = Picked(NumbersOf(y.values()), BroadcastIndices(y_dims, dims));
        const Array expected = Array::Generate(
            dtype, dims, [&](int64_t i) { return static_cast<double>(left[i] + right[i]); });
        TestTensor out = Make(dtype, dims, kOutputLayouts[Draw(0, 1) * Draw(0, 5)]);
        ForEachVariant({}, [&] {
          out.Restore();
          Call("add", dtype, {&x.tensor(), &y.tensor()}, {}, {&out.tensor()});
          ASSERT_TRUE(out.Holds(expected));
        });
        if (HasFailure()) return;
      }
    }
  }
}

}  // namespace
}  // namespace phi::test
