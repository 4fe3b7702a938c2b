#include "codegen/formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "codegen/escape.h"

namespace phi_codegen {
namespace {

// The engines' limit, inputs and outputs together.
constexpr size_t kMaxOperands = 16;
void CheckDomain(const Op& op, const Node& node) {
  const bool has_floats = std::ranges::any_of(op.dtypes, &DataType::is_floating);
  const bool has_integers = !std::ranges::all_of(op.dtypes, &DataType::is_floating);
  const bool is_small_whole =
      node.text.ends_with(".0") && node.text.size() <= std::string_view("1000000000.0").size();
  if (node.kind == Node::kConstant && has_integers && !is_small_whole) {
    node.place.Fail(fmt::format(
        "{} is not an integer of at most 10 digits, but dtypes has integers", node.text));
  }
  if (node.kind != Node::kCall) return;
  if (node.function().domain == (has_integers ? Function::kFloats : Function::kIntegers) ||
      (node.function().domain == Function::kIntegers && has_floats)) {
    node.place.Fail(
        fmt::format("{} needs {} dtypes only", node.text,
                    node.function().domain == Function::kFloats ? "floating" : "integer"));
  }
}

}  // namespace

Scope DeclareArgs(const Op& op, const Field& place, Formula* formula) {
  Scope scope;
  for (const Arg& arg : op.args) {
    const ValueKind kind = arg.type->kind;
    if (formula->reduction != nullptr && arg.name == "axis") continue;
    if (arg.type->is_list || arg.optional || kind == ValueKind::kString ||
        kind == ValueKind::kDataType || kind == ValueKind::kPlace) {
      place.Fail(
          fmt::format("a formula takes tensors and single numbers, but '{}' is neither", arg.name));
    }
    scope[arg.name] =
        formula->graph.Add({Node::kVariable,
                            arg.name,
                            {},
                            kind == ValueKind::kBool || formula->IsBoolInput(arg.name),
                            place.Renamed(""),
                            arg.type->is_tensor()});
  }
  return scope;
}

NodeId AsNumber(NodeId node, const Field& place, Graph* graph) {
  return (*graph)[node].is_bool ? graph->Call(place, "+", {node, graph->Constant(place, 0)}) : node;
}

void Finish(Formula formula, const Scope& supplied, const Field& place, Op* op) {
  std::map<NodeId, int> suppliers;
  for (int index = 0; index < std::ssize(op->args); ++index) {
    if (supplied.contains(op->args[index].name))
      suppliers.emplace(supplied.at(op->args[index].name), index);
  }
  std::vector<bool> needed(formula.graph.size());
  for (const NodeId result : formula.results) needed[result] = true;
  for (NodeId id = formula.graph.size() - 1; id >= 0; --id) {
    if (!needed[id] || suppliers.contains(id) || id == formula.count) continue;
    const Node& node = formula.graph[id];
    if (node.kind == Node::kVariable)
      place.Fail(
          fmt::format("the gradient needs '{}', which is not among its arguments", node.text));
    CheckDomain(*op, node);
    formula.steps.push_back(id);
    for (const NodeId arg : node.args) needed[arg] = true;
  }
  std::ranges::reverse(formula.steps);
  std::erase_if(formula.switches, [&](NodeId id) { return !needed[id]; });
  for (const auto& [node, index] : suppliers) {
    if (needed[node])
      (index < op->input_count ? formula.inputs : formula.attributes).emplace_back(index, node);
    if (index >= op->input_count) continue;
    op->args[index].shape_only = !needed[node];
    op->args[index].in_place = formula.reduction == nullptr;
  }
  if (formula.inputs.size() + op->outputs.size() > kMaxOperands) {
    place.Fail(
        fmt::format("{} must read and write at most {} tensors", op->name.text(), kMaxOperands));
  }
  const auto gives_dtype = [&](const Arg& arg) {
    return arg.type->is_tensor() && !formula.IsBoolInput(arg.name);
  };
  const auto typed = std::ranges::find_if(op->args, gives_dtype);
  if (typed == op->args.end()) place.Fail("a formula needs a tensor that gives it its dtype");
  op->dtype_input = static_cast<int>(typed - op->args.begin());
  if (!op->is_gradient && std::ranges::count_if(op->args, gives_dtype) > 1) {
    for (Arg& arg : op->args) arg.promoted = gives_dtype(arg);
  }
  for (Output& output : op->outputs) output.in_place = true;
  formula.functor = CamelCase(op->kernel) + "Functor";
  op->formula = std::make_shared<Formula>(std::move(formula));
}

void NameAfter(const Op& base, const std::string& suffix, Op* op) {
  op->name = base.name.Renamed(base.name.text() + suffix);
  op->kernel = op->name.text();
  op->cpp_kernel = CamelCase(op->kernel) + "Kernel";
  op->infer_meta = CamelCase(op->kernel) + "InferMeta";
  op->source = base.source;
  op->body_params.resize(op->args.size());
  std::iota(op->body_params.begin(), op->body_params.end(), 0);
  op->infer_meta_params = op->body_params;
}

bool LinesUpAtAxis(const Op& op) {
  const auto is_axis = [](const Arg& arg) {
    return arg.name == "axis" && arg.type->spelling == "int";
  };
  return std::ranges::any_of(op.args, is_axis) &&
         std::ranges::none_of(op.formula->attributes,
                              [&](const auto& used) { return is_axis(op.args[used.first]); });
}

}  // namespace phi_codegen
