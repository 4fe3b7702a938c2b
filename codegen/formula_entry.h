#pragma once

#include <vector>

#include "codegen/entry.h"
#include "codegen/spec.h"

namespace phi_codegen {

// Gives `op` its formula, and returns it followed by the ops that the entry implies.
std::vector<Op> ExpandFormula(const Entry& entry, Op op);

}  // namespace phi_codegen
