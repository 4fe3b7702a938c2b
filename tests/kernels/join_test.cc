#include <numeric>

#include "phi/kernels/concat_grad_kernel.h"
#include "tests/harness/move_test.h"

namespace phi::test {
namespace {

class JoinTest : public MoveTest {
 protected:
  struct Cut {
    // Its length along the axis does not count.
    DDim whole;
    int axis;
    std::vector<int64_t> lengths;
  };

  static std::vector<Cut> Cuts(bool are_steps) {
    const auto ones = [](size_t count) { return std::vector<int64_t>(count, 1); };
    std::vector<Cut> cuts = {
        {{1100, 0}, 1, ones(2)},   {{1100, 0}, 1, ones(3)},    {{2, 333, 0}, 2, ones(4)},
        {{150, 0}, 1, ones(21)},   {{40, 0}, 1, ones(131)},    {{0, 37}, 0, ones(520)},
        {{3, 0, 2}, 1, ones(520)}, {{5, 0, 1031}, 1, ones(3)}, {{0}, 0, ones(5)},
        {{0, 0}, 1, ones(2)},      {{2, 0, 3, 4}, 1, ones(1)}, {DDim::Filled(12, 2), 7, ones(3)}};
    if (are_steps) return cuts;
    cuts.insert(cuts.end(), {{{700, 0}, 1, {3, 1}},
                             {{130, 0}, 1, {16, 0, 32, 48}},
                             {{9, 0}, 1, {1024, 1, 7}},
                             {{0, 3}, 0, {2900, 5, 0, 1}},
                             {{2, 0, 5, 7}, 1, {3, 1, 8}},
                             {{4, 0}, 1, {0, 0}}});
    return cuts;
  }

  Cut DrawCut(bool are_steps) {
    Cut cut = {DrawShape(static_cast<int>(Draw(1, 4)), 7), 0, std::vector<int64_t>(Draw(1, 5))};
    cut.axis = static_cast<int>(Draw(0, cut.whole.size() - 1));
    for (int64_t& length : cut.lengths) length = are_steps ? 1 : Draw(0, 9);
    return cut;
  }

  // Calls check(cut, whole, parts, the whole's layout, the parts') with values that belong
  // together.
  template <typename Check>
  void ForEachCut(bool are_steps, const Check& check) {
    std::vector<Cut> cuts = Cuts(are_steps);
    const size_t listed = cuts.size();
    while (cuts.size() < listed + 20) cuts.push_back(DrawCut(are_steps));
    for (size_t number = 0; number < cuts.size(); ++number) {
      Cut& cut = cuts[number];
      cut.whole[cut.axis] = std::reduce(cut.lengths.begin(), cut.lengths.end());
      const bool is_long = cut.lengths.size() > 100;
      for (int turn = 0; turn < (number < listed && !is_long ? 5 : 1); ++turn) {
        const Array whole =
            Make(number < listed && !is_long ? kOneOfEachWidth[turn] : NextDtype(), cut.whole)
                .values();
        std::vector<Array> parts;
        int64_t start = 0;
        for (const int64_t length : cut.lengths) {
          DDim dims = cut.whole;
          dims[cut.axis] = length;
          parts.push_back(Selection(cut.whole, dims, [&](DDim index) {
                            index[cut.axis] += start;
                            return index;
                          }).Of(whole));
          if (are_steps) parts.back().dims = dims.Without(cut.axis);
          start += length;
        }
        std::vector layouts = {number < listed ? kOutputLayouts[Draw(0, 1)] : DrawLayout(true),
                               DrawLayout(true)};
        layouts.push_back(number < listed ? kOutputLayouts[Draw(0, 1)] : layouts[0]);
        if (number < listed) layouts[1] = kOutputLayouts[Draw(0, 1) * Draw(0, 2)];
        if (!are_steps && cut.whole.size() == 4 && Draw(0, 1) == 0)
          layouts.assign(2, Layout::kChannelsLast);
        SCOPED_TRACE(Format("%s of shape %s along %d in %d parts", whole.dtype, cut.whole, cut.axis,
                            parts.size()));
        check(cut, whole, parts, layouts[0], std::span(layouts).subspan(1));
        if (HasFailure()) return;
      }
    }
  }

  std::vector<DenseTensor> MakeAll(const std::vector<Array>& parts,
                                   std::span<const Layout> layouts) {
    std::vector<DenseTensor> tensors;
    tensors.reserve(parts.size());
    for (size_t i = 0; i < parts.size(); ++i)
      tensors.push_back(Make(parts[i], layouts[i % layouts.size()]).tensor());
    return tensors;
  }

  static Attribute Axis(bool is_int, int axis) {
    return is_int ? Attribute(axis) : Attribute(Scalar(axis));
  }

  void ExpectJoins(std::string_view op, bool are_steps) {
    ForEachCut(are_steps, [&](const Cut& cut, const Array& whole, const auto& parts, Layout layout,
                              auto layouts) {
      const std::vector<DenseTensor> x = MakeAll(parts, layouts);
      const Attribute axis =
          Axis(are_steps, cut.axis - static_cast<int>(Draw(0, 1)) * whole.dims.size());
      ExpectOutput(whole, layout, [&](DenseTensor* out) {
        Call(op, whole.dtype, {PointersTo(x)}, {axis}, {out});
      });
    });
  }

  std::vector<Array> ReadAll(const std::vector<DenseTensor>& tensors) const {
    std::vector<Array> values;
    values.reserve(tensors.size());
    for (const DenseTensor& tensor : tensors) values.push_back(Read(tensor));
    return values;
  }

  DenseTensor Ramp(const DDim& dims) { return Make(Array::Iota(DataType::FLOAT32, dims)).tensor(); }
};

PHI_KERNEL_SUITE(Concat, JoinTest);
PHI_KERNEL_SUITE(Stack, JoinTest);
PHI_KERNEL_SUITE(Split, JoinTest);
PHI_KERNEL_SUITE(Unstack, JoinTest);
PHI_KERNEL_SUITE(ArrayToTensor, JoinTest);

TEST_P(Concat, MatchesReference) { ExpectJoins("concat", false); }
TEST_P(Stack, MatchesReference) { ExpectJoins("stack", true); }

TEST_P(Split, MatchesReference) {
  ForEachCut(false, [&](const Cut& cut, const Array& whole, const auto& parts, Layout layout,
                        auto layouts) {
    const TestTensor x = Make(whole, layout);
    std::vector<int64_t> sections = cut.lengths;
    if (Draw(0, 1) == 0) sections[Draw(0, std::ssize(sections) - 1)] = -1;
    ExpectOutputs(parts, layouts, [&](const auto& out) {
      Call("split", whole.dtype, {&x.tensor()}, {IntArray(sections), Scalar(cut.axis)}, {out});
    });
  });
}

TEST_P(Unstack, MatchesReference) {
  ForEachCut(true, [&](const Cut& cut, const Array& whole, const auto& parts, Layout layout,
                       auto layouts) {
    const TestTensor x = Make(whole, layout);
    ExpectOutputs(parts, layouts, [&](const auto& out) {
      Call("unstack", whole.dtype, {&x.tensor()}, {cut.axis, 0}, {out});
    });
  });
}

TEST_P(Concat, GradientGivesEachInputItsPart) {
  const std::vector x = {Ramp({2, 1}), Ramp({2, 0}), Ramp({2, 2})};
  const DenseTensor out_grad = Ramp({2, 3});
  const std::vector expected = {Array::Of<float>({2, 1}, {0, 3}), Array(DataType::FLOAT32, {2, 0}),
                                Array::Of<float>({2, 2}, {1, 2, 4, 5})};
  EXPECT_EQ(ReadAll(api::concat_grad(context(), PointersTo(x), out_grad, -1)), expected);
  DenseTensor last;
  WithContext([&](const auto& dev_ctx) {
    ConcatGradKernel<float>(dev_ctx, PointersTo(x), out_grad, 1, {nullptr, nullptr, &last});
  });
  EXPECT_EQ(Read(last), expected[2]);
}

TEST_P(Stack, GradientGivesEachInputItsStep) {
  const DenseTensor x = Ramp({2});
  EXPECT_EQ(ReadAll(api::stack_grad(context(), {&x, &x}, Ramp({2, 2}), 1)),
            (std::vector{Array::Of<float>({2}, {0, 2}), Array::Of<float>({2}, {1, 3})}));
}

TEST_P(Split, EqualPartsAndGradientsUndoEachOther) {
  const DenseTensor x = Ramp({2, 6});
  const std::vector<DenseTensor> parts = api::split_with_num(context(), x, 3, 1);
  EXPECT_EQ(Read(parts.at(1)), Array::Of<float>({2, 2}, {2, 3, 8, 9}));
  EXPECT_EQ(Read(api::split_with_num_grad(context(), PointersTo(parts), 1)), Read(x));
  EXPECT_EQ(Read(api::split_grad(context(), PointersTo(parts), 1)), Read(x));
}

TEST_P(Unstack, FindsItsOwnCountAndUndoesItsGradient) {
  const DenseTensor x = Ramp({2, 3});
  const std::vector<DenseTensor> columns = api::unstack(context(), x, -1);
  EXPECT_EQ(Read(columns.at(2)), Array::Of<float>({2}, {2, 5}));
  EXPECT_EQ(Read(api::unstack_grad(context(), PointersTo(columns), -1)), Read(x));
  EXPECT_TRUE(api::unstack(context(), Ramp({0, 3})).empty());
}

TEST_P(Concat, KeepsChannelsLast) {
  const std::vector x = {Make(DataType::FLOAT32, {2, 3, 4, 5}, Layout::kChannelsLast).tensor(),
                         Ramp({2, 1, 4, 5})};
  const DenseTensor out = api::concat(context(), PointersTo(x), 1);
  EXPECT_EQ(out.strides(), DDim({80, 1, 20, 4}));
  EXPECT_EQ(api::split(context(), out, {3, 1}, 1)[0].strides(), x[0].strides());
}

TEST_P(Concat, TakesManyInputsInOnePass) {
  const std::vector x(500, Ramp({4, 8}));
  for (const int axis : {0, 1}) {
    probe().taken.clear();
    api::concat(context(), PointersTo(x), axis);
    EXPECT_EQ(probe().taken.size(), 1U);
    EXPECT_EQ(CountRoute("runs") + CountRoute("interleave"), 1);
  }
}

TEST_P(Concat, RefusesTensorsThatDoNotFit) {
  const DenseTensor x = Ramp({2, 3});
  const DenseTensor longer = Ramp({3, 3});
  const DenseTensor flat = Ramp({6});
  const DenseTensor bytes = Make(DataType::UINT8, {2, 3}).tensor();
  EXPECT_REFUSED(api::concat(context(), {}), INVALID_ARGUMENT,
                 "concat: x must have a tensor, got none");
  EXPECT_REFUSED(api::concat(context(), {&x, &longer}, 1), INVALID_ARGUMENT,
                 "x[1] must have the shape [2, 3] of x[0], but for axis 1, got [3, 3]");
  EXPECT_REFUSED(api::concat(context(), {&x, &flat}, 1), INVALID_ARGUMENT,
                 "x[1] must have the shape");
  EXPECT_REFUSED(api::concat(context(), {&x, &bytes}), INVALID_TYPE,
                 "x[1] must be float32 like x[0], got uint8");
  EXPECT_REFUSED(api::concat(context(), {&x}, 2), INVALID_ARGUMENT, "axis must lie in [-2, 2)");
  EXPECT_REFUSED(api::concat(context(), {&x}, 0.5), INVALID_ARGUMENT,
                 "axis must be a whole number, got 0.5");
  EXPECT_REFUSED(api::concat_grad(context(), {&x, &x}, x), INVALID_ARGUMENT,
                 "out_grad must have the shape [4, 3]");
  const DenseTensor huge = bytes.View({int64_t{1} << 58}, {0});
  EXPECT_REFUSED(api::concat(context(), std::vector(64, &huge)), INVALID_ARGUMENT,
                 "needs more than 2^58 bytes");
}

TEST_P(Stack, RefusesTensorsThatDoNotFit) {
  const DenseTensor x = Ramp({2, 3});
  const DenseTensor longer = Ramp({3, 3});
  const DenseTensor deep = Ramp(DDim::Filled(12, 1));
  EXPECT_REFUSED(api::stack(context(), {&x, &longer}), INVALID_ARGUMENT,
                 "stack: x[1] must have the shape [2, 3] of x[0], got");
  EXPECT_REFUSED(api::stack(context(), {&x}, -4), INVALID_ARGUMENT, "axis must lie in [-3, 3)");
  EXPECT_REFUSED(api::stack(context(), {&deep}), INVALID_ARGUMENT, "the rank must be at most 12");
}

TEST_P(Split, RefusesSectionsThatDoNotFit) {
  const DenseTensor x = Ramp({6});
  for (const IntArray& sections :
       {IntArray{}, IntArray{2, 3}, IntArray{7, -1}, IntArray{INT64_MAX, INT64_MAX, 8}})
    EXPECT_REFUSED(api::split(context(), x, sections), INVALID_ARGUMENT,
                   "split: sections must add up to the length 6");
  for (const IntArray& sections : {IntArray{-1, -1}, IntArray{8, -2}})
    EXPECT_REFUSED(api::split(context(), x, sections), INVALID_ARGUMENT, "with at most one -1");
  for (const int num : {0, 4})
    EXPECT_REFUSED(api::split_with_num(context(), x, num), INVALID_ARGUMENT,
                   "num must divide the length 6");
}

TEST_P(Unstack, RefusesACountThatCannotBe) {
  const DenseTensor x = Ramp({6});
  EXPECT_REFUSED(api::unstack(context(), x, 0, 5), INVALID_ARGUMENT,
                 "unstack: num must be 0, or the length 6");
  EXPECT_REFUSED(api::unstack(context(), x, 1), INVALID_ARGUMENT, "unstack: axis must lie in");
  EXPECT_REFUSED(api::unstack(context(), x.View({1 << 30}, {0})), INVALID_ARGUMENT,
                 "unstack: the length of axis must be 0 to 1048576");
}

TEST_P(ArrayToTensor, ConcatenatesOrStacksAndItsGradientUndoesIt) {
  for (const bool use_stack : {false, true}) {
    ForEachCut(use_stack, [&](const Cut& cut, const Array& whole, const auto& parts,
                              Layout /*layout*/, auto layouts) {
      const TensorArray x(MakeAll(parts, layouts));
      const auto [out, out_index] = api::array_to_tensor(context(), x, cut.axis, use_stack);
      EXPECT_EQ(Read(out), whole);
      EXPECT_EQ(Read(out_index), Array::Generate(DataType::INT32, {std::ssize(x)}, [&](int64_t i) {
                  return cut.axis < x[i].dims().size() ? x[i].dims()[cut.axis] : 1;
                }));
      EXPECT_EQ(ReadAll(api::tensor_to_array(context(), x, out, cut.axis, use_stack)), parts);
    });
  }
}

TEST_P(ArrayToTensor, RefusesAnArrayWithGaps) {
  EXPECT_REFUSED(api::array_to_tensor(context(), {}), INVALID_ARGUMENT,
                 "x must have a tensor, got none");
  EXPECT_REFUSED(api::array_to_tensor(context(), {Ramp({2}), DenseTensor()}), PRECONDITION_NOT_MET,
                 "array_to_tensor: x[1] is needed, but was never written");
}

}  // namespace
}  // namespace phi::test
