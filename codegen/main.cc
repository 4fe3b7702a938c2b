#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "codegen/emit.h"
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

// Nothing is written until the whole spec has been accepted.
void Generate(const std::string& spec_path, const fs::path& folder) {
  const SourceFile source(spec_path);
  const std::vector<Op> ops = ReadSpec(source);
  Files files;
  for (const auto emit : {EmitKernelHeaders, EmitKernelSources, EmitFormulas, EmitApi, EmitSchemas,
                          EmitPython, EmitReference})
    emit(ops, &files);
  WriteFiles(folder, files);
}

}  // namespace
}  // namespace phi_codegen

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: phi-codegen OPS_YAML OUTPUT_FOLDER\n", stderr);
    return 2;
  }
  try {
    phi_codegen::Generate(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
