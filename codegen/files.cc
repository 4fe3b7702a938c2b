#include "codegen/files.h"

#include <fmt/format.h>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

#include "codegen/spelling.h"

namespace phi_codegen {
namespace {

namespace fs = std::filesystem;

// Lists the files of the last run: for the build, and so that stale ones can be removed.
constexpr std::string_view kManifest = "manifest.txt";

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

}  // namespace

std::string ReadIfPresent(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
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

}  // namespace phi_codegen
