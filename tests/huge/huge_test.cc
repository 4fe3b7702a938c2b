// Every engine on more than 2^31 elements. The tensors are constant but for a mark near the end.
#include "tests/harness/kernel_test.h"

namespace phi::test {
namespace {

constexpr int64_t kColumns = 1 << 10;
constexpr int64_t kRows = (1 << 21) + 3;
constexpr int64_t kCount = kRows * kColumns;

class HugeTest : public KernelTest {
 protected:
  // Without the harness's allocator, which would write each block once more from the host.
  const DeviceContext& plain() const {
    return *DeviceContextPool::Instance().Get(context().GetPlace());
  }

  // Ones, with a 9 last.
  DenseTensor Marked(DataType dtype, const DDim& dims = {kRows, kColumns}) {
    const DenseTensor x =
        api::full(plain(), IntArray(std::vector(dims.begin(), dims.end())), 1, dtype);
    DenseTensor last = x.View({1}, {1}, x.numel() - 1);
    api::set_value_(plain(), last, {}, {}, {}, {}, {}, {}, {}, {9});
    return x;
  }

  // Of a contiguous tensor; a negative index counts from the end.
  double At(const DenseTensor& x, int64_t index) const {
    return ReadArray(plain(), x.View({1}, {1}, index < 0 ? x.numel() + index : index))
        .at(0)
        .to<double>();
  }
  double Total(const DenseTensor& x) const {
    return At(api::sum(plain(), x, {},
                       x.dtype() == DataType::UINT8 ? DataType::INT64 : DataType::FLOAT64),
              0);
  }
};

PHI_KERNEL_SUITE(Huge, HugeTest);

TEST_P(Huge, Copies) {
  const DenseTensor x = Marked(DataType::UINT8);
  const auto expect = [&](const DenseTensor& out, int64_t mark, int64_t ones) {
    EXPECT_EQ(At(out, mark), 9);
    EXPECT_EQ(Total(out), ones + 9);
  };
  expect(api::slice(plain(), x, {0}, {1}, {kRows}), -1, kCount - kColumns - 1);
  expect(api::flip(plain(), x, {1}), -kColumns, kCount - 1);
  expect(api::transpose(plain(), x, {1, 0}), -1, kCount - 1);
  expect(api::pad(plain(), x, {0, 0, 1, 2}), -3, kCount - 1);
  const auto parts = api::split(plain(), x, {7, kColumns - 7}, 1);
  expect(api::concat(plain(), {&parts[0], &parts[1]}, 1), -1, kCount - 1);
}

TEST_P(Huge, Elementwise) {
  const DenseTensor x = Marked(DataType::UINT8);
  const DenseTensor out = api::add(plain(), x, Marked(DataType::UINT8, {kRows, 1}));
  EXPECT_EQ(At(out, -1), 18);
  EXPECT_EQ(Total(out), 2 * kCount + 8 * kColumns + 8);
}

TEST_P(Huge, Reductions) {
  const DenseTensor x = Marked(DataType::UINT8);
  EXPECT_EQ(Total(x), kCount + 8);
  EXPECT_EQ(At(api::sum(plain(), x, {0}), -1), kRows + 8);
  EXPECT_EQ(At(api::sum(plain(), x, {1}), -1), kColumns + 8);
  EXPECT_EQ(At(api::sum(plain(), x.View({kRows, kColumns / 2, 2}, {kColumns, 2, 1}), {0, 2}), -1),
            2 * kRows + 8);
  EXPECT_EQ(At(api::argmax(plain(), x, 0, false, true), 0), kCount - 1);
}

TEST_P(Huge, Softmax) {
  const DenseTensor out = api::softmax(plain(), Marked(DataType::BFLOAT16));
  EXPECT_EQ(At(out, -kColumns - 1), 1.0 / kColumns);
  EXPECT_NEAR(At(out, -1), 1 / (1 + (kColumns - 1) * std::exp(-8)), 0.01);
}

TEST_P(Huge, Segments) {
  const DenseTensor boundaries = Tensor<int64_t>({3}, {0, kRows - 2, kRows});
  const DenseTensor maxima = api::reduce_slice_max(plain(), Marked(DataType::UINT8), boundaries);
  EXPECT_EQ(At(maxima, -1), 9);
  EXPECT_EQ(Total(maxima), 2 * kColumns + 8);
  EXPECT_EQ(Total(api::segment_broadcast(plain(), maxima, boundaries, kRows)), kCount + 16);
}

TEST_P(Huge, Gathers) {
  const DenseTensor x = Marked(DataType::UINT8);
  const DenseTensor backwards = api::arange(plain(), kRows - 1, -1, -1);
  const DenseTensor out = api::gather(plain(), x, backwards);
  EXPECT_EQ(At(out, kColumns - 1), 9);
  const DenseTensor x_grad = api::gather_grad(plain(), x, backwards, out);
  EXPECT_EQ(At(x_grad, -1), 9);
  EXPECT_EQ(Total(x_grad), kCount + 8);
}

TEST_P(Huge, Regions) {
  const DenseTensor x = Marked(DataType::BFLOAT16, {9, 256, 1024, 1024});
  const DenseTensor box = Tensor<float>({1, 5}, {8, 1022, 1022, 1023, 1023});
  const auto [out, arg_max] = api::roi_pool(plain(), x, box, {});
  EXPECT_EQ(At(out, -1), 9);
  EXPECT_EQ(At(std::get<0>(api::roi_pool_grad(plain(), x, box, {}, arg_max, out)), -1), 9);
  EXPECT_EQ(At(api::roi_align(plain(), x, box, {}), -1), 3);
  EXPECT_EQ(At(std::get<0>(api::roi_align_grad(plain(), x, box, {}, out)), -1), 2.25);
}

}  // namespace
}  // namespace phi::test
