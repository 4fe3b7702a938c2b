#pragma once

#include <map>
#include <string>
#include <vector>

#include "codegen/spec.h"

namespace phi_codegen {

// Contents by path, relative to the output folder.
using Files = std::map<std::string, std::string>;

// phi/kernels/NAME_kernel.h
void EmitKernelHeaders(const std::vector<Op>& ops, Files* files);
// src/kernels/*.cc, one for each source header, and src/register_kernels.cc
void EmitKernelSources(const std::vector<Op>& ops, Files* files);
// phi/kernels/functors/NAME.h; formulas/NAME.h, with InferMeta and bodies; the GPU instantiations
void EmitFormulas(const std::vector<Op>& ops, Files* files);
// phi/api.h and src/api.cc
void EmitApi(const std::vector<Op>& ops, Files* files);
// src/op_schemas.cc
void EmitSchemas(const std::vector<Op>& ops, Files* files);
// python/_ops.py and its stub
void EmitPython(const std::vector<Op>& ops, Files* files);
// docs/ops.md
void EmitReference(const std::vector<Op>& ops, Files* files);

}  // namespace phi_codegen
