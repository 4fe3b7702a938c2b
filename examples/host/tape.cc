#include "tape.h"

namespace tiny {
namespace {

std::string GradName(const char* name) { return std::string(name) + "_grad"; }

// Holds on to no more memory than the gradient op will read.
Tensors SaveFor(const phi::OpSchema& backward, const Tensors& tensors) {
  Tensors saved;
  for (const phi::InputSchema& input : backward.inputs) {
    if (!tensors.contains(input.name)) continue;
    const Tensor& tensor = tensors.at(input.name);
    saved[input.name] = input.shape_only ? Tensor(tensor.meta()) : tensor;
  }
  return saved;
}

}  // namespace

Value Tape::operator()(std::string_view name, const std::vector<Value>& inputs,
                       Attributes attributes) {
  const phi::OpSchema& op = phi::FindOpSchema(name);
  std::vector<Tensor> tensors;
  tensors.reserve(inputs.size());
  for (const Value& input : inputs) tensors.push_back(input.tensor);
  Arguments arguments = Bind(op, tensors, std::move(attributes));
  Tensors outputs;
  for (const phi::OutputSchema& output : op.outputs) outputs[output.name] = {};
  Launch(context_, op, arguments, outputs);
  const char* out = op.outputs[0].name;

  std::map<std::string, int> wanted;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].id != Value::kConstant) wanted[GradName(op.inputs[i].name)] = inputs[i].id;
  }
  if (wanted.empty()) return {outputs.at(out)};

  PADDLE_ENFORCE_NE(*op.backward, '\0', phi::errors::InvalidArgument("%s has no gradient", name));
  const phi::OpSchema& backward = phi::FindOpSchema(op.backward);
  Value result = Watch(outputs.at(out));
  arguments.inputs.merge(outputs);
  arguments.inputs = SaveFor(backward, arguments.inputs);
  steps_.push_back({&backward, std::move(arguments), result.id, GradName(out), std::move(wanted)});
  return result;
}

std::map<int, Tensor> Tape::Backward(const Value& loss) {
  std::map<int, Tensor> gradients;
  gradients[loss.id] = Call(context_, "full", {},
                            {{"shape", phi::IntArray(loss.tensor.dims())},
                             {"value", phi::Scalar(1)},
                             {"dtype", loss.tensor.dtype()},
                             {"place", context_.GetPlace()}});
  for (; !steps_.empty(); steps_.pop_back()) {
    Step& step = steps_.back();
    auto incoming = gradients.extract(step.result);
    if (!incoming) continue;
    step.arguments.inputs[step.result_grad] = std::move(incoming.mapped());

    Tensors outputs;
    for (const auto& [name, id] : step.wanted) outputs[name] = {};
    Launch(context_, *step.op, step.arguments, outputs);
    for (const auto& [name, id] : step.wanted) {
      const Tensor& part = outputs.at(name);
      if (!part.initialized()) continue;  // An input such as an index has no gradient.
      Tensor& total = gradients[id];
      total = total.initialized() ? Call(context_, "add", {total, part}) : part;
    }
  }
  return gradients;
}

}  // namespace tiny
