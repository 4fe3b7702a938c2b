#include "codegen/formula_entry.h"

#include <fmt/format.h>
#include <algorithm>
#include <span>

#include "codegen/formula.h"
#include "codegen/formula_gradient.h"
#include "codegen/signature.h"

namespace phi_codegen {
namespace {

// Each doubles the op's code. Further conditions are evaluated for every element.
constexpr size_t kMaxSwitches = 2;

const std::map<std::string, Reduction> kReductions = {{"sum", {"sum", "Sum", false, false, true}},
                                                      {"mean", {"mean", "Sum", true, false, true}},
                                                      {"prod", {"prod", "Product"}},
                                                      {"max", {"max", "Max", false, true}},
                                                      {"min", {"min", "Min", false, true}}};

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
  if (op.outputs.size() != 1 || !std::ranges::all_of(op.dtypes, &DataType::is_floating))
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

}  // namespace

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
  if (entry.IsTrue("raw")) ops.push_back(RawForm(op));
  if (entry.HasMapping("backward") || op.backward.text() == "auto") {
    ops.push_back(Gradient(entry, op, formula, scope));
    ops[0].backward = ops.back().name;
  }
  return ops;
}

}  // namespace phi_codegen
