#include "codegen/spelling.h"

#include <algorithm>

namespace phi_codegen {
namespace {

std::string CppFile(std::string_view pragma, const std::vector<std::string>& includes,
                    std::string_view body) {
  return fmt::format(
      "// {}\n{}{}\n\nnamespace phi::inline v1 {{\n\n{}\n}}  // namespace phi::inline v1\n",
      kGeneratedNote, pragma,
      Join(includes, "\n", [](const std::string& path) { return "#include \"" + path + '"'; }),
      body);
}

}  // namespace

std::string CppHeader(const std::vector<std::string>& includes, std::string_view body) {
  return CppFile("#pragma once\n\n", includes, body);
}

std::string CppSource(const std::vector<std::string>& includes, std::string_view body) {
  return CppFile("", includes, body);
}

std::string CppType(const Arg& arg) {
  if (arg.optional) return "const std::optional<DenseTensor>&";
  return arg.type->by_reference ? fmt::format("const {}&", arg.type->cpp)
                                : std::string(arg.type->cpp);
}

std::string KernelParams(const Op& op, const std::string& arg_prefix) {
  return CommaList(
      {Join(op.args, ", ",
            [&](const Arg& arg) { return arg_prefix + CppType(arg) + " " + arg.name; }),
       Join(op.outputs, ", ", [](const Output& out) {
         return fmt::format("{} {}", out.type->cpp_output, out.name);
       })});
}

std::string KernelParamTypes(const Op& op) {
  return CommaList({Join(op.args, ", ", CppType), Join(op.outputs, ", ", [](const Output& out) {
                      return out.type->cpp_output;
                    })});
}

std::string KernelArgs(const Op& op) {
  const auto name = [](const auto& item) { return item.name; };
  return CommaList({Join(op.args, ", ", name), Join(op.outputs, ", ", name)});
}

std::string PromotedArgs(const Op& op) {
  return Join(op.args, ", ", [](const Arg& arg) { return arg.promoted ? arg.name : ""; });
}

std::string KernelHeaderPath(const Op& op) {
  return fmt::format("phi/kernels/{}_kernel.h", op.kernel);
}

int FirstOmittable(const Op& op) {
  auto first = static_cast<int>(op.args.size());
  while (first > 0 && (op.args[first - 1].optional || op.args[first - 1].default_value)) --first;
  return first;
}

std::string PythonParams(const Op& op, bool in_place, bool annotated) {
  std::vector<std::string> params;
  const auto add = [&](const std::string& name, const std::string& type, const std::string& value) {
    const std::string assigned = value.empty() ? "" : (annotated ? " = " : "=") + value;
    params.push_back(name + (annotated ? ": " + type : "") + assigned);
  };
  for (int index = 0; index < std::ssize(op.args); ++index) {
    const Arg& arg = op.args[index];
    const std::string value = arg.default_value ? arg.default_value->python : "None";
    add(arg.name,
        fmt::format("{}{}", arg.type->python,
                    arg.optional   ? " | None"
                    : arg.promoted ? " | float"
                                   : ""),
        index >= FirstOmittable(op) ? value : "");
  }
  if (!in_place) {
    params.emplace_back("*");
    const bool out_is_taken = std::ranges::count(op.args, "out", &Arg::name) +
                                  std::ranges::count(op.outputs, "out", &Output::name) >
                              0;
    if (!out_is_taken) add("out", "Buffers[Array]", "None");
    for (const Output& output : op.outputs) add(output.name, "Buffers[Array]", "None");
  }
  return fmt::format("{}", fmt::join(params, ", "));
}

}  // namespace phi_codegen
