#pragma once

#include <string>

#include "codegen/source_file.h"

namespace phi_codegen {

// Fails if the YAML would be too large with its aliases written out. It builds no tree, which takes
// hundreds of bytes a value. Faults of syntax are thrown as yaml-cpp's exceptions.
void ExpectBoundedExpansion(const SourceFile& file, const std::string& yaml);

}  // namespace phi_codegen
