
#include <cstdio>
#include <exception>
#include <filesystem>
#include <optional>
#include <span>

#include "codegen/emit.h"
#include "codegen/files.h"
#include "codegen/selection.h"

namespace phi_codegen {
namespace {

struct Options {
  std::string spec;
  std::filesystem::path folder;
  std::string pack = kBuiltinPack;
  std::vector<std::string> only;
};

std::optional<Options> ReadOptions(std::span<char*> arguments) {
  if (arguments.size() < 2 || arguments.size() % 2 != 0) return std::nullopt;
  Options options = {.spec = arguments[0], .folder = arguments[1], .only = {}};
  for (size_t i = 2; i < arguments.size(); i += 2) {
    const std::string_view flag = arguments[i];
    if (flag != "--pack" && flag != "--only") return std::nullopt;
    (flag == "--pack" ? options.pack : options.only.emplace_back()) = arguments[i + 1];
  }
  return options;
}

// Nothing is written until the whole spec has been accepted.
void Generate(const Options& options) {
  const SourceFile source = SourceFile::Read(options.spec);
  std::vector<Op> ops = ReadSpec(source);
  if (!options.only.empty()) KeepOnly(options.only, options.spec, &ops);
  WriteFiles(options.folder, EmitAll(ops, options.pack));
}

}  // namespace
}  // namespace phi_codegen

int main(int argc, char** argv) {
  try {
    const auto options = phi_codegen::ReadOptions({argv + 1, argv + argc});
    if (!options) {
      std::fputs("usage: phi-codegen OPS_YAML OUTPUT_FOLDER [--pack NAME] [--only OP]...\n",
                 stderr);
      return 2;
    }
    phi_codegen::Generate(*options);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
