#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ops.h"

namespace tiny {

// A tensor, and its number on a tape if a gradient flows to it.
struct Value {
  static constexpr int kConstant = -1;

  Tensor tensor;
  int id = kConstant;
};

// Reverse-mode differentiation. It has no rule for any op: the schemas say everything.
class Tape {
 public:
  explicit Tape(const phi::DeviceContext& context) : context_(context) {}

  Value Watch(Tensor tensor) { return {std::move(tensor), next_id_++}; }

  // Runs an op and returns its first output. An op with no gradient takes only constants.
  Value operator()(std::string_view name, const std::vector<Value>& inputs,
                   Attributes attributes = {});

  // The gradients of `loss` for the watched values that it depends on, by id. Empties the tape.
  std::map<int, Tensor> Backward(const Value& loss);

 private:
  // A call of a gradient op that lacks only the gradient of the result.
  struct Step {
    const phi::OpSchema* op;
    Arguments arguments;
    int result;
    std::string result_grad;            // The input that is missing.
    std::map<std::string, int> wanted;  // The outputs to ask for, and whose gradients they are.
  };

  const phi::DeviceContext& context_;
  std::vector<Step> steps_;
  int next_id_ = 0;
};

}  // namespace tiny
