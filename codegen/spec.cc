#include "codegen/spec.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <numeric>

#include "codegen/entry.h"
#include "codegen/escape.h"
#include "codegen/formula_entry.h"
#include "codegen/signature.h"

namespace phi_codegen {
namespace {

const std::vector<std::string> kEntryKeys = {
    "op",         "backward_op", "forward",  "args",          "output",         "dtypes",
    "infer_meta", "kernel",      "backward", "optional",      "no_need_buffer", "intermediate",
    "inplace",    "doc",         "formula",  "backward_args", "bool_inputs",    "raw",
    "requires",   "reduce",      "entry"};

Field OneName(const Field& field) {
  Scanner scanner(field);
  Field name = scanner.ExpectName("a name");
  scanner.ExpectEnd();
  return name;
}

std::string OneLine(std::string text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  for (size_t at = 0; (at = text.find(kNoBreakSpace, at)) != std::string::npos;)
    text.replace(at, kNoBreakSpace.size(), " ");
  std::string line;
  for (const char c : text) {
    const bool blank = c == ' ' || std::iscntrl(static_cast<unsigned char>(c)) != 0;
    if (!blank || (!line.empty() && line.back() != ' ')) line += blank ? ' ' : c;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

std::vector<int> ReadParams(const Entry& entry, const Op& op) {
  std::vector<int> params(entry.Has("param") ? 0 : op.args.size());
  std::iota(params.begin(), params.end(), 0);
  for (const Field& name : entry.Names("param")) params.push_back(ArgIndex(op, name));
  return params;
}

void ReadFlags(const Entry& entry, Op* op) {
  for (const Field& name : entry.Names("optional")) {
    if (const auto output = std::ranges::find(op->outputs, name.text(), &Output::name);
        output != op->outputs.end()) {
      output->optional = true;
      continue;
    }
    Arg& input = op->args[InputIndex(*op, name)];
    if (!input.type->is_one_tensor())
      name.Fail("only a Tensor can be optional; pass an empty list instead");
    if (std::ranges::count(op->outputs, InputIndex(*op, name), &Output::counted_by) > 0)
      name.Fail("a tensor that gives a count cannot be optional");
    input.optional = true;
  }
  for (const Field& name : entry.Names("no_need_buffer"))
    op->args[InputIndex(*op, name)].shape_only = true;
  // They exist for the gradient alone, so a caller that needs none may pass null.
  for (const Field& name : entry.Names("intermediate"))
    op->outputs[OutputIndex(*op, name)].optional = true;
  if (entry.Has("inplace")) ReadInPlace(entry.Text("inplace"), op);
}

void ReadEntryIndex(const Field& name, Op* op) {
  op->entry = ArgIndex(*op, name);
  if (op->args[op->entry].type->cpp != "Scalar") name.Fail("'entry' must name a Scalar");
  for (const Output& output : op->outputs) {
    if (output.type->is_tensor_array() && output.overwrites < 0)
      name.Fail(fmt::format(
          "with 'entry', the TensorArray '{}' must be paired with an input under 'inplace'",
          output.name));
  }
}

void CheckTrailingInputs(const Entry& entry, const Op& op) {
  for (int index = op.input_count; index < std::ssize(op.args); ++index) {
    const Arg& arg = op.args[index];
    const bool is_last_or_before_tensor =
        index + 1 == std::ssize(op.args) || op.args[index + 1].type->is_tensor();
    if (!arg.type->is_tensor() ||
        (arg.optional && is_last_or_before_tensor && !entry.Has("formula")))
      continue;
    entry.Text("args").Fail(fmt::format(
        "the tensor '{}' must come before all attributes, or be optional and after them all",
        arg.name));
  }
}

// "x", "dtype", "dtype > x" or "DataType::FLOAT32".
void ReadDataTypeRule(const Field& field, Op* op) {
  Scanner scanner(field);
  if (scanner.Peek().text() == "DataType") {
    op->fixed_dtype = ReadDataTypeConstant(scanner);
  } else {
    const Field name = scanner.ExpectName("an argument");
    const int index = ArgIndex(*op, name);
    const ArgType& type = *op->args[index].type;
    if (type.kind != ValueKind::kDataType && !type.is_tensor())
      name.Fail("data_type must name a tensor or a DataType");
    (type.is_tensor() ? op->dtype_input : op->dtype_attribute) = index;
    if (!type.is_tensor() && scanner.Accept(">"))
      op->dtype_input = InputIndex(*op, scanner.ExpectName("an input"));
  }
  scanner.ExpectEnd();
}

// The first input whose values are read, or failing that the first DataType attribute.
void ChooseDataTypeRule(Op* op) {
  for (int index = 0; index < std::ssize(op->args); ++index) {
    const Arg& arg = op->args[index];
    if (arg.type->is_tensor() ? arg.optional || arg.shape_only
                              : arg.type->kind != ValueKind::kDataType)
      continue;
    (arg.type->is_tensor() ? op->dtype_input : op->dtype_attribute) = index;
    return;
  }
  op->name.Fail("no argument gives the kernel's dtype; set 'data_type' under 'kernel'");
}

std::string CppName(const Entry& entry, const std::string& key, const std::string& fallback) {
  if (!entry.Has(key)) return fallback;
  const Field name = OneName(entry.Text(key));
  if (std::isupper(name.text()[0]) == 0)
    name.Fail("a C++ function's name must start with a capital letter");
  return name.text();
}

void ReadKernel(const Entry& entry, Op* op) {
  const Entry kernel =
      entry.Child("kernel", {"func", "name", "param", "data_type", "backend", "source"});
  const Field func = kernel.Has("func") ? OneName(kernel.Text("func")) : op->name;
  CheckName(func);
  op->kernel = func.text();
  op->cpp_kernel = CppName(kernel, "name", CamelCase(op->kernel) + "Kernel");
  op->body_params = ReadParams(kernel, *op);
  kernel.Has("data_type") ? ReadDataTypeRule(kernel.Text("data_type"), op) : ChooseDataTypeRule(op);
  if (kernel.Has("backend")) {
    // The context decides where a kernel runs, so the rule is only checked.
    Scanner scanner(kernel.Text("backend"));
    do ArgIndex(*op, scanner.ExpectName("an argument"));
    while (scanner.Accept(">") || scanner.Accept(","));
    scanner.ExpectEnd();
  }
  if (kernel.Has("source")) {
    const Field source = kernel.Text("source");
    const auto in_path = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || c == '/' || c == '.' || c == '-';
    };
    if (!std::ranges::all_of(source.text(), in_path) || !source.text().ends_with(".h")) {
      source.Fail("source must be the path of a .h file, in letters, digits and _ - . /");
    }
    op->source = source.text();
  }

  const Entry infer_meta = entry.Child("infer_meta", {"func", "param"});
  op->infer_meta = CppName(infer_meta, "func", CamelCase(op->kernel) + "InferMeta");
  op->infer_meta_params = ReadParams(infer_meta, *op);
}

// An op would hide these in phi_kernels or phi_kernels.torch.
constexpr auto kPackageNames = std::to_array<std::string_view>(
    {"get_num_threads", "gpu_count", "load_ops", "set_num_threads", "torch", "vision", "wait"});

Op ReadOp(const Entry& entry) {
  Op op;
  op.is_gradient = entry.Has("backward_op");
  if (op.is_gradient && entry.Has("op"))
    entry.Key("op").Fail("an entry has either 'op' or 'backward_op'; start a new one with '-'");
  op.name = entry.Text(op.is_gradient ? "backward_op" : "op");
  CheckName(op.name);
  if (std::ranges::count(kPackageNames, op.name.text()) > 0) {
    op.name.Fail(
        fmt::format("the Python package has its own '{}'; choose another name", op.name.text()));
  }
  ReadArgs(entry.Text("args"), &op);
  ReadOutputs(entry.Text("output"), &op);
  ReadFlags(entry, &op);
  if (entry.Has("entry")) ReadEntryIndex(OneName(entry.Text("entry")), &op);
  CheckTrailingInputs(entry, op);
  // Paddle's entries have no dtypes.
  op.dtypes = ResolveDataTypes(entry.Has("dtypes") ? entry.Names("dtypes")
                                                   : std::vector{op.name.Renamed("floating")});
  if (op.dtypes.empty()) entry.Key("dtypes").Fail("'dtypes' must name at least one dtype");
  if (entry.Has("formula")) op.formula_text = OneLine(entry.Text("formula").text());
  if (entry.Has("doc")) op.doc = OneLine(entry.Text("doc").text());
  if (entry.Has("backward") && !entry.HasMapping("backward"))
    op.backward = OneName(entry.Text("backward"));
  ReadKernel(entry, &op);
  return op;
}

void RefuseDuplicates(const std::vector<Op>& ops) {
  std::map<std::string, const Op*> owners;
  for (const Op& op : ops) {
    for (const std::string& claim :
         {"op '" + op.name.text(), "kernel '" + op.kernel, "C++ name '" + op.cpp_kernel,
          "C++ name '" + CamelCase(op.kernel)}) {
      const auto [owner, is_new] = owners.emplace(claim, &op);
      if (!is_new)
        op.name.Fail(fmt::format("duplicate {}'; the first is on line {}", claim,
                                 owner->second->name.line()));
    }
  }
}

}  // namespace

std::vector<Op> ReadSpec(const SourceFile& file) {
  std::vector<Op> ops;
  std::vector<Field> forwards;
  for (const YAML::Node& node : LoadEntries(file)) {
    const Entry entry(file, node, kEntryKeys);
    if (entry.Has("formula")) {
      std::ranges::move(ExpandFormula(entry, ReadOp(entry)), std::back_inserter(ops));
    } else {
      for (const std::string key :
           {"backward_args", "bool_inputs", "raw", "requires", "reduce", "backward"}) {
        if (key == "backward" ? entry.HasMapping(key) : entry.Has(key))
          entry.Key(key).Fail(fmt::format("'{}' in this form needs a 'formula'", key));
      }
      ops.push_back(ReadOp(entry));
    }
    // Paddle repeats the forward op's whole signature here. Its name is all that matters.
    if (entry.Has("forward"))
      forwards.push_back(Scanner(entry.Text("forward")).ExpectName("the forward op's name"));
  }
  RefuseDuplicates(ops);

  std::map<std::string, Op*> by_name;
  for (Op& op : ops) by_name[op.name.text()] = &op;
  const auto find = [&](const Field& name) -> Op& {
    if (!by_name.contains(name.text())) name.FailUnknown("op", KeysOf(by_name));
    return *by_name[name.text()];
  };
  for (const Field& forward : forwards) find(forward);
  const auto own_header = [](const Op& op) {
    return fmt::format("phi/kernels/{}.h", op.name.text());
  };
  for (Op& op : ops) {
    if (op.backward.empty()) continue;
    if (op.source.empty()) op.source = own_header(op);
    if (Op& gradient = find(op.backward); gradient.source.empty()) gradient.source = op.source;
  }
  for (Op& op : ops) {
    if (op.source.empty()) op.source = own_header(op);
  }
  return ops;
}

}  // namespace phi_codegen
