#include <Eigen/Core>

#include "examples/jobs/lstm/problem.h"

namespace lstm {
namespace {

template <typename T>
using ArrayOf = Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Array = ArrayOf<double>;

// All axes but the last become rows.
template <typename T = float>
Array Read(const phi::DenseTensor& x) {
  const int64_t columns = x.dims()[x.dims().size() - 1];
  return Eigen::Map<const ArrayOf<T>>(x.data<T>(), x.numel() / columns, columns)
      .template cast<double>();
}

Array Times(const Array& a, const Array& b) { return a.matrix() * b.matrix(); }
Array Sigmoid(const Array& x) { return 1 / (1 + (-x).exp()); }
std::vector<double> Flat(const Array& x) { return {x.data(), x.data() + x.size()}; }

struct Step {
  int64_t first_row;
  Array kept;  // The mask, as 0 and 1.
  Array h, c;  // Before the step.
  Array input, forget, cell, output, squashed;
};

}  // namespace

Results<std::vector<double>> Reference(const Sizes& sizes, const Inputs& inputs) {
  const auto [steps, batch, width, hidden] = sizes;
  const Array x = Read(inputs.x), mask = Read<bool>(inputs.mask), out_grad = Read(inputs.out_grad);
  Array out(steps * batch, 2 * hidden);
  Array x_grad = Array::Zero(steps * batch, width);
  Array input_weight_grad = Array::Zero(8 * hidden, width);
  Array hidden_weight_grad = Array::Zero(8 * hidden, hidden);
  Array bias_grad = Array::Zero(2, 4 * hidden);

  for (int64_t direction = 0; direction < 2; ++direction) {
    const auto own = Eigen::seqN(direction * 4 * hidden, 4 * hidden);
    const Array input_weight = Read(inputs.input_weight)(own, Eigen::all);
    const Array hidden_weight = Read(inputs.hidden_weight)(own, Eigen::all);
    const Array bias = Read(inputs.bias).row(direction).replicate(batch, 1);
    std::vector<Step> history;
    Array h = Array::Zero(batch, hidden), c = h;
    for (int64_t step = 0; step < steps; ++step) {
      const int64_t row = (direction == 0 ? step : steps - 1 - step) * batch;
      const Array gates = Times(x.middleRows(row, batch), input_weight.transpose()) +
                          Times(h, hidden_weight.transpose()) + bias;
      const Array input = Sigmoid(gates.leftCols(hidden));
      const Array forget = Sigmoid(gates.middleCols(hidden, hidden));
      const Array cell = gates.middleCols(2 * hidden, hidden).tanh();
      const Array output = Sigmoid(gates.rightCols(hidden));
      const Array new_c = forget * c + input * cell, squashed = new_c.tanh();
      const Array kept = mask.middleRows(row, batch).replicate(1, hidden);
      history.push_back({row, kept, h, c, input, forget, cell, output, squashed});
      h = kept * output * squashed + (1 - kept) * h;
      c = kept * new_c + (1 - kept) * c;
      out.block(row, direction * hidden, batch, hidden) = kept * h;
    }

    Array h_grad = Array::Zero(batch, hidden), c_grad = h_grad;
    for (; !history.empty(); history.pop_back()) {
      const Step& s = history.back();
      const Array new_h_grad =
          s.kept * (h_grad + out_grad.block(s.first_row, direction * hidden, batch, hidden));
      const Array new_c_grad = s.kept * c_grad + new_h_grad * s.output * (1 - s.squashed.square());
      Array gates_grad(batch, 4 * hidden);
      gates_grad << new_c_grad * s.cell * s.input * (1 - s.input),
          new_c_grad * s.c * s.forget * (1 - s.forget),
          new_c_grad * s.input * (1 - s.cell.square()),
          new_h_grad * s.squashed * s.output * (1 - s.output);
      h_grad = (1 - s.kept) * h_grad + Times(gates_grad, hidden_weight);
      c_grad = (1 - s.kept) * c_grad + new_c_grad * s.forget;
      x_grad.middleRows(s.first_row, batch) += Times(gates_grad, input_weight);
      input_weight_grad(own, Eigen::all) +=
          Times(gates_grad.transpose(), x.middleRows(s.first_row, batch));
      hidden_weight_grad(own, Eigen::all) += Times(gates_grad.transpose(), s.h);
      bias_grad.row(direction) += gates_grad.colwise().sum();
    }
  }
  return {Flat(out), Flat(x_grad), Flat(input_weight_grad), Flat(hidden_weight_grad),
          Flat(bias_grad)};
}

}  // namespace lstm
