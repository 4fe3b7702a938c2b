// The job's sizes, inputs and results.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "phi/core/dense_tensor.h"

namespace lstm {

struct Sizes {
  int64_t steps = 100;
  int64_t batch = 32;
  int64_t inputs = 256;
  int64_t hidden = 256;
};

// A first axis of 2 is the direction. The gates are in the order input, forget, cell, output.
struct Inputs {
  phi::DenseTensor x;              // [steps, batch, inputs]
  phi::DenseTensor mask;           // [steps, batch, 1], bool
  phi::DenseTensor input_weight;   // [2, 4 * hidden, inputs]
  phi::DenseTensor hidden_weight;  // [2, 4 * hidden, hidden]
  phi::DenseTensor bias;           // [2, 1, 4 * hidden]
  phi::DenseTensor out_grad;       // [steps, batch, 2 * hidden]
};

// The output, which is 0 where the mask is false; then the gradients of x, the weights and the
// bias.
template <typename Tensor>
using Results = std::array<Tensor, 5>;

// In float64, from the definition, with none of the library's kernels. The inputs are on the CPU.
Results<std::vector<double>> Reference(const Sizes& sizes, const Inputs& inputs);

}  // namespace lstm
