#include "codegen/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "codegen/scanner.h"

namespace phi_codegen {
namespace {

constexpr size_t kMaxNameLength = 100;
constexpr size_t kMaxArgs = 64;

// Keywords of C++ and Python, and what generated code and the C library use.
constexpr std::string_view kReservedNames =
    " alignas alignof and and_eq as asm assert async auto await bitand bitor bool break case catch "
    "char"
    " char8_t char16_t char32_t class co_await co_return co_yield compl concept const const_cast "
    "consteval"
    " constexpr constinit continue decltype def default del delete dev_ctx do double dynamic_cast "
    "elif else"
    " enum errno except explicit export extern false finally float for friend from global goto if "
    "import in"
    " inline int int64_t is lambda long mutable namespace new noexcept nonlocal not not_eq nullptr "
    "operator"
    " or or_eq pass private protected public raise register reinterpret_cast requires return short "
    "signed"
    " size_t sizeof static static_assert static_cast struct switch template this thread_local "
    "throw true try"
    " typedef typeid typename union unsigned using virtual void volatile wchar_t while with xor "
    "xor_eq yield ";

template <typename Item>
int IndexOf(std::span<const Item> items, const Field& name, std::string_view kind) {
  std::vector<std::string> known;
  for (const Item& item : items) {
    if (item.name == name.text()) return static_cast<int>(known.size());
    known.push_back(item.name);
  }
  name.FailUnknown(kind, known);
}

void CheckNewName(const Op& op, const Field& name) {
  CheckName(name);
  if (op.args.size() + op.outputs.size() == kMaxArgs) {
    name.Fail(fmt::format("an op must have at most {} arguments and outputs", kMaxArgs));
  }
  if (std::ranges::count(op.args, name.text(), &Arg::name) +
          std::ranges::count(op.outputs, name.text(), &Output::name) >
      0) {
    name.Fail(fmt::format("the op already has an argument or output named '{}'", name.text()));
  }
}

void ReadArg(Scanner& scanner, Op* op) {
  Arg arg;
  arg.type = &ReadArgType(scanner);
  const Field name = scanner.ExpectName("the argument's name");
  CheckNewName(*op, name);
  arg.name = name.text();
  if (scanner.Accept("=")) arg.default_value = ReadLiteral(scanner, *arg.type);
  if (arg.type->is_tensor() && op->input_count == std::ssize(op->args)) ++op->input_count;
  if (!arg.type->is_tensor() && arg.name == "out")
    name.Fail("'out' names an output buffer, so an attribute cannot take it");
  op->args.push_back(arg);
}

void ReadCount(Scanner& scanner, const Op& op, Output* output) {
  scanner.Expect("{");
  const Field name = scanner.ExpectName("an argument, as in {x.size()}, {num} or {x.dims()[axis]}");
  output->counted_by = ArgIndex(op, name);
  const ArgType& type = *op.args[output->counted_by].type;
  if (type.is_list) {
    for (const std::string_view token : {".", "size", "(", ")"}) scanner.Expect(token);
  } else if (type.is_one_tensor() && scanner.Accept(".")) {
    for (const std::string_view token : {"dims", "(", ")", "["}) scanner.Expect(token);
    const Field axis = scanner.ExpectName("the attribute that names the axis");
    output->counted_along = ArgIndex(op, axis);
    if (!op.args[output->counted_along].type->is_one_integer())
      axis.Fail("an axis must be an int or an int64_t");
    scanner.Expect("]");
  } else if (!type.is_one_integer()) {
    name.Fail(
        fmt::format("a count must come from a list, an integer or an axis, got {}", type.spelling));
  }
  scanner.Expect("}");
}

}  // namespace

void CheckName(const Field& name) {
  const std::string& text = name.text();
  const bool snake_case =
      !text.empty() && std::islower(static_cast<unsigned char>(text[0])) != 0 &&
      text.back() != '_' &&
      text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
  if (!snake_case || text.size() > kMaxNameLength) {
    name.Fail(fmt::format(
        "a name must be lower_snake_case of at most {} characters, with no last '_', got '{}'",
        kMaxNameLength, text));
  }
  if (kReservedNames.find(" " + text + " ") != std::string_view::npos) {
    name.Fail(fmt::format("'{}' is reserved in C++ or Python; choose another name", text));
  }
}

int ArgIndex(const Op& op, const Field& name) { return IndexOf<Arg>(op.args, name, "argument"); }

int InputIndex(const Op& op, const Field& name) {
  std::vector<Arg> inputs = op.args;
  std::erase_if(inputs, [](const Arg& arg) { return !arg.type->is_tensor(); });
  IndexOf<Arg>(inputs, name, "input");
  return ArgIndex(op, name);
}

int OutputIndex(const Op& op, const Field& name) {
  return IndexOf<Output>(op.outputs, name, "output");
}

void ReadArgs(const Field& field, Op* op) {
  Scanner scanner(field);
  scanner.Expect("(");
  scanner.ReadList(")", [&] { ReadArg(scanner, op); });
  scanner.ExpectEnd();
}

void ReadOutputs(const Field& field, Op* op) {
  Scanner scanner(field);
  do {
    Field name = scanner.Peek().Renamed("out");
    Output output;
    output.type = &ReadArgType(scanner);
    if (!output.type->is_tensor()) name.Fail("an output must be a Tensor, Tensor[] or TensorArray");
    if (scanner.Accept("(")) {
      name = scanner.ExpectName("the output's name");
      scanner.Expect(")");
    }
    CheckNewName(*op, name);
    output.name = name.text();
    output.optional = op->is_gradient;
    if (output.type->is_tensor_list()) ReadCount(scanner, *op, &output);
    op->outputs.push_back(output);
  } while (scanner.Accept(","));
  scanner.ExpectEnd();
}

void ReadInPlace(const Field& field, Op* op) {
  Scanner scanner(field);
  do {
    scanner.Expect("(");
    const Field input_name = scanner.ExpectName("an input");
    scanner.Expect("->");
    const int index = InputIndex(*op, input_name);
    Output& output = op->outputs[OutputIndex(*op, scanner.ExpectName("an output"))];
    scanner.Expect(")");
    Arg& input = op->args[index];
    if (input.type != output.type || input.type->is_tensor_list() || input.optional ||
        input.in_place || output.in_place) {
      input_name.Fail(
          "an in-place pair must be a required Tensor or TensorArray and an output of that type, "
          "each named once");
    }
    output.overwrites = index;
    input.in_place = output.in_place = true;
  } while (scanner.Accept(","));
  scanner.ExpectEnd();
}

}  // namespace phi_codegen
