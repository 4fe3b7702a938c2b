#include <filesystem>
#include <set>

#include "codegen/emit.h"
#include "codegen/escape.h"
#include "codegen/formula.h"
#include "codegen/spelling.h"

namespace phi_codegen {
namespace {

std::string Value(const Graph& graph, NodeId id, char type) {
  // GCC vectorises a select, but not a cast from bool to float.
  if (type == 'n' && graph[id].is_bool) return fmt::format("(v{} ? C{{1}} : C{{0}})", id);
  return fmt::format("static_cast<{}>(v{})", type == 'b' ? "bool" : "C", id);
}

std::string Step(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.kind == Node::kConstant)
    return fmt::format("    const C v{} = math::Constant<C>({});\n", id, node.text);
  std::vector<std::string> args;
  args.reserve(node.args.size() + 1);
  for (size_t i = 0; i < node.args.size(); ++i)
    args.push_back(Value(graph, node.args[i], node.function().types[i]));
  if (node.function().may_fail) args.emplace_back("failed");
  return fmt::format("    [[maybe_unused]] const auto v{} = math::{}({});\n", id,
                     node.function().cpp, fmt::join(args, ", "));
}

std::string Functor(const Op& op) {
  const Formula& formula = *op.formula;
  unsigned bools = 0;
  int operand = 0;
  std::string results;
  std::string loads;
  for (const NodeId result : formula.results) {
    results += fmt::format("    out[{}] = {};\n", operand, Value(formula.graph, result, 'n'));
    bools |= (formula.graph[result].is_bool ? 1U : 0U) << operand++;
  }
  for (const auto& [index, node] : formula.inputs) {
    loads +=
        fmt::format("    const C v{} = in[{}];\n", node, operand - std::ssize(formula.results));
    bools |= (formula.graph[node].is_bool ? 1U : 0U) << operand++;
  }
  return fmt::format(
      "template <typename T>\nstruct {0} : funcs::FunctorShape<T, {1}, {2}, {3}> {{\n"
      "  using C = funcs::ComputeType<T>;\n"
      "  static constexpr DataError kFailure = {{ErrorCode::INVALID_ARGUMENT, \"{4}: an integer "
      "was divided by zero\"}};\n"
      "  PHI_INLINE void operator()(C* out, [[maybe_unused]] const C* in, [[maybe_unused]] bool& "
      "failed) const {{\n{5}{6}{7}  }}\n{8}}};\n\n",
      formula.functor, formula.results.size(), formula.inputs.size(), bools, op.name.text(), loads,
      Join(formula.steps, "", [&](NodeId id) { return Step(formula.graph, id); }), results,
      Join(formula.attributes, "", [&](const auto& used) {
        return fmt::format("  {} v{};\n", formula.graph[used.second].is_bool ? "bool" : "C",
                           used.second);
      }));
}

// An int named axis that the formula does not use says where lower-rank inputs line up.
std::string BroadcastAxis(const Op& op) {
  const auto axis = std::ranges::find(op.args, "axis", &Arg::name);
  const bool lines_up = axis != op.args.end() && axis->type->spelling == "int" &&
                        std::ranges::count(op.formula->attributes, axis - op.args.begin(),
                                           &std::pair<int, NodeId>::first) == 0;
  return lines_up ? "axis" : "-1";
}

std::string RequirementCheck(const Formula& formula) {
  if (formula.required == kNoNode) return "";
  std::string steps;
  std::string shown;
  std::string values;
  for (NodeId id = 0; id < formula.requirement.size(); ++id) {
    const Node& node = formula.requirement[id];
    if (node.kind != Node::kVariable) {
      steps += Step(formula.requirement, id);
      continue;
    }
    steps += fmt::format("    [[maybe_unused]] const C v{} = Scalar({}).to<C>();\n", id, node.text);
    shown += fmt::format(" {} = %s", node.text);
    values += ", " + node.text;
  }
  return fmt::format(
      "  {{\n    using C = double;\n    [[maybe_unused]] bool failed = false;\n{}"
      "    PADDLE_ENFORCE(v{}, errors::InvalidArgument(\"expected %s, got{}\", {}{}));\n  }}\n",
      steps, formula.required, shown, Quoted(formula.requirement_text), values);
}

std::string InferMeta(const Op& op) {
  const Formula& formula = *op.formula;
  const std::string params = Join(op.args, ", ", [](const Arg& arg) {
    return fmt::format("[[maybe_unused]] {} {}",
                       arg.type->is_tensor() ? "const MetaTensor&" : CppType(arg), arg.name);
  });
  const std::string inputs = Join(op.args, ", ", [&](const Arg& arg) {
    return arg.type->is_tensor()
               ? fmt::format("{{\"{0}\", {0}, {1}}}", arg.name,
                             std::ranges::count(formula.bool_inputs, arg.name) > 0)
               : "";
  });
  std::string body =
      fmt::format("  const Broadcast broadcast_({{{}}}, {});\n", inputs, BroadcastAxis(op));
  body += RequirementCheck(formula);
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    if (op.is_gradient && i == 0) {
      for (const Arg& arg : op.args) {
        if (arg.type->is_tensor() && arg.name.ends_with("_grad"))
          body += fmt::format("  broadcast_.ExpectWhole(\"{0}\", {0});\n", arg.name);
      }
    }
    body += fmt::format(
        "  {}->set({}, {}.dims());\n", op.outputs[i].name,
        formula.graph[formula.results[i]].is_bool ? "DataType::BOOL"
                                                  : op.args[op.dtype_input].name + ".dtype()",
        formula.shaped_like[i] < 0 ? "broadcast_" : op.args[formula.shaped_like[i]].name);
  }
  return fmt::format(
      "inline void {}({}, {}) {{\n{}}}\n\n", op.infer_meta, params,
      Join(op.outputs, ", ", [](const Output& output) { return "MetaTensor* " + output.name; }),
      body);
}

std::string Body(const Op& op) {
  const Formula& formula = *op.formula;
  const std::string attributes = Join(formula.attributes, "", [&](const auto& used) {
    return fmt::format(", funcs::AttributeAs<{0}>(\"{1}\", {1})",
                       formula.graph[used.second].is_bool ? "bool" : "funcs::ComputeType<T>",
                       op.args[used.first].name);
  });
  return fmt::format(
      "namespace impl {{\ntemplate <typename T, typename Context>\nvoid {}(const Context& dev_ctx, "
      "{}) {{\n"
      "  funcs::Map(dev_ctx, {}<T>{{{{}}{}}}, {{{}}}, {{{}}}, {{{}}}, {});\n}}\n}}  // namespace "
      "impl\n\n",
      CamelCase(op.kernel), KernelParams(op, "[[maybe_unused]] "), formula.functor, attributes,
      Join(op.outputs, ", ", [](const Output& output) { return output.name; }),
      Join(formula.inputs, ", ", [&](const auto& used) { return "&" + op.args[used.first].name; }),
      Join(op.args, ", ",
           [](const Arg& arg) { return arg.type->is_tensor() ? "&" + arg.name : ""; }),
      BroadcastAxis(op));
}

}  // namespace

void EmitFormulas(const std::vector<Op>& ops, Files* files) {
  struct Shard {
    std::string header;
    std::string gpu;
  };
  std::map<std::string, Shard> shards;
  std::set<std::string> functors;
  for (const Op& op : ops) {
    if (!op.formula) continue;
    Shard& shard = shards[op.source];
    if (functors.insert(op.formula->functor).second) {
      shard.header += Functor(op);
      shard.gpu += Join(op.dtypes, "", [&](const DataType* dtype) {
        return fmt::format(
            "template void funcs::RunMap(const GPUContext&, const funcs::MapJob&, const "
            "{}<{}>&);\n",
            op.formula->functor, dtype->cpp);
      });
    }
    shard.header += InferMeta(op) + Body(op);
  }
  for (const auto& [path, shard] : shards) {
    (*files)[path] =
        CppHeader({"phi/infermeta/broadcast.h", "phi/kernels/funcs/math.h", "phi/kernels/map.h"},
                  shard.header);
    (*files)["src/kernels/" + std::filesystem::path(path).stem().string() + "_gpu.cu"] =
        CppSource({"phi/kernels/gpu/map.cuh", path}, shard.gpu);
  }
}

}  // namespace phi_codegen
