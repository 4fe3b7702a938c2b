#include "codegen/formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>

#include "codegen/escape.h"
#include "codegen/signature.h"

namespace phi_codegen {
namespace {

// The engines' limit, inputs and outputs together.
constexpr size_t kMaxOperands = 16;
// Each doubles the op's code. Further conditions are evaluated for every element.
constexpr size_t kMaxSwitches = 2;

const std::map<std::string, Reduction> kReductions = {{"sum", {"sum", "Sum", false, false, true}},
                                                      {"mean", {"mean", "Sum", true, false, true}},
                                                      {"prod", {"prod", "Product"}},
                                                      {"max", {"max", "Max", false, true}},
                                                      {"min", {"min", "Min", false, true}}};

bool IsFloating(const DataType* dtype) {
  return dtype->name.find("float") != std::string_view::npos;
}

bool IsBoolInput(const Formula& formula, const std::string& name) {
  return std::ranges::count(formula.bool_inputs, name) > 0;
}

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
                            kind == ValueKind::kBool || IsBoolInput(*formula, arg.name),
                            place.Renamed(""),
                            arg.type->is_tensor()});
  }
  return scope;
}

// A gradient or a term is a number, even if its formula is a comparison.
NodeId AsNumber(NodeId node, const Field& place, Graph* graph) {
  return (*graph)[node].is_bool ? graph->Call(place, "+", {node, graph->Constant(place, 0)}) : node;
}

void CheckDomain(const Op& op, const Node& node) {
  const bool has_floats = std::ranges::any_of(op.dtypes, IsFloating);
  const bool has_integers = !std::ranges::all_of(op.dtypes, IsFloating);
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

// Finds what the results need, given the node that each argument supplies, and completes the op.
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
    return arg.type->is_tensor() && !IsBoolInput(formula, arg.name);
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

std::vector<NodeId> FindSwitches(const Graph& graph) {
  std::vector<NodeId> switches;
  for (NodeId id = 0; id < graph.size() && switches.size() < kMaxSwitches; ++id) {
    if (graph[id].kind != Node::kCall || graph[id].text != "where") continue;
    const NodeId condition = graph[id].args[0];
    if (graph[condition].is_bool && !graph[condition].varies &&
        std::ranges::count(switches, condition) == 0) {
      switches.push_back(condition);
    }
  }
  return switches;
}

const Reduction& ReadReduction(const Entry& entry, const Op& op) {
  const Field name = entry.Text("reduce");
  if (!kReductions.contains(name.text())) name.FailUnknown("reduction", KeysOf(kReductions));
  const auto has = [&](const char* argument, std::string_view type) {
    const auto found = std::ranges::find(op.args, argument, &Arg::name);
    return found != op.args.end() && found->type->spelling == type;
  };
  if (!has("axis", "IntArray") || !has("keepdim", "bool"))
    name.Fail("a reduction needs the arguments 'IntArray axis' and 'bool keepdim'");
  if (op.outputs.size() != 1 || !std::ranges::all_of(op.dtypes, IsFloating))
    name.Fail("a reduction has one output, and floating dtypes only");
  for (const char* key : {"raw", "inplace", "backward_args"}) {
    if (entry.Has(key)) entry.Key(key).Fail(fmt::format("a reduction has no '{}'", key));
  }
  const Reduction& reduction = kReductions.at(name.text());
  if (!reduction.is_linear && (entry.HasMapping("backward") || op.backward.text() == "auto"))
    entry.Key("backward")
        .Fail("only a sum or a mean is differentiated; name a backward_op instead");
  return reduction;
}

void ReadRequirement(const Field& text, const Op& op, Formula* formula) {
  Scope scope;
  for (const Arg& arg : std::span(op.args).subspan(op.input_count)) {
    if (arg.type->is_list) continue;
    scope[arg.name] =
        formula->requirement.Add({Node::kVariable, arg.name, {}, false, text.Renamed("")});
  }
  formula->required = formula->requirement.Parse(text, &scope);
  if (formula->required == kNoNode || !formula->requirement[formula->required].is_bool)
    text.Fail("'requires' must be a condition on the attributes");
  formula->requirement_text = text.text();
}

// Names and parameter lists for an op that has no entry of its own.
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

Op RawForm(const Op& op) {
  Op raw = op;
  for (Output& output : raw.outputs) output.overwrites = -1;
  raw.backward = {};
  raw.doc = fmt::format("Like {}, with the first axis of the lower-rank input lined up at axis.",
                        op.name.text());
  ReadArgs(op.name.Renamed("(int axis = -1)"), &raw);
  NameAfter(op, "_raw", &raw);
  return raw;
}

// The inputs, the outputs' gradients, then the attributes; unless the entry lists its own.
Op GradientSignature(const Entry& entry, const Op& op, const Formula& formula) {
  Op gradient;
  gradient.is_gradient = true;
  gradient.doc = fmt::format("The gradient of {}, summed to each input's shape.", op.name.text());
  std::ranges::copy_if(op.dtypes, std::back_inserter(gradient.dtypes), IsFloating);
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
    if (!IsBoolInput(formula, op.args[index].name))
      ReadOutputs(op.name.Renamed("Tensor(" + op.args[index].name + "_grad)"), &gradient);
  }
  NameAfter(op, "_grad", &gradient);
  return gradient;
}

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

}  // namespace

bool LinesUpAtAxis(const Op& op) {
  const auto is_axis = [](const Arg& arg) {
    return arg.name == "axis" && arg.type->spelling == "int";
  };
  return std::ranges::any_of(op.args, is_axis) &&
         std::ranges::none_of(op.formula->attributes,
                              [&](const auto& used) { return is_axis(op.args[used.first]); });
}

std::vector<Op> ExpandFormula(const Entry& entry, Op op) {
  const Field text = entry.Text("formula");
  for (const char* key : {"kernel", "infer_meta", "no_need_buffer", "backward_op"}) {
    if (entry.Has(key))
      entry.Key(key).Fail(fmt::format("an entry with a formula has no '{}'", key));
  }
  const auto computable = ResolveDataTypes({text.Renamed("numeric"), text.Renamed("bool")});
  for (const DataType* dtype : op.dtypes) {
    if (std::ranges::count(computable, dtype) == 0)
      entry.Key("dtypes").Fail(
          fmt::format("a formula takes numeric and bool dtypes, got {}", dtype->name));
  }
  op.source = fmt::format("phi/kernels/formulas/{}.h", op.kernel);

  Formula formula;
  for (const Field& name : entry.Names("bool_inputs"))
    formula.bool_inputs.push_back(op.args[InputIndex(op, name)].name);
  if (entry.Has("reduce")) formula.reduction = &ReadReduction(entry, op);
  Scope scope = DeclareArgs(op, text, &formula);
  if (entry.Has("requires")) ReadRequirement(entry.Text("requires"), op, &formula);
  const NodeId last = formula.graph.Parse(text, &scope);
  if (last != kNoNode && !scope.emplace(op.outputs[0].name, last).second)
    text.Fail("the formula ends in an expression that no output takes");
  for (const Output& output : op.outputs) {
    if (!output.type->is_one_tensor())
      entry.Key("output").Fail("a formula's outputs are single tensors");
    if (!scope.contains(output.name))
      text.Fail(fmt::format("the formula must give '{}' a value", output.name));
    NodeId result = scope[output.name];
    if (formula.reduction != nullptr) result = AsNumber(result, text, &formula.graph);
    formula.results.push_back(result);
    formula.shaped_like.push_back(-1);
  }
  formula.switches = FindSwitches(formula.graph);
  Finish(formula, scope, text, &op);

  std::vector<Op> ops = {op};
  if (entry.Has("raw")) {
    const Field raw = entry.Text("raw");
    if (raw.text() != "true" && raw.text() != "false") raw.Fail("raw must be true or false");
    if (raw.text() == "true") ops.push_back(RawForm(op));
  }
  if (entry.HasMapping("backward") || op.backward.text() == "auto") {
    ops.push_back(Gradient(entry, op, formula, scope));
    ops[0].backward = ops.back().name;
  }
  return ops;
}

}  // namespace phi_codegen
