#include "codegen/emit.h"
#include "codegen/escape.h"
#include "codegen/spelling.h"

namespace phi_codegen {
namespace {

std::string ResultType(const Op& op) {
  const std::string types = Join(op.outputs, ", ", [&](const Output& output) {
    const std::string_view array = op.input_count > 0 ? "Array" : "Any";
    return output.type->is_list ? fmt::format("list[{}]", array) : std::string(array);
  });
  return op.outputs.size() == 1 ? types : fmt::format("tuple[{}]", types);
}

}  // namespace

void EmitPython(const std::vector<Op>& ops, Files* files) {
  std::string names;
  std::string bindings;
  std::string stubs;
  for (const Op& op : ops) {
    for (const bool in_place : {false, true}) {
      if (in_place && !op.has_in_place_form()) continue;
      const std::string name = op.name.text() + (in_place ? "_" : "");
      const std::string doc = op.doc + (in_place ? " This form works in place." : "");
      names += fmt::format("    \"{}\",\n", name);
      // CPython reads a builtin's signature from this form of docstring.
      bindings += fmt::format(
          "{0} = _bind(\"{0}\", {1})\n", name,
          Quoted(fmt::format("{}({})\n--\n\n{}", name, PythonParams(op, in_place, false), doc)));
      stubs += fmt::format("\ndef {}({}) -> {}:\n    {}\n", name, PythonParams(op, in_place, true),
                           ResultType(op), Quoted(doc));
    }
  }
  (*files)["python/_ops.py"] =
      fmt::format("# {}\nfrom phi_kernels._core import bind as _bind\n\n__all__ = [\n{}]\n\n{}",
                  kGeneratedNote, names, bindings);
  (*files)["python/_ops.pyi"] = fmt::format(
      "# {}\nfrom collections.abc import Sequence\nfrom typing import Any\n\n"
      "from phi_kernels._types import Array, Buffers, DType, Integers, Number\n\n__all__ = "
      "[\n{}]\n{}",
      kGeneratedNote, names, stubs);
}

}  // namespace phi_codegen
