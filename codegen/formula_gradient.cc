#include "codegen/formula_gradient.h"

#include <fmt/format.h>
#include <algorithm>

#include "codegen/signature.h"

namespace phi_codegen {
namespace {

// The inputs, the outputs' gradients, then the attributes; unless the entry lists its own.
Op GradientSignature(const Entry& entry, const Op& op, const Formula& formula) {
  Op gradient;
  gradient.is_gradient = true;
  gradient.doc = fmt::format("The gradient of {}, summed to each input's shape.", op.name.text());
  std::ranges::copy_if(op.dtypes, std::back_inserter(gradient.dtypes), &DataType::is_floating);
  if (gradient.dtypes.empty()) entry.Key("backward").Fail("a gradient needs a floating dtype");
  if (entry.Has("backward_args")) {
    ReadArgs(entry.Text("backward_args"), &gradient);
  } else {
    const auto declare = [&](const std::string& name) {
      ReadArgs(op.name.Renamed("(Tensor " + name + ")"), &gradient);
    };
    for (int index = 0; index < op.input_count; ++index) declare(op.args[index].name);
    for (const Output& output : op.outputs) declare(output.name + "_grad");
    gradient.args.insert(gradient.args.end(), op.args.begin() + op.input_count, op.args.end());
  }
  for (int index = 0; index < op.input_count; ++index) {
    if (!formula.IsBoolInput(op.args[index].name))
      ReadOutputs(op.name.Renamed("Tensor(" + op.args[index].name + "_grad)"), &gradient);
  }
  NameAfter(op, "_grad", &gradient);
  return gradient;
}

}  // namespace

Op Gradient(const Entry& entry, const Op& op, Formula formula, Scope scope) {
  const Field& place = entry.Key("backward");
  Op gradient = GradientSignature(entry, op, formula);
  // Its own list of arguments may lack the attributes.
  if (entry.Has("backward_args")) formula.required = kNoNode;
  Scope supplied = DeclareArgs(gradient, place, &formula);
  std::map<NodeId, NodeId> seeds;
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    const std::string& name = op.outputs[i].name;
    if (formula.graph[formula.results[i]].is_bool)
      place.Fail(fmt::format("'{}' is a bool, which has no gradient", name));
    if (!supplied.contains(name + "_grad"))
      place.Fail(fmt::format("backward_args must have '{}_grad'", name));
    NodeId& seed = scope[name + "_grad"] = supplied[name + "_grad"];
    if (formula.reduction != nullptr && formula.reduction->is_mean) {
      formula.count = formula.graph.Add({Node::kVariable, "count_", {}, false, place.Renamed("")});
      seed = formula.graph.Call(place, "/", {seed, formula.count});
    }
    const auto [known, is_new] = seeds.emplace(formula.results[i], seed);
    if (!is_new) known->second = formula.graph.Call(place, "+", {known->second, seed});
    // A saved output takes the place of the expression that made it.
    if (supplied.contains(name)) supplied[name] = formula.results[i];
  }
  const std::vector<NodeId> derived = formula.graph.Differentiate(seeds, formula.switches);
  formula.sums = op.input_count > 1;

  std::vector<std::string> inputs;
  inputs.reserve(gradient.outputs.size());
  for (const Output& output : gradient.outputs)
    inputs.push_back(output.name.substr(0, output.name.rfind('_')));
  const Entry given = entry.Child(entry.HasMapping("backward") ? "backward" : "", inputs);
  formula.results.clear();
  formula.shaped_like.clear();
  for (const std::string& input : inputs) {
    Scope own = scope;
    NodeId result =
        given.Has(input) ? formula.graph.Parse(given.Text(input), &own) : derived[scope[input]];
    if (result == kNoNode && given.Has(input))
      given.Key(input).Fail("the gradient must end in an expression");
    if (result == kNoNode) result = formula.graph.Constant(place, 0);
    formula.results.push_back(AsNumber(result, place, &formula.graph));
    if (!supplied.contains(input) && op.input_count > 1)
      place.Fail(fmt::format("backward_args must have '{}', for its shape", input));
    formula.shaped_like.push_back(
        supplied.contains(input) ? InputIndex(gradient, place.Renamed(input)) : -1);
  }
  Finish(std::move(formula), supplied, place, &gradient);
  return gradient;
}

}  // namespace phi_codegen
