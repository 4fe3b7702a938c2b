#include <algorithm>

#include "codegen/emit.h"
#include "codegen/escape.h"
#include "codegen/spelling.h"

namespace phi_codegen {
namespace {

std::string Prototype(const Arg& arg) {
  const std::string value = arg.default_value ? arg.default_value->cpp : "";
  if (arg.type->is_list && !value.empty()) return fmt::format("{}{}", arg.type->cpp, value);
  return fmt::format("{}({})", arg.type->cpp, value);
}

std::string Schema(const Op& op) {
  const auto trailing =
      std::ranges::count_if(op.args, [](const Arg& arg) { return arg.type->is_tensor(); }) -
      op.input_count;
  // A schema numbers all the inputs before the attributes.
  const auto number = [&](int index) {
    if (index < op.input_count) return int64_t{index};
    return index + trailing -
           (op.args[index].type->is_tensor() ? std::ssize(op.args) - op.input_count : 0);
  };
  const std::string inputs = Join(op.args, ", ", [](const Arg& arg) -> std::string {
    if (!arg.type->is_tensor()) return "";
    return fmt::format("{{\"{}\", TensorKind::{}, {}, {}, {}}}", arg.name, arg.type->schema_kind,
                       arg.optional, arg.shape_only, arg.promoted);
  });
  const std::string attributes = Join(op.args, ", ", [](const Arg& arg) -> std::string {
    if (arg.type->is_tensor()) return "";
    return fmt::format("{{\"{}\", {}, {}}}", arg.name, Prototype(arg),
                       arg.default_value.has_value());
  });
  const std::string outputs = Join(op.outputs, ", ", [&](const Output& output) {
    return fmt::format("{{\"{}\", TensorKind::{}, {}, {}, {}, {}}}", output.name,
                       output.type->schema_kind, output.optional, output.overwrites,
                       number(output.counted_by), number(output.counted_along));
  });
  return fmt::format(
      "    +[]() -> OpSchema {{\n      return {{\"{}\", \"{}\", \"{}\", {},\n              "
      "{{{}}},\n              {{{}}},\n"
      "              {{{}}},\n              {}, {}, DataType::{}, {}, {}}};\n    }},\n",
      op.name.text(), op.kernel, op.backward.text(),
      Quoted(op.doc) + ", " + Quoted(op.formula_text), inputs, attributes, outputs,
      number(op.dtype_attribute), number(op.dtype_input),
      op.fixed_dtype != nullptr ? op.fixed_dtype->enumerator : "UNDEFINED", trailing,
      number(op.entry));
}

}  // namespace

void EmitSchemas(const std::vector<Op>& ops, Files* files) {
  // A function an op, because compile time grows faster than one huge initialiser does.
  (*files)["src/op_schemas.cc"] =
      CppSource({"phi/core/op_schema.h"},
                fmt::format("const std::initializer_list<OpSchema (*)()> kMakers = {{\n{}}};\n\n"
                            "std::span<const OpSchema> OpSchemas() {{\n"
                            "  static const auto* const schemas = [] {{\n"
                            "    auto* all = new std::vector<OpSchema>;\n"
                            "    for (const auto make : kMakers) all->push_back(make());\n"
                            "    return all;\n"
                            "  }}();\n"
                            "  return *schemas;\n"
                            "}}\n",
                            Join(ops, "", Schema)));
}

}  // namespace phi_codegen
