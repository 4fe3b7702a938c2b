#include <algorithm>
#include <numeric>

#include "tests/harness/move_test.h"

namespace phi::test {
namespace {

class RearrangeTest : public MoveTest {
 protected:
  // Calls check(dims) on every rank.
  template <typename Check>
  void ForEachShape(const Check& check) {
    for (int turn = 0; turn < 39; ++turn)
      check(DrawShape(turn < 13 ? turn : turn % 5, turn < 13 ? 2 : 6));
  }

  static Selection Transposed(const DDim& dims, const std::vector<int>& perm) {
    DDim out = dims;
    for (int axis = 0; axis < dims.size(); ++axis) out[axis] = dims[perm[axis]];
    return {dims, out, [&](const DDim& index) {
              DDim from = index;
              for (int axis = 0; axis < dims.size(); ++axis) from[perm[axis]] = index[axis];
              return from;
            }};
  }

  // Each index of `out` wraps round the last axes of `dims`.
  static Selection Repeated(const DDim& dims, const DDim& out) {
    return {dims, out, [&](const DDim& index) {
              DDim from = dims;
              for (int axis = 0; axis < dims.size(); ++axis)
                from[axis] = index[axis + out.size() - dims.size()] % dims[axis];
              return from;
            }};
  }

  DenseTensor Ramp() { return Make(Array::Iota(DataType::UINT8, {2, 3})).tensor(); }
};

PHI_KERNEL_SUITE(Transpose, RearrangeTest);
PHI_KERNEL_SUITE(Flip, RearrangeTest);
PHI_KERNEL_SUITE(Expand, RearrangeTest);
PHI_KERNEL_SUITE(Tile, RearrangeTest);
PHI_KERNEL_SUITE(Pad, RearrangeTest);

TEST_P(Transpose, MatchesReferenceWithItsGradient) {
  ForEachShape([&](const DDim& dims) {
    std::vector<int> perm(dims.size());
    std::iota(perm.begin(), perm.end(), 0);
    std::shuffle(perm.begin(), perm.end(), random());
    const Selection selection = Transposed(dims, perm);
    for (int& axis : perm) axis -= static_cast<int>(Draw(0, 1)) * dims.size();
    ExpectSelects("transpose", selection, {perm}, false);
  });
}

TEST_P(Transpose, MovesChannelsBothWays) {
  const std::vector perm = {0, 2, 1};
  for (const auto [channels, cells] : std::vector<std::array<int64_t, 2>>{
           {2, 515}, {3, 1201}, {4, 96}, {7, 70}, {49, 67}, {132, 136}, {68, 1036}, {65, 301}}) {
    for (const DDim& dims : {DDim({2, channels, cells}), DDim({2, cells, channels})}) {
      const Selection selection = Transposed(dims, perm);
      for (const DataType dtype : kOneOfEachWidth) {
        SCOPED_TRACE(Format("%s of shape %s", dtype, dims));
        const Layout layout =
            channels % 4 == 0 && channels > 64 ? Layout::kContiguous : kOutputLayouts[Draw(0, 1)];
        const TestTensor x = Make(dtype, dims, layout);
        ExpectOutput(selection.Of(x.values()), layout, [&](DenseTensor* out) {
          Call("transpose", dtype, {&x.tensor()}, {perm}, {out});
        });
      }
    }
  }
}

TEST_P(Transpose, RefusesWhatIsNoPermutation) {
  EXPECT_REFUSED(api::transpose(context(), Ramp(), {0}), INVALID_ARGUMENT,
                 "transpose: perm must name each of the 2 axes, got [0]");
  EXPECT_REFUSED(api::transpose(context(), Ramp(), {1, -1}), INVALID_ARGUMENT,
                 "perm must not repeat an axis");
  EXPECT_REFUSED(api::transpose(context(), Ramp(), {0, 2}), INVALID_ARGUMENT,
                 "perm must lie in [-2, 2)");
}

TEST_P(Flip, MatchesReferenceWithItsGradient) {
  ForEachShape([&](const DDim& dims) {
    std::vector<int> axes;
    for (int axis = 0; axis < dims.size(); ++axis) {
      if (Draw(0, 1) == 0) axes.push_back(axis);
    }
    const Selection selection(dims, dims, [&](DDim index) {
      for (const int axis : axes) index[axis] = dims[axis] - 1 - index[axis];
      return index;
    });
    if (!axes.empty()) axes[0] -= dims.size();
    ExpectSelects("flip", selection, {axes}, false);
  });
}

TEST_P(Flip, RefusesARepeatedAxis) {
  EXPECT_REFUSED(api::flip(context(), Ramp(), {0, -2}), INVALID_ARGUMENT,
                 "flip: axis must not repeat an axis");
}

TEST_P(Expand, MatchesReferenceWithItsGradient) {
  ForEachShape([&](const DDim& out) {
    DDim dims;
    std::vector<int64_t> shape = vectorize(out);
    for (auto axis = static_cast<int>(Draw(0, 1) * Draw(0, out.size())); axis < out.size();
         ++axis) {
      const int64_t kind = Draw(0, 2);
      dims.push_back(kind == 0 ? 1 : out[axis]);
      if (kind == 1) shape[axis] = -1;
    }
    ExpectSelects("expand", Repeated(dims, out), {IntArray(shape)}, true);
  });
}

TEST_P(Expand, RefusesAShapeThatDoesNotBroadcast) {
  for (const IntArray& shape : {IntArray{3}, IntArray{4, 3}, IntArray{2, 1}})
    EXPECT_REFUSED(api::expand(context(), Ramp(), shape), INVALID_ARGUMENT,
                   "expand: shape must be one that x's [2, 3] broadcasts to");
  EXPECT_REFUSED(api::expand(context(), Ramp(), {-1, 2, 3}), INVALID_ARGUMENT,
                 "has a negative size");
  EXPECT_REFUSED(api::expand_grad(context(), Ramp(), Ramp(), {2, 2, 3}), INVALID_ARGUMENT,
                 "out_grad must have the shape [2, 2, 3]");
}

TEST_P(Tile, MatchesReferenceWithItsGradient) {
  const auto check = [&](const DDim& dims, const DDim& repeats) {
    DDim out = DDim::Filled(std::max(dims.size(), repeats.size()), 1);
    for (const DDim& factors : {dims, repeats}) {
      for (int axis = 0; axis < factors.size(); ++axis)
        out[axis + out.size() - factors.size()] *= factors[axis];
    }
    ExpectSelects("tile", Repeated(dims, out), {IntArray(repeats)}, true);
  };
  ForEachShape([&](const DDim& dims) {
    check(dims, DrawShape(static_cast<int>(Draw(0, 4)), dims.size() > 3 ? 2 : 3));
  });
  for (const int64_t width : {32, 67, 136}) {
    check({3, width}, {2, 3});
    check({width}, {5});
  }
  // Cut in two, these axes are more than a tensor may have.
  check(DDim::Filled(7, 2), DDim::Filled(7, 2));
  check(DDim::Filled(12, 2), {3});
}

TEST_P(Tile, RepeatsALargeSource) {
  const DenseTensor x =
      api::arange(context(), 0, 4200 * 512, 1, DataType::INT32).View({4200, 512}, {512, 1});
  const DenseTensor tiles =
      api::tile(context(), x, {2, 2}).View({2, 2, 4200, 512}, {int64_t{4200} * 1024, 512, 1024, 1});
  EXPECT_TRUE(Read(api::all(context(), api::equal(context(), tiles, x))).at(0).to<bool>());
}

TEST_P(Tile, RefusesCountsThatCannotBe) {
  EXPECT_REFUSED(api::tile(context(), Ramp(), {-1}), INVALID_ARGUMENT,
                 "tile: repeat_times must not be negative");
  EXPECT_REFUSED(api::tile(context(), Ramp(), {INT64_MAX}), INVALID_ARGUMENT,
                 "needs more than 2^58 bytes");
}

TEST_P(Pad, MatchesReferenceWithItsGradient) {
  ForEachShape([&](const DDim& dims) {
    std::vector<int> paddings;
    DDim out = dims;
    for (int side = 0; side < 2 * dims.size(); ++side) {
      paddings.push_back(side < 8 ? static_cast<int>(Draw(0, 1) * Draw(0, 3)) : 0);
      out[side / 2] += paddings.back();
    }
    const Selection selection(dims, out, [&](DDim index) {
      for (int axis = 0; axis < dims.size(); ++axis) index[axis] -= paddings[size_t{2} * axis];
      return index;
    });
    const Scalar value = Draw(0, 1) * 7;
    ExpectSelects("pad", selection, {paddings, value}, false, {}, value);
  });
}

TEST_P(Pad, FillsTheBordersOfLongRows) {
  const DDim dims = {3, 9, 257};
  const Selection selection(dims, {3, 31, 260},
                            [](const DDim& at) { return DDim({at[0], at[1] - 20, at[2] - 1}); });
  for (size_t turn = 0; turn < kAllDataTypes.size(); ++turn)
    ExpectSelects("pad", selection, {std::vector{0, 0, 20, 2, 1, 2}, Scalar(7)}, false, {}, 7);
}

TEST_P(Pad, KeepsTheSignOfZero) {
  EXPECT_EQ(Read(api::pad(context(), Tensor<float>({1}, {1}), {1, 0}, -0.0)),
            Array::Of<float>({2}, {-0.0, 1}));
}

TEST_P(Pad, RefusesBordersThatCannotBe) {
  for (const std::vector<int>& paddings : {std::vector{1, 1}, std::vector{0, 0, -1, 0}})
    EXPECT_REFUSED(api::pad(context(), Ramp(), paddings), INVALID_ARGUMENT,
                   "pad: paddings must be 4 lengths");
  EXPECT_REFUSED(api::pad(context(), Ramp(), {0, 0, 0, 0}, 256), INVALID_ARGUMENT,
                 "pad_value must fit in uint8, got 256");
  EXPECT_REFUSED(api::pad_grad(context(), Ramp(), {2, 1, 0, 0}), INVALID_ARGUMENT,
                 "out_grad must be at least as long as the paddings");
}

}  // namespace
}  // namespace phi::test
