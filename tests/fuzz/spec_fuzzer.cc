// Any text is generated from, or refused with a SpecError. With PHI_FUZZ_FORMULA the text is the
// formula of an entry that is otherwise sound.

#include <cstdint>
#include <string>

#include "codegen/emit.h"

namespace {

std::string SpecOf(std::string_view text) {
#ifdef PHI_FUZZ_FORMULA
  return "- op: f\n  args: (Tensor x, Tensor y, float a = 1, bool b = true)\n"
         "  output: Tensor(out)\n  backward: auto\n  formula: |\n    " +
         std::string(text);
#else
  return std::string(text);
#endif
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const phi_codegen::SourceFile source("ops.yaml",
                                         SpecOf({reinterpret_cast<const char*>(data), size}));
    phi_codegen::EmitAll(phi_codegen::ReadSpec(source), phi_codegen::kBuiltinPack);
  } catch (const phi_codegen::SpecError&) {
    return 0;
  }
  return 0;
}
