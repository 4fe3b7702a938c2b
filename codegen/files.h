#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace phi_codegen {

// Contents by path, relative to the output folder.
using Files = std::map<std::string, std::string>;

// Empty if there is no such file.
std::string ReadIfPresent(const std::filesystem::path& path);

// Also removes what an earlier run wrote, and this one does not.
void WriteFiles(const std::filesystem::path& folder, const Files& files);

}  // namespace phi_codegen
