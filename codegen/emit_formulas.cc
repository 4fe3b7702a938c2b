#include <filesystem>
#include <set>

#include "codegen/emit.h"
#include "codegen/escape.h"
#include "codegen/functor_code.h"
#include "codegen/spelling.h"

namespace phi_codegen {
namespace {

std::string BroadcastAxis(const Op& op) { return LinesUpAtAxis(op) ? "axis" : "-1"; }

std::string RequirementCheck(const Formula& formula) {
  if (formula.required == kNoNode) return "";
  std::string steps;
  std::string shown;
  std::string values;
  for (NodeId id = 0; id < formula.requirement.size(); ++id) {
    const Node& node = formula.requirement[id];
    if (node.kind != Node::kVariable) {
      steps += StepCode(formula.requirement, id);
      continue;
    }
    steps += fmt::format("    [[maybe_unused]] const C v{} = Scalar({}).to<C>();\n", id, node.text);
    shown += fmt::format(" {} = %s", node.text);
    values += ", " + node.text;
  }
  return fmt::format(
      "  {{\n    using T [[maybe_unused]] = double;\n    using C = double;\n    [[maybe_unused]] "
      "bool failed = false;\n{}"
      "    PADDLE_ENFORCE(v{}, errors::InvalidArgument(\"expected %s, got{}\", {}{}));\n  }}\n",
      steps, formula.required, shown, Quoted(formula.requirement_text), values);
}

// A reduction's gradient takes the result's gradient last, and that does not broadcast.
bool IsReduced(const Op& op, int input) {
  return op.is_gradient && op.formula->reduction != nullptr && input == op.input_count - 1;
}

// Declares broadcast_, and for a reduction axes_.
std::string Shapes(const Op& op) {
  std::string inputs;
  for (int index = 0; index < op.input_count && !IsReduced(op, index); ++index) {
    const std::string& name = op.args[index].name;
    inputs += fmt::format("{{\"{0}\", {0}, {1}}}, ", name, op.formula->IsBoolInput(name));
  }
  return fmt::format("  const Broadcast broadcast_({{{}}}, {});\n{}", inputs, BroadcastAxis(op),
                     op.formula->reduction != nullptr
                         ? "  const ReduceAxes axes_(broadcast_.dims(), axis);\n"
                         : "");
}

std::string GradientChecks(const Op& op) {
  if (op.formula->reduction != nullptr) {
    return fmt::format("  axes_.ExpectResult(\"{0}\", {0}, {1}.dtype(), keepdim);\n",
                       op.args[op.input_count - 1].name, op.args[op.dtype_input].name);
  }
  return Join(op.args, "", [&](const Arg& arg) {
    return arg.type->is_tensor() && (arg.name.ends_with("_grad") || !op.formula->sums)
               ? fmt::format("  ExpectShape(\"{0}\", {0}, broadcast_.dims());\n", arg.name)
               : "";
  });
}

// The inputs whose order in memory a result follows. A gradient is the likeliest to be read whole.
std::string OrderModels(const Op& op) {
  if (op.formula->reduction != nullptr && !op.is_gradient) return "";
  std::vector<std::string> names;
  for (int index = 0; index < op.input_count && !IsReduced(op, index); ++index)
    names.push_back(op.args[index].name);
  std::ranges::stable_partition(names,
                                [](const std::string& name) { return name.ends_with("_grad"); });
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string InferMeta(const Op& op) {
  const Formula& formula = *op.formula;
  const std::string params = Join(op.args, ", ", [](const Arg& arg) {
    return fmt::format("[[maybe_unused]] {} {}",
                       arg.type->is_tensor() ? "const MetaTensor&" : CppType(arg), arg.name);
  });
  std::string body = Shapes(op) + RequirementCheck(formula);
  if (op.is_gradient) body += GradientChecks(op);
  if (formula.reduction != nullptr && formula.reduction->needs_terms)
    body += "  axes_.ExpectTerms();\n";
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    body += fmt::format(
        "  {}->set_meta(InOrderOf({{{}}}, {}, {}));\n", op.outputs[i].name, OrderModels(op),
        formula.graph[formula.results[i]].is_bool ? "DataType::BOOL"
                                                  : op.args[op.dtype_input].name + ".dtype()",
        formula.shaped_like[i] >= 0    ? op.args[formula.shaped_like[i]].name + ".dims()"
        : formula.reduction != nullptr ? "axes_.ResultShape(keepdim)"
                                       : "broadcast_.dims()");
  }
  return fmt::format(
      "inline void {}({}, {}) {{\n{}}}\n\n", op.infer_meta, params,
      Join(op.outputs, ", ", [](const Output& output) { return "MetaTensor* " + output.name; }),
      body);
}

bool Reduces(const Op& op) { return op.formula->reduction != nullptr && !op.is_gradient; }
int CountVariants(const Op& op) { return 1 << op.formula->switches.size(); }

// The type that the reduce engine runs, for a reduction or for a gradient's sums.
std::string ProgramType(const Op& op, std::string_view dtype, int variant) {
  return fmt::format("funcs::ReducedOutput<{0}<{1}, {2}>, funcs::{3}<funcs::ComputeType<{1}>>>",
                     op.formula->functor, dtype, variant,
                     Reduces(op) ? op.formula->reduction->reducer : "Sum");
}

std::string FunctorValue(const Op& op, int variant) {
  const Formula& formula = *op.formula;
  const std::string attributes = Join(formula.attributes, "", [&](const auto& used) {
    return fmt::format(", funcs::AttributeAs<{0}>(\"{1}\", {1})",
                       formula.graph[used.second].is_bool ? "bool" : "funcs::ComputeType<T>",
                       op.args[used.first].name);
  });
  return fmt::format(
      "{}<T, {}>{{{{}}{}{}}}", formula.functor, variant, attributes,
      formula.count == kNoNode ? "" : ", static_cast<funcs::ComputeType<T>>(axes_.count())");
}

std::string EngineCall(const Op& op, int variant) {
  const Formula& formula = *op.formula;
  const std::string inputs = Join(formula.inputs, ", ", [&](const auto& used) {
    return IsReduced(op, used.first) ? "&spread_" : "&" + op.args[used.first].name;
  });
  if (Reduces(op)) {
    return fmt::format("funcs::Reduce(dev_ctx, {}{{{{}}, {}, 0}}, axes_, {{{}}}, *{}, {})",
                       ProgramType(op, "T", variant), FunctorValue(op, variant), inputs,
                       op.outputs[0].name, formula.reduction->is_mean ? "axes_.count()" : "1");
  }
  std::string whole = formula.reduction != nullptr ? "&broadcast_.dims()" : "nullptr";
  for (const Arg& arg : op.args) {
    if (formula.sums && whole == "nullptr" && arg.type->is_tensor() && arg.name.ends_with("_grad"))
      whole = fmt::format("&{}.dims()", arg.name);
  }
  return fmt::format("funcs::Map<{}>(dev_ctx, {}, {{{{{}}}, {{{}}}, {}, {}}})", formula.sums,
                     FunctorValue(op, variant),
                     Join(op.outputs, ", ", [](const Output& output) { return output.name; }),
                     inputs, BroadcastAxis(op), whole);
}

std::string Body(const Op& op) {
  std::string code = op.formula->reduction != nullptr ? Shapes(op) : "";
  if (IsReduced(op, op.input_count - 1)) {
    code += fmt::format("  const DenseTensor spread_ = axes_.WithAllAxes({});\n",
                        op.args[op.input_count - 1].name);
  }
  for (int variant = 1; variant < CountVariants(op); ++variant) {
    code += fmt::format("  if ({}.Variant() == {}) return {};\n", FunctorValue(op, 0), variant,
                        EngineCall(op, variant));
  }
  return fmt::format(
      "namespace impl {{\ntemplate <typename T, typename Context>\n"
      "void {}(const Context& dev_ctx, {}) {{\n{}  {};\n}}\n}}  // namespace impl\n\n",
      CamelCase(op.kernel), KernelParams(op, "[[maybe_unused]] "), code, EngineCall(op, 0));
}

std::string GpuInstantiations(const Op& op) {
  std::string code;
  for (const DataType* dtype : op.dtypes) {
    for (int variant = 0; variant < CountVariants(op); ++variant) {
      if (!Reduces(op)) {
        code += fmt::format("PHI_INSTANTIATE_MAP({}<{}, {}>);\n", op.formula->functor, dtype->cpp,
                            variant);
      }
      if (Reduces(op) || op.formula->sums)
        code += fmt::format("PHI_INSTANTIATE_REDUCE({});\n", ProgramType(op, dtype->cpp, variant));
    }
  }
  return code;
}

}  // namespace

void EmitFormulas(const std::vector<Op>& ops, Files* files) {
  // An entry's ops have source files of their own, so that an edit rebuilds no others.
  struct Unit {
    std::string functors;
    std::string header;
    std::string gpu;
  };
  std::map<std::string, Unit> units;
  std::set<std::string> functors;
  for (const Op& op : ops) {
    if (!op.formula) continue;
    Unit& unit = units[op.source];
    if (functors.insert(op.formula->functor).second) {
      unit.functors += FunctorCode(op);
      unit.gpu += GpuInstantiations(op);
    }
    unit.header += InferMeta(op) + Body(op);
  }
  for (const auto& [path, unit] : units) {
    const std::string stem = std::filesystem::path(path).stem().string();
    const std::string functors_path = "phi/kernels/functors/" + stem + ".h";
    (*files)[functors_path] =
        CppHeader({"phi/kernels/funcs/functor.h", "phi/kernels/funcs/math.h"}, unit.functors);
    (*files)[path] = CppHeader(
        {"phi/infermeta/axis_order.h", "phi/infermeta/broadcast.h", "phi/infermeta/expect.h",
         functors_path, "phi/kernels/map.h", "phi/kernels/reduction.h"},
        unit.header);
    (*files)["src/kernels/" + stem + ".cu"] = CppSource(
        {functors_path, "phi/kernels/gpu/map.cuh", "phi/kernels/gpu/reduce.cuh"}, unit.gpu);
  }
}

}  // namespace phi_codegen
