#include "codegen/emit.h"
#include "codegen/escape.h"
#include "codegen/formula.h"
#include "codegen/spelling.h"

namespace phi_codegen {
namespace {

std::string Section(const Op& op) {
  const std::string args = Join(op.args, ", ", [](const Arg& arg) {
    return fmt::format("{}{} {}{}", arg.type->spelling, arg.optional ? "?" : "", arg.name,
                       arg.default_value ? " = " + arg.default_value->python : "");
  });
  const std::string outputs = Join(op.outputs, ", ", [](const Output& output) {
    return fmt::format("{} {}", output.type->spelling, output.name);
  });
  // Indented, because text in a default could close a fence.
  std::string text =
      fmt::format("\n## {0}\n\n    {0}({1}) -> {2}\n\n", op.name.text(), args, outputs);
  if (!op.doc.empty()) text += MarkdownText(op.doc) + "\n\n";
  const auto row = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("- {}: {}\n", label, value);
  };
  row("Formula", op.formula_text.empty() ? "" : '`' + op.formula_text + '`');
  if (op.formula && op.formula->reduction != nullptr && !op.is_gradient)
    row("Reduced by", std::string(op.formula->reduction->name));
  row("Dtypes", op.takes_all_dtypes() ? "all" : Join(op.dtypes, ", ", [](const DataType* dtype) {
        return dtype->name;
      }));
  row("Kernel", fmt::format("`{}` in `{}`, registered as `{}`", op.cpp_kernel, KernelHeaderPath(op),
                            op.kernel));
  row("Only the shape is read of", Join(op.args, ", ", [](const Arg& arg) {
        return arg.shape_only ? '`' + arg.name + '`' : "";
      }));
  row("In place", Join(op.outputs, ", ", [&](const Output& output) {
        return output.overwrites < 0 ? ""
                                     : fmt::format("`{}_` overwrites `{}`", op.name.text(),
                                                   op.args[output.overwrites].name);
      }));
  row("Gradient", op.backward.empty() ? "" : fmt::format("[{0}](#{0})", op.backward.text()));
  return text;
}

}  // namespace

void EmitReference(const std::vector<Op>& ops, Files* files) {
  const std::string index = Join(ops, ",\n", [](const Op& op) {
    return op.is_gradient ? "" : fmt::format("[{0}](#{0})", op.name.text());
  });
  (*files)["docs/ops.md"] = fmt::format(
      "<!-- {} -->\n# Op reference\n\n"
      "Each op is `phi_kernels.NAME` in Python and `phi::api::NAME` in C++, on the CPU and the "
      "GPU.\n"
      "[Semantics](semantics.md) has the rules that they share.\n\n{}\n{}",
      kGeneratedNote, index, Join(ops, "", Section));
}

}  // namespace phi_codegen
