#include "codegen/functor_code.h"

#include <set>

#include "codegen/spelling.h"

namespace phi_codegen {
namespace {

std::string Value(const Graph& graph, NodeId id, char type) {
  // GCC vectorises a select, but not a cast from bool to float.
  if (type == 'n' && graph[id].is_bool) return fmt::format("(v{} ? C{{1}} : C{{0}})", id);
  return fmt::format("static_cast<{}>(v{})", type == 'b' ? "bool" : "C", id);
}

std::string Operator(const Formula& formula) {
  std::string code;
  for (size_t bit = 0; bit < formula.switches.size(); ++bit) {
    code += fmt::format("    [[maybe_unused]] constexpr bool v{} = (kVariant >> {} & 1) != 0;\n",
                        formula.switches[bit], bit);
  }
  for (size_t k = 0; k < formula.inputs.size(); ++k)
    code += fmt::format("    const C v{} = in[{}];\n", formula.inputs[k].second, k);
  for (const NodeId id : formula.steps) {
    if (std::ranges::count(formula.switches, id) == 0) code += StepCode(formula.graph, id);
  }
  for (size_t k = 0; k < formula.results.size(); ++k)
    code += fmt::format("    out[{}] = {};\n", k, Value(formula.graph, formula.results[k], 'n'));
  return fmt::format(
      "  PHI_INLINE void operator()(C* out, [[maybe_unused]] const C* in, [[maybe_unused]] bool& "
      "failed) const {{\n{}  }}\n",
      code);
}

std::string VariantFunction(const Formula& formula) {
  if (formula.switches.empty()) return "";
  std::string variant = "0";
  for (size_t bit = 0; bit < formula.switches.size(); ++bit)
    variant += fmt::format(" | int{{v{}}} << {}", formula.switches[bit], bit);
  return fmt::format(
      "  int Variant() const {{\n    [[maybe_unused]] bool failed = false;\n{}    return {};\n  "
      "}}\n",
      Join(formula.steps, "",
           [&](NodeId id) { return formula.graph[id].varies ? "" : StepCode(formula.graph, id); }),
      variant);
}

// Counts only the branches that the variant takes.
int Cost(const Formula& formula, int variant) {
  std::set<NodeId> needed(formula.results.begin(), formula.results.end());
  int cost = 0;
  for (auto id = formula.steps.rbegin(); id != formula.steps.rend(); ++id) {
    const Node& node = formula.graph[*id];
    if (node.kind != Node::kCall || !node.varies || !needed.contains(*id)) continue;
    cost += node.function().cost;
    const auto decider = std::ranges::find(formula.switches, node.args[0]);
    if (node.text == "where" && decider != formula.switches.end()) {
      needed.insert(node.args[2 - (variant >> (decider - formula.switches.begin()) & 1)]);
    } else {
      needed.insert(node.args.begin(), node.args.end());
    }
  }
  return cost;
}

std::string Costs(const Formula& formula) {
  std::vector<int> costs(size_t{1} << formula.switches.size());
  for (int variant = 0; variant < std::ssize(costs); ++variant)
    costs[variant] = Cost(formula, variant);
  return fmt::format("std::array<int, {}>{{{}}}", costs.size(), fmt::join(costs, ", "));
}

}  // namespace

std::string StepCode(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.kind == Node::kConstant)
    return fmt::format("    [[maybe_unused]] const C v{} = math::Constant<C>({});\n", id,
                       node.text);
  std::vector<std::string> args;
  args.reserve(node.args.size() + 1);
  for (size_t i = 0; i < node.args.size(); ++i)
    args.push_back(Value(graph, node.args[i], node.function().types[i]));
  if (node.function().may_fail) args.emplace_back("failed");
  return fmt::format(
      "    [[maybe_unused]] const auto v{} = math::{}{}({});\n", id, node.function().cpp,
      node.function().has_rough_form ? "<kIsSmallFloat<T>>" : "", fmt::join(args, ", "));
}

std::string FunctorCode(const Op& op) {
  const Formula& formula = *op.formula;
  const auto stored = [&](NodeId id) { return formula.graph[id].is_bool ? ", bool" : ", T"; };
  const auto member = [&](NodeId id) {
    return fmt::format("  {} v{};\n", formula.graph[id].is_bool ? "bool" : "C", id);
  };
  return fmt::format(
      "template <typename T, int kVariant = 0>\n"
      "struct {} : funcs::FunctorShape<funcs::ComputeType<T>, {}{}{}> {{\n"
      "  using C = funcs::ComputeType<T>;\n"
      "  static constexpr int kCost = funcs::CostIn<C>({}[kVariant]);\n"
      "  static constexpr DataError kFailure = {{ErrorCode::INVALID_ARGUMENT, \"{}: an integer "
      "was divided by zero\"}};\n{}{}{}{}}};\n\n",
      formula.functor, formula.results.size(), Join(formula.results, "", stored),
      Join(formula.inputs, "", [&](const auto& used) { return stored(used.second); }),
      Costs(formula), op.name.text(), Operator(formula), VariantFunction(formula),
      Join(formula.attributes, "", [&](const auto& used) { return member(used.second); }),
      formula.count == kNoNode ? "" : member(formula.count));
}

}  // namespace phi_codegen
