#pragma once

#include "codegen/entry.h"
#include "codegen/formula.h"

namespace phi_codegen {

// The op NAME_grad of an entry, from its formula and the names that the formula left in `scope`.
Op Gradient(const Entry& entry, const Op& op, Formula formula, Scope scope);

}  // namespace phi_codegen
