#pragma once

#include <string>

#include "codegen/formula.h"

namespace phi_codegen {

// The C++ statement that computes a node into the variable v<id>. It needs C, T and `failed`.
std::string StepCode(const Graph& graph, NodeId id);

// The op's functor: a template on the dtype and on the variant, one bit for each switch.
std::string FunctorCode(const Op& op);

}  // namespace phi_codegen
