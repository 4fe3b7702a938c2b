#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "codegen/spec.h"

namespace phi_codegen {

// Keeps the named ops, their gradients, and the ops whose kernels those call.
void KeepOnly(std::vector<std::string> names, const std::filesystem::path& spec,
              std::vector<Op>* ops);

}  // namespace phi_codegen
