#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <span>
#include <sstream>

#include "codegen/emit.h"
#include "codegen/selection.h"
#include "codegen/spelling.h"

namespace phi_codegen {
namespace {

namespace fs = std::filesystem;

// Lists the files of the last run: for the build, and so that stale ones can be removed.
constexpr std::string_view kManifest = "manifest.txt";

std::string ReadIfPresent(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// An unchanged file keeps its time, so nothing that includes it is rebuilt.
void WriteIfChanged(const fs::path& path, const std::string& text) {
  if (fs::exists(path) && ReadIfPresent(path) == text) return;
  fs::create_directories(path.parent_path());
  const fs::path draft = fs::path(path) += ".tmp";
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  if (!file) throw std::runtime_error(fmt::format("phi-codegen: cannot write {}", path.string()));
  fs::rename(draft, path);
}

void WriteFiles(const fs::path& folder, const Files& files) {
  std::istringstream previous(ReadIfPresent(folder / kManifest));
  std::string manifest;
  for (const auto& [path, text] : files) {
    WriteIfChanged(folder / path, text);
    manifest += path + "\n";
  }
  for (std::string path; std::getline(previous, path);) {
    // A manifest that is not ours must not cost anyone a file.
    if (!files.contains(path) &&
        ReadIfPresent(folder / path).find(kGeneratedNote) != std::string::npos)
      fs::remove(folder / path);
  }
  WriteIfChanged(folder / kManifest, manifest);
}

struct Options {
  std::string spec;
  fs::path folder;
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
  const SourceFile source(options.spec);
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
