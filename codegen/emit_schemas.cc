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
      "              {{{}}},\n              {}, {}, DataType::{}, {}, {}, Infer_{}()}};\n    }},\n",
      op.name.text(), op.kernel, op.backward.text(),
      Quoted(op.doc) + ", " + Quoted(op.formula_text), inputs, attributes, outputs,
      number(op.dtype_attribute), number(op.dtype_input),
      op.fixed_dtype != nullptr ? op.fixed_dtype->enumerator : "UNDEFINED", trailing,
      number(op.entry), op.name.text());
}

}  // namespace

void EmitPack(const std::vector<Op>& ops, const std::string& pack, Files* files) {
  // A function an op, because compile time grows faster than one huge initialiser does.
  (*files)["src/op_pack.cc"] = CppSource(
      {"phi/core/op_pack.h", ApiHeaderPath(pack)},
      fmt::format(
          "void RegisterGeneratedKernels(KernelFactory& factory);\n{infers}\n"
          "const OpPack& packs::{pack}() {{\n"
          "  static constexpr std::array<OpSchema (*)(), {count}> kSchemas = {{\n{schemas}  }};\n"
          "  static constexpr OpPack kPack = {{kVersion, \"{pack}\", &RegisterGeneratedKernels, "
          "kSchemas,\n    {python}}};\n"
          "  return kPack;\n"
          "}}\n{entry}",
          fmt::arg("infers", Join(ops, "",
                                  [](const Op& op) {
                                    return fmt::format("Kernel Infer_{}();\n", op.name.text());
                                  })),
          fmt::arg("pack", pack), fmt::arg("count", ops.size()),
          fmt::arg("schemas", Join(ops, "", Schema)),
          fmt::arg("python", Quoted(pack == kBuiltinPack ? "" : files->at("python/_ops.py"))),
          fmt::arg("entry", pack == kBuiltinPack
                                ? ""
                                : fmt::format("\nextern \"C\" PHI_API const OpPack* phi_op_pack() "
                                              "{{ return &packs::{}(); }}\n",
                                              pack))));
}

}  // namespace phi_codegen
