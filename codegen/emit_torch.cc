#include "codegen/emit.h"
#include "codegen/escape.h"
#include "codegen/formula.h"
#include "codegen/spelling.h"

namespace phi_codegen {
namespace {

// How a type is spelled in a torch schema and in an annotation.
struct TorchType {
  std::string schema;
  std::string annotation;
};

TorchType ItemType(ValueKind kind) {
  switch (kind) {
    case ValueKind::kTensor:
      return {"Tensor", "Tensor"};
    case ValueKind::kBool:
      return {"bool", "bool"};
    case ValueKind::kInt32:
    case ValueKind::kInt64:
      return {"SymInt", "int"};
    case ValueKind::kFloat:
    case ValueKind::kDouble:
      return {"float", "float"};
    case ValueKind::kNumber:
      return {"Scalar", "complex"};
    case ValueKind::kString:
      return {"str", "str"};
    case ValueKind::kDataType:
      return {"ScalarType?", "_torch.dtype | str | None"};
    case ValueKind::kPlace:
      break;
  }
  return {"Device", "_torch.device | str"};
}

TorchType TypeOf(const ArgType& type, bool optional = false) {
  TorchType item = ItemType(type.kind);
  if (optional || type.is_tensor_array()) item = {item.schema + "?", item.annotation + " | None"};
  if (!type.is_list) return item;
  return {item.schema + "[]", fmt::format("Sequence[{}]{}", item.annotation,
                                          type.is_tensor() ? "" : " | " + item.annotation)};
}

std::string Flag(std::string_view name, bool value) {
  return value ? fmt::format("{}=True", name) : "";
}

std::string Index(std::string_view name, int value) {
  return value >= 0 ? fmt::format("{}={}", name, value) : "";
}

// NAME_raw has no gradient of its own. That of NAME serves, if it takes the attributes.
std::string GradientOf(const Op& op, const std::map<std::string, const Op*>& by_name) {
  const std::string& name = op.name.text();
  if (!op.backward.empty() || !name.ends_with("_raw")) return op.backward.text();
  const auto plain = by_name.find(name.substr(0, name.rfind('_')));
  if (plain == by_name.end() || plain->second->source != op.source ||
      plain->second->backward.empty())
    return "";
  const Op& gradient = *by_name.at(plain->second->backward.text());
  const bool serves = std::ranges::all_of(op.args, [&](const Arg& arg) {
    return arg.type->is_tensor() || arg.type->kind == ValueKind::kDataType ||
           std::ranges::count(gradient.args, arg.name, &Arg::name) > 0;
  });
  return serves ? gradient.name.text() : "";
}

std::string ArgRow(const Arg& arg) {
  return fmt::format("Arg({})",
                     CommaList({Quoted(arg.name), Quoted(TypeOf(*arg.type, arg.optional).schema),
                                arg.default_value ? "default=" + arg.default_value->python
                                : arg.optional    ? "default=None"
                                                  : "",
                                Flag("shape_only", arg.shape_only)}));
}

std::string OutputRow(const Output& output) {
  return fmt::format("Output({})",
                     CommaList({Quoted(output.name), Quoted(TypeOf(*output.type).schema),
                                Index("overwrites", output.overwrites)}));
}

std::string FormulaRow(const Op& op) {
  const Formula& formula = *op.formula;
  std::string results;
  for (size_t i = 0; i < formula.results.size(); ++i) {
    results += fmt::format("Result({}), ",
                           CommaList({Flag("is_bool", formula.graph[formula.results[i]].is_bool),
                                      Index("shaped_like", formula.shaped_like[i])}));
  }
  return fmt::format("Formula({})",
                     CommaList({"[" + results + "]", Index("dtype_input", op.dtype_input),
                                Flag("reduces", formula.reduction != nullptr),
                                Flag("lines_up", LinesUpAtAxis(op))}));
}

std::string OpRow(const Op& op, const std::string& gradient) {
  const std::string shapes = op.formula ? FormulaRow(op) : Quoted(op.infer_meta);
  return fmt::format(
      "    {0}: Op(\n        {0},\n        [{1}],\n        [{2}],\n        {3},\n    ),\n",
      Quoted(op.name.text()), Join(op.args, ", ", ArgRow), Join(op.outputs, ", ", OutputRow),
      CommaList({shapes, gradient.empty() ? "" : "gradient=" + Quoted(gradient),
                 Flag("is_gradient", op.is_gradient), Index("entry", op.entry)}));
}

std::string Signature(const Op& op, const std::string& name) {
  std::vector<std::string> params;
  for (int index = 0; index < std::ssize(op.args); ++index) {
    const Arg& arg = op.args[index];
    const std::string value = arg.default_value ? arg.default_value->python : "None";
    params.push_back(fmt::format("{}: {}{}{}", arg.name, TypeOf(*arg.type, arg.optional).annotation,
                                 arg.promoted ? " | float" : "",
                                 index >= FirstOmittable(op) ? " = " + value : ""));
  }
  const std::string results = Join(op.outputs, ", ", [](const Output& output) {
    const std::string_view item = output.type->is_tensor_array() ? "Tensor | None" : "Tensor";
    return output.type->is_list ? fmt::format("list[{}]", item) : std::string(item);
  });
  return fmt::format("def {}({}) -> {}:", name, fmt::join(params, ", "),
                     op.outputs.size() == 1 ? results : "tuple[" + results + "]");
}

// The argument in the one form that the schema takes.
std::string Converted(const Arg& arg) {
  if (arg.type->is_tensor()) return arg.name;
  const std::string_view convert = arg.type->is_list                        ? "as_list"
                                   : arg.type->kind == ValueKind::kDataType ? "as_dtype"
                                   : arg.type->kind == ValueKind::kPlace    ? "as_device"
                                                                            : "as_number";
  if (!arg.default_value) return fmt::format("_arguments.{}({})", convert, arg.name);
  return fmt::format("_arguments.{0}({2} if {1} is None else {1})", convert, arg.name,
                     arg.default_value->python);
}

std::string Functions(const Op& op) {
  const std::string& name = op.name.text();
  const std::string promoted = PromotedArgs(op);
  std::string code = fmt::format("\n\n{}\n    {}\n", Signature(op, name), Quoted(op.doc));
  if (!promoted.empty()) {
    const auto other = std::ranges::find_if(
        op.args, [](const Arg& arg) { return arg.type->is_tensor() && !arg.promoted; });
    code += fmt::format("    [{0}] = _promotion.promote({0}{1})\n", promoted,
                        other != op.args.end() ? ", beside=" + other->name : "");
  }
  const std::string target = fmt::format("_CALLS[\"{}\"]", name);
  const std::string args = Join(op.args, ", ", Converted);
  code += op.entry >= 0 ? fmt::format("    return _forms.at_entry(_OPS[\"{}\"], {}, {})\n", name,
                                      target, args)
                        : fmt::format("    return {}({})\n", target, args);
  if (!op.has_in_place_form()) return code;
  // An argument may have the op's name, as in scale.
  return code + fmt::format(
                    "\n\n_{0}_function = {0}\n\n\n{1}\n    {2}\n"
                    "    return _forms.in_place(_OPS[\"{0}\"], _{0}_function, {3})\n",
                    name, Signature(op, name + "_"),
                    Quoted(op.doc + " This form copies the result into its input."),
                    Join(op.args, ", ", [](const Arg& arg) { return arg.name; }));
}

}  // namespace

void EmitTorch(const std::vector<Op>& ops, Files* files) {
  std::map<std::string, const Op*> by_name;
  for (const Op& op : ops) by_name[op.name.text()] = &op;
  std::string rows;
  std::string names;
  std::string functions;
  for (const Op& op : ops) {
    rows += OpRow(op, GradientOf(op, by_name));
    names += fmt::format("    \"{}\",\n", op.name.text());
    if (op.has_in_place_form()) names += fmt::format("    \"{}_\",\n", op.name.text());
    functions += Functions(op);
  }
  (*files)["python/torch/_table.py"] = fmt::format(
      "# {}\nfrom phi_kernels.torch._spec import Arg, Formula, Op, Output, Result\n\n"
      "OPS: dict[str, Op] = {{\n{}}}\n",
      kGeneratedNote, rows);
  (*files)["python/torch/_ops.py"] = fmt::format(
      "# {}\n# mypy: disable-error-code=\"no-any-return\"\nfrom __future__ import annotations\n\n"
      "from collections.abc import Sequence\n\nimport torch as _torch\nfrom torch import Tensor\n\n"
      "from phi_kernels.torch import _arguments, _forms, _promotion, _register\n"
      "from phi_kernels.torch._table import OPS as _OPS\n\n"
      "_CALLS = _register.register(_OPS)\n\n__all__ = [\n{}]\n{}",
      kGeneratedNote, names, functions);
}

}  // namespace phi_codegen
