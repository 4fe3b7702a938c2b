#include <cmath>

#include "tests/harness/kernel_test.h"
#include "tests/harness/numbers.h"

namespace phi::test {
namespace {

using Real = long double;
// The four gates, h and c.
using Cell = std::array<Real, 6>;

std::array<Real, 2> Step(const Cell& cell, bool is_active) {
  if (!is_active) return {cell[4], cell[5]};
  const auto gate = [&](int k) { return 1 / (1 + std::exp(-cell[k])); };
  const Real next_c = gate(1) * cell[5] + gate(0) * std::tanh(cell[2]);
  return {gate(3) * std::tanh(next_c), next_c};
}

constexpr int64_t kBatch = 5;
constexpr int64_t kHidden = 37;

class LstmTest : public KernelTest {
 protected:
  DenseTensor Random(DataType dtype, int64_t parts) {
    return Make(Array::Generate(dtype, {kBatch, parts * kHidden},
                                [&](int64_t) { return static_cast<double>(Draw(-96, 96)) / 32; }))
        .tensor();
  }

  // Views of the parts that lie side by side in each row.
  static std::vector<DenseTensor> PartsOf(const DenseTensor& whole) {
    std::vector<DenseTensor> parts;
    for (int64_t first = 0; first < whole.dims()[1]; first += kHidden)
      parts.push_back(whole.View({kBatch, kHidden}, whole.strides(), first));
    return parts;
  }

  std::vector<Cell> CellsOf(const std::vector<DenseTensor>& inputs) {
    std::vector<Cell> cells(kBatch * kHidden);
    for (size_t k = 0; k < inputs.size(); ++k) {
      const Numbers values = NumbersOf(Read(inputs[k]));
      for (size_t i = 0; i < cells.size(); ++i) cells[i][k] = values[i];
    }
    return cells;
  }

  DenseTensor Mask() {
    return Make(Array::Generate(DataType::BOOL, {kBatch, 1}, [](int64_t row) { return row != 1; }))
        .tensor();
  }
  static bool IsActive(size_t element) { return element / kHidden != 1; }
};

PHI_KERNEL_SUITE(LstmCell, LstmTest);

TEST_P(LstmCell, StepsTheActiveRowsAndKeepsTheOthers) {
  for (const DataType dtype : DataTypesOf("lstm_cell")) {
    const std::vector<DenseTensor> in = PartsOf(Random(dtype, 6));
    std::array<Numbers, 2> expected;
    for (const Cell& cell : CellsOf(in)) {
      const std::array<Real, 2> next = Step(cell, IsActive(expected[0].size()));
      for (const int k : {0, 1}) expected[k].push_back(next[k]);
    }
    ForEachVariant({}, [&] {
      const auto [next_h, next_c] =
          api::lstm_cell(context(), in[0], in[1], in[2], in[3], in[4], in[5], Mask());
      EXPECT_TRUE(IsClose(Read(next_h), expected[0], 4)) << dtype;
      EXPECT_TRUE(IsClose(Read(next_c), expected[1], 4)) << dtype;
    });
  }
}

PHI_KERNEL_SUITE(LstmCellGrad, LstmTest);

TEST_P(LstmCellGrad, MatchesDifferencesInViewsOfOneBuffer) {
  constexpr Real kStep = 0x1p-20L;
  for (const DataType dtype : {DataType::FLOAT16, DataType::BFLOAT16, DataType::FLOAT32}) {
    const std::vector<DenseTensor> in = PartsOf(Random(dtype, 6));
    const std::vector<DenseTensor> given = PartsOf(Random(dtype, 2));
    const DenseTensor mask = Mask();
    std::vector<DenseTensor> found = PartsOf(Random(dtype, 6));
    Call("lstm_cell_grad", dtype,
         {&in[0], &in[1], &in[2], &in[3], &in[4], &in[5], &mask, &given[0], &given[1]}, {},
         {&found[0], &found[1], &found[2], &found[3], &found[4], &found[5]});
    const std::vector<Cell> cells = CellsOf(in);
    const std::vector<Cell> weights = CellsOf(given);
    for (size_t k = 0; k < found.size(); ++k) {
      Numbers expected;
      for (size_t i = 0; i < cells.size(); ++i) {
        const auto loss = [&](Real step) {
          Cell moved = cells[i];
          moved[k] += step;
          const std::array<Real, 2> next = Step(moved, IsActive(i));
          return next[0] * weights[i][0] + next[1] * weights[i][1];
        };
        expected.push_back((loss(kStep) - loss(-kStep)) / (2 * kStep));
      }
      EXPECT_TRUE(IsClose(Read(found[k]), expected, 20)) << dtype << ", input " << k;
    }
  }
}

}  // namespace
}  // namespace phi::test
