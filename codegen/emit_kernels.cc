#include <algorithm>
#include <cctype>

#include "codegen/emit.h"
#include "codegen/escape.h"
#include "codegen/spelling.h"

// Locals in generated code end in '_', which no argument's name does.
namespace phi_codegen {
namespace {

template <typename Item>
std::string FlagsOf(const Item& item, bool flagged, std::string_view flag) {
  return fmt::format("{}{}", flagged ? flag : "KernelCall::kPlain",
                     item.in_place ? " | KernelCall::kInPlace" : "");
}

std::string DataTypeCheck(const Op& op) {
  const auto check = [&](int index, std::string_view dtype) {
    return fmt::format("call_.ExpectDataType(\"{0}\", {1}({0}), dtype_);", op.args[index].name,
                       dtype);
  };
  if (op.dtype_attribute < 0) return op.dtype_input < 0 ? "" : check(op.dtype_input, "DataTypeOf");
  std::string code = check(op.dtype_attribute, "");
  if (op.dtype_input < 0) return code;
  return code + fmt::format("\n  if ({} == DataType::UNDEFINED) {}",
                            op.args[op.dtype_attribute].name, check(op.dtype_input, "DataTypeOf"));
}

// Checks the arguments, runs InferMeta and gives the outputs memory. One copy serves every dtype.
std::string PrepareFunction(const Op& op) {
  std::string code = fmt::format(
      "[[gnu::noinline]] void Prepare{}(const DeviceContext* dev_ctx, [[maybe_unused]] DataType "
      "dtype_, {}) {{\n"
      "  KernelCall call_(dev_ctx);\n",
      CamelCase(op.kernel), KernelParams(op, "[[maybe_unused]] "));
  for (const Arg& input : op.args) {
    if (!input.type->is_tensor()) continue;
    code += fmt::format(op.IsTouchedAtEntry(input)
                            ? fmt::runtime("  call_.Entry(\"{0}\", {0}, {1}, {2});\n")
                            : fmt::runtime("  call_.Input(\"{0}\", {0}, {2});\n"),
                        input.name, op.entry >= 0 ? op.args[op.entry].name : "",
                        FlagsOf(input, input.shape_only, "KernelCall::kShapeOnly"));
  }
  code += fmt::format("  {}\n", DataTypeCheck(op));
  std::vector<Output> inferred = op.outputs;
  std::erase_if(inferred, [&](const Output& output) { return op.IsTouchedAtEntry(output); });
  for (const Output& output : inferred) {
    code += fmt::format(
        output.type->is_one_tensor()
            ? fmt::runtime(
                  "  DenseTensor {0}_inferred_;\n  MetaTensor {0}_meta_(&{0}_inferred_);\n")
            : fmt::runtime("  TensorArray {0}_inferred_;\n"),
        output.name);
  }
  code += fmt::format(
      "  {}({});\n", op.infer_meta,
      CommaList({Join(op.infer_meta_params, ", ", [&](int index) { return op.args[index].name; }),
                 Join(inferred, ", ", [](const Output& output) {
                   return "&" + output.name +
                          (output.type->is_one_tensor() ? "_meta_" : "_inferred_");
                 })}));
  for (const Output& output : op.outputs) {
    code += fmt::format(op.IsTouchedAtEntry(output)
                            ? fmt::runtime("  KernelCall::ExpectArray(\"{0}\", {0}, {1});\n")
                            : fmt::runtime("  call_.Output(\"{0}\", {0}, {0}_inferred_, {1});\n"),
                        output.name, FlagsOf(output, output.optional, "KernelCall::kOptional"));
  }
  return code + "  call_.Commit();\n}\n\n";
}

std::string RunFunction(const Op& op) {
  const std::string wanted = Join(op.outputs, " || ", [](const Output& output) {
    return output.type->is_tensor_list() ? "true" : output.name + " != nullptr";
  });
  const std::string body_args = CommaList(
      {"dev_ctx", Join(op.body_params, ", ", [&](int index) { return op.args[index].name; }),
       Join(op.outputs, ", ", [](const Output& output) { return output.name; })});
  const bool untyped = op.takes_all_dtypes();
  return fmt::format(
      "template <{typed}typename Context>\n"
      "[[gnu::noinline]] void Run{name}(const Context& dev_ctx, DataType dtype_, {params}) {{\n"
      "  dev_ctx.ThrowPendingError();\n"
      "  try {{\n"
      "    Prepare{name}(&dev_ctx, dtype_, {args});\n"
      "    if ({wanted}) impl::{name}{t}({body_args});\n"
      "  }} catch (EnforceNotMet& error_) {{\n"
      "    error_.AddContext(\"{op}\");\n"
      "    throw;\n"
      "  }}\n"
      "}}\n\n",
      fmt::arg("typed", untyped ? "" : "typename T, "), fmt::arg("t", untyped ? "" : "<T>"),
      fmt::arg("name", CamelCase(op.kernel)), fmt::arg("params", KernelParams(op)),
      fmt::arg("args", KernelArgs(op)), fmt::arg("wanted", wanted),
      fmt::arg("body_args", body_args), fmt::arg("op", op.name.text()));
}

std::string InferFunction(const Op& op) {
  return fmt::format(
      "void Infer{name}(const DeviceContext&, {params}) try {{\n"
      "  Prepare{name}(nullptr, DataType::UNDEFINED, {args});\n"
      "}} catch (EnforceNotMet& error_) {{\n"
      "  error_.AddContext(\"{op}\");\n"
      "  throw;\n"
      "}}\n\n",
      fmt::arg("name", CamelCase(op.kernel)), fmt::arg("params", KernelParams(op)),
      fmt::arg("args", KernelArgs(op)), fmt::arg("op", op.name.text()));
}

std::string InferKernel(const Op& op) {
  return fmt::format("Kernel Infer_{0}() {{ return EraseKernel(&Infer{1}, \"{0}\"); }}\n",
                     op.name.text(), CamelCase(op.kernel));
}

std::string KernelDefinition(const Op& op) {
  return fmt::format(
      "template <typename T, typename Context>\n"
      "void {}(const Context& dev_ctx, {}) {{\n  Run{}{}(dev_ctx, kDataTypeOf<T>, {});\n}}\n\n",
      op.cpp_kernel, KernelParams(op), CamelCase(op.kernel), op.takes_all_dtypes() ? "" : "<T>",
      KernelArgs(op));
}

// spell(context) for the CPU, and for the GPU in a build with CUDA.
template <typename Spell>
std::string ForBothContexts(Spell spell) {
  return fmt::format("{}#ifdef PHI_WITH_CUDA\n{}#endif\n", spell("CPU"), spell("GPU"));
}

std::string Instantiations(const Op& op) {
  return ForBothContexts([&](std::string_view backend) {
    return Join(op.dtypes, "", [&](const DataType* dtype) {
      return fmt::format("template void {0}<{1}, {2}Context>(const {2}Context&, {3});\n",
                         op.cpp_kernel, dtype->cpp, backend, KernelParamTypes(op));
    });
  });
}

std::string Registrations(const Op& op) {
  return ForBothContexts([&](std::string_view backend) {
    return Join(op.dtypes, "", [&](const DataType* dtype) {
      return fmt::format(
          "      {{\"{0}\", {{Backend::{1}, DataType::{2}}}, MakeKernel<&{3}<{4}, "
          "{1}Context>>}},\n",
          op.kernel, backend, dtype->enumerator, op.cpp_kernel, dtype->cpp);
    });
  });
}

std::string UnitName(std::string source) {
  source.resize(source.size() - std::string_view(".h").size());
  std::ranges::replace_if(source, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return source;
}

}  // namespace

void EmitKernelHeaders(const std::vector<Op>& ops, Files* files) {
  for (const Op& op : ops) {
    (*files)[KernelHeaderPath(op)] = CppHeader(
        {"phi/backends/cpu_context.h", "phi/backends/gpu_context.h", "phi/core/kernel_context.h"},
        fmt::format("{}\ntemplate <typename T, typename Context>\nPHI_API void {}(const Context& "
                    "dev_ctx, {});\n",
                    Comment(op.doc), op.cpp_kernel, KernelParams(op)));
  }
}

void EmitKernelSources(const std::vector<Op>& ops, Files* files) {
  std::map<std::string, std::vector<const Op*>> units;
  for (const Op& op : ops) units[UnitName(op.source)].push_back(&op);

  std::string declarations;
  std::string calls;
  for (const auto& [unit, members] : units) {
    std::vector<std::string> includes = {"phi/core/kernel_call.h", "phi/core/kernel_registry.h",
                                         "phi/core/meta_tensor.h"};
    for (const Op* op : members)
      includes.insert(includes.end(), {op->source, KernelHeaderPath(*op)});
    const auto each = [&members = members](auto spell) {
      return Join(members, "", [&](const Op* op) { return spell(*op); });
    };
    const std::string function = fmt::format("void Register_{}(KernelFactory& factory)", unit);
    (*files)["src/kernels/" + unit + ".cc"] = CppSource(
        includes, fmt::format("namespace {{\n\n{}{}}}  // namespace\n\n{}{}\n{} {{\n"
                              "  static constexpr KernelRegistration kTable[] = {{\n{}  }};\n"
                              "  for (const auto& [name, key, make] : kTable) "
                              "factory.Register(name, key, make());\n}}\n",
                              each(PrepareFunction), each(RunFunction) + each(InferFunction),
                              each(InferKernel) + each(KernelDefinition), each(Instantiations),
                              function, each(Registrations)));
    declarations += function + ";\n";
    calls += fmt::format("  Register_{}(factory);\n", unit);
  }
  (*files)["src/register_kernels.cc"] = CppSource(
      {"phi/core/kernel_factory.h"},
      fmt::format(
          "{}\nvoid RegisterGeneratedKernels([[maybe_unused]] KernelFactory& factory) {{\n{}}}\n",
          declarations, calls));
}

}  // namespace phi_codegen
