// A masked bidirectional LSTM, forward and backward.
#pragma once

#include <array>
#include <utility>

#include "examples/jobs/lstm/problem.h"
#include "examples/jobs/lstm/products.h"
#include "phi/api.h"
#include "phi/kernels/lstm_cell_grad_kernel.h"
#include "phi/kernels/where_kernel.h"

namespace lstm {

namespace api = phi::api;

// Both directions advance in each call: tensors are [2, steps, batch, n], and the second direction
// holds its steps in reverse.
template <typename Context>
class Layer {
 public:
  Layer(const Context& context, Products& products, const Sizes& sizes, const Inputs& inputs)
      : context_(context), products_(products), sizes_(sizes), inputs_(inputs) {}

  Results<DenseTensor> Step() && {
    const DenseTensor out = Forward();
    const DenseTensor gates_grad = BackwardThroughTime();
    const DenseTensor x_grads =
        Unflattened(products_.Multiply(gates_grad, inputs_.input_weight, {}));
    return {out, api::add(context_, InTimeOrder(x_grads, 0), InTimeOrder(x_grads, 1)),
            products_.Multiply(Transposed(gates_grad), Flattened(x_), {}),
            products_.Multiply(Transposed(gates_grad), Flattened(all_h_), {}),
            products_.Multiply(Transposed(ones_), gates_grad, {})};
  }

 private:
  DenseTensor Forward() {
    x_ = BothWays(inputs_.x);
    mask_ = BothWays(inputs_.mask);
    // The bias is added as a product with a column of ones.
    ones_ = api::full(context_, {2, sizes_.steps * sizes_.batch, 1}, 1);
    gates_ = Unflattened(products_.Multiply(Flattened(x_), Transposed(inputs_.input_weight),
                                            products_.Multiply(ones_, inputs_.bias, {})));
    const DenseTensor zeros = api::full(context_, {2, sizes_.batch, sizes_.hidden}, 0);
    h_ = c_ = {zeros};
    for (int64_t step = 0; step < sizes_.steps; ++step) {
      const auto [input, forget, cell, output] = SplitGates(
          products_.Multiply(h_[step], Transposed(inputs_.hidden_weight), At(gates_, step)));
      auto [h, c] = api::lstm_cell(context_, input, forget, cell, output, h_[step], c_[step],
                                   At(mask_, step));
      h_.push_back(std::move(h));
      c_.push_back(std::move(c));
    }
    all_h_ = std::get<0>(api::array_to_tensor(context_, h_, 1, true));
    const DenseTensor out = context_.Empty(all_h_.dtype(), inputs_.out_grad.dims());
    for (int direction = 0; direction < 2; ++direction)
      CopyMasked(InTimeOrder(all_h_, direction, 1), Part(out, direction));
    return out;
  }

  // Returns the gates' gradient, as [2, steps * batch, 4 * hidden].
  DenseTensor BackwardThroughTime() {
    // Each step's part is contiguous, or adding to it would take a copy first.
    const int64_t part = sizes_.batch * sizes_.hidden;
    const DenseTensor all_h_grad = context_.Empty(all_h_.dtype(), {sizes_.steps * 2 * part})
                                       .View({2, sizes_.steps, sizes_.batch, sizes_.hidden},
                                             {part, 2 * part, sizes_.hidden, 1});
    for (int direction = 0; direction < 2; ++direction)
      CopyMasked(Part(inputs_.out_grad, direction), InTimeOrder(all_h_grad, direction));
    // Entry i is the gradient of h_[i]. That of the first is unwritten.
    phi::TensorArray h_grads(1);
    for (int64_t step = 0; step < sizes_.steps; ++step) h_grads.push_back(At(all_h_grad, step));

    const DenseTensor gates_grad = context_.Empty(gates_.dtype(), gates_.dims());
    DenseTensor next_c_grad = c_[0];  // Zeros: nothing reads the last c.
    for (int64_t step = sizes_.steps - 1; step >= 0; --step) {
      const auto [input, forget, cell, output] = SplitGates(At(gates_, step));
      auto grads = SplitGates(At(gates_grad, step));
      DenseTensor h_grad;
      DenseTensor c_grad;
      phi::LstmCellGradKernel<float>(context_, input, forget, cell, output, h_[step], c_[step],
                                     At(mask_, step), h_grads.back(), next_c_grad, &grads[0],
                                     &grads[1], &grads[2], &grads[3], &h_grad, &c_grad);
      next_c_grad = std::move(c_grad);
      for (phi::TensorArray* finished : {&h_, &c_, &h_grads}) finished->pop_back();
      if (step == 0) break;
      h_grad = products_.Multiply(At(gates_grad, step), inputs_.hidden_weight, std::move(h_grad));
      api::array_read_grad_add_(context_, h_grads, h_grad, step);
    }
    gates_ = {};
    return Flattened(gates_grad);
  }

  DenseTensor BothWays(const DenseTensor& sequence) const {
    const DenseTensor reversed = Reversed(sequence);
    return api::stack(context_, {&sequence, &reversed});
  }

  void CopyMasked(const DenseTensor& from, DenseTensor to) const {
    phi::WhereKernel<float>(context_, inputs_.mask, from, zero_, &to);
  }

  // The rest are views.

  static DenseTensor Reversed(const DenseTensor& sequence) {
    const phi::DDim& strides = sequence.strides();
    return sequence.View(sequence.dims(), {-strides[0], strides[1], strides[2]},
                         (sequence.dims()[0] - 1) * strides[0]);
  }

  DenseTensor InTimeOrder(const DenseTensor& x, int direction, int64_t first_step = 0) const {
    const phi::DDim& strides = x.strides();
    const DenseTensor own =
        x.View({sizes_.steps, sizes_.batch, x.dims()[3]}, {strides[1], strides[2], 1},
               direction * strides[0] + first_step * strides[1]);
    return direction == 0 ? own : Reversed(own);
  }

  DenseTensor At(const DenseTensor& x, int64_t step) const {
    const phi::DDim& strides = x.strides();
    return x.View({2, sizes_.batch, x.dims()[3]}, {strides[0], strides[2], 1}, step * strides[1]);
  }

  // The first `steps` steps, as one matrix for each direction.
  DenseTensor Flattened(const DenseTensor& x) const {
    const int64_t width = x.dims()[3];
    return x.View({2, sizes_.steps * sizes_.batch, width}, {x.strides()[0], width, 1});
  }

  DenseTensor Unflattened(DenseTensor x) const {
    return x.Resize({2, sizes_.steps, sizes_.batch, x.dims()[2]});
  }

  // The part of the last axis that is `hidden` wide, and has this index.
  DenseTensor Part(const DenseTensor& x, int index) const {
    return x.View({x.dims()[0], x.dims()[1], sizes_.hidden}, x.strides(), index * sizes_.hidden);
  }

  std::array<DenseTensor, 4> SplitGates(const DenseTensor& gates) const {
    return {Part(gates, 0), Part(gates, 1), Part(gates, 2), Part(gates, 3)};
  }

  const Context& context_;
  Products& products_;
  const Sizes& sizes_;
  const Inputs& inputs_;
  const DenseTensor zero_ = api::full(context_, {}, 0);

  // Kept for the backward pass. The states are those before each step, and after the last.
  DenseTensor x_, mask_, ones_, gates_, all_h_;
  phi::TensorArray h_, c_;
};

}  // namespace lstm
