#include "codegen/emit.h"
#include "codegen/escape.h"
#include "codegen/spelling.h"

namespace phi_codegen {
namespace {

// An array that is edited in place is returned by reference, since a copy would cost its length.
std::string ResultType(const Op& op, const Output& output, bool in_place) {
  return fmt::format("{}{}", output.type->cpp_result,
                     in_place && op.IsTouchedAtEntry(output) ? "&" : "");
}

std::string ResultType(const Op& op, bool in_place) {
  const std::string types = Join(
      op.outputs, ", ", [&](const Output& output) { return ResultType(op, output, in_place); });
  return op.outputs.size() == 1 ? types : fmt::format("std::tuple<{}>", types);
}

std::string Signature(const Op& op, bool in_place, bool with_defaults) {
  std::string params = "const DeviceContext& dev_ctx";
  for (int index = 0; index < std::ssize(op.args); ++index) {
    const Arg& arg = op.args[index];
    const bool overwritten =
        in_place && std::ranges::count(op.outputs, index, &Output::overwrites) > 0;
    params += fmt::format(", {} {}",
                          overwritten    ? fmt::format("{}&", arg.type->cpp)
                          : arg.promoted ? "const TensorOrNumber&"
                                         : CppType(arg),
                          arg.name);
    if (with_defaults && index >= FirstOmittable(op))
      params += " = " + (arg.default_value ? arg.default_value->cpp : "{}");
  }
  return fmt::format("{} {}{}({})", ResultType(op, in_place), op.name.text(), in_place ? "_" : "",
                     params);
}

// What the kernel gets for an argument.
std::string Passed(const Op& op, const Arg& arg) {
  if (!arg.promoted) return arg.name;
  return fmt::format("promoted_[{}]",
                     std::ranges::count(op.args.data(), &arg, true, &Arg::promoted));
}

std::string Promotion(const Op& op) {
  const std::string names = PromotedArgs(op);
  if (names.empty()) return "";
  return fmt::format(
      "  const TensorOrNumber operands_[] = {{{}}};\n"
      "  const Promotion promoted_(dev_ctx, \"{}\", operands_);\n",
      names, op.name.text());
}

std::string KernelDataType(const Op& op) {
  std::string dtype = fmt::format(
      "DataType::{}", op.fixed_dtype != nullptr ? op.fixed_dtype->enumerator : "UNDEFINED");
  if (op.dtype_input >= 0)
    dtype = fmt::format("DataTypeOf({})", Passed(op, op.args[op.dtype_input]));
  if (op.dtype_attribute < 0) return dtype;
  return fmt::format("{0} != DataType::UNDEFINED ? {0} : {1}", op.args[op.dtype_attribute].name,
                     dtype);
}

std::string DeclareOutput(const Op& op, const Output& output, bool in_place) {
  std::string initializer;
  if (in_place && output.overwrites >= 0) initializer = " = " + op.args[output.overwrites].name;
  if (output.counted_along >= 0) {
    initializer = fmt::format("(OutputCount(\"{}\", {}, {}))", op.name.text(),
                              op.args[output.counted_by].name, op.args[output.counted_along].name);
  } else if (output.counted_by >= 0) {
    initializer = fmt::format("(OutputCount(\"{0}\", \"{1}\", {1}))", op.name.text(),
                              op.args[output.counted_by].name);
  }
  return fmt::format("  {} {}{};\n", ResultType(op, output, in_place), output.name, initializer);
}

std::string Definition(const Op& op, bool in_place) {
  const std::string args =
      CommaList({"dev_ctx", Join(op.args, ", ", [&](const Arg& arg) { return Passed(op, arg); }),
                 Join(op.outputs, ", ", [](const Output& output) {
                   return output.type->is_tensor_list() ? fmt::format("PointersTo({})", output.name)
                                                        : "&" + output.name;
                 })});
  const std::string result =
      op.outputs.size() == 1
          ? op.outputs[0].name
          : "{" + Join(op.outputs, ", ", [](const Output& output) {
              return fmt::format("std::forward<decltype({0})>({0})", output.name);
            }) + "}";
  return fmt::format(
      "{} {{\n"
      "  static const KernelSet& kernels_ = KernelsNamed(\"{}\");\n"
      "{}"
      "  kernels_.Select({{dev_ctx.GetPlace().GetType(), {}}})\n"
      "      .GetVariadicKernelFn<void (*)(const DeviceContext&, {})>()({});\n"
      "  return {};\n"
      "}}\n\n",
      Signature(op, in_place, false), op.kernel,
      Promotion(op) +
          Join(op.outputs, "",
               [&](const Output& output) { return DeclareOutput(op, output, in_place); }),
      KernelDataType(op), KernelParamTypes(op), args, result);
}

}  // namespace

void EmitApi(const std::vector<Op>& ops, const std::string& pack, Files* files) {
  std::string declarations;
  std::string definitions;
  for (const Op& op : ops) {
    declarations += Comment(op.doc) + "\n";
    for (const bool in_place : {false, true}) {
      if (in_place && !op.has_in_place_form()) continue;
      declarations += fmt::format("PHI_API {};\n", Signature(op, in_place, true));
      definitions += Definition(op, in_place);
    }
    declarations += "\n";
  }
  const auto in_namespace = [](const std::string& body) {
    return fmt::format("namespace api {{\n\n{}}}  // namespace api\n", body);
  };
  const bool is_builtin = pack == kBuiltinPack;
  (*files)[ApiHeaderPath(pack)] = CppHeader(
      {"phi/backends/context_pool.h", "phi/core/op_pack.h", "phi/kernels/promotion.h"},
      (is_builtin ? ""
                  : fmt::format("namespace packs {{\nPHI_API const OpPack& {}();\n}}\n\n", pack)) +
          in_namespace(declarations));
  const std::string lookup = fmt::format(
      "[[maybe_unused]] static const KernelSet& KernelsNamed(const char* name) {{\n{}"
      "  return KernelFactory::Instance().SelectKernelSet(name);\n}}\n\n",
      is_builtin ? "" : fmt::format("  RegisterOps(packs::{}());\n", pack));
  (*files)["src/api.cc"] =
      CppSource({ApiHeaderPath(pack), "phi/core/kernel_call.h", "phi/core/kernel_factory.h"},
                lookup + in_namespace(definitions));
}

}  // namespace phi_codegen
