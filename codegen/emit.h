#pragma once

#include <string>
#include <vector>

#include "codegen/files.h"
#include "codegen/spec.h"

namespace phi_codegen {

// The library's own ops.
inline constexpr const char* kBuiltinPack = "builtin";

inline std::string ApiHeaderPath(const std::string& pack) {
  return pack == kBuiltinPack ? "phi/api.h" : "phi/packs/" + pack + ".h";
}

// phi/kernels/NAME_kernel.h
void EmitKernelHeaders(const std::vector<Op>& ops, Files* files);
// src/kernels/*.cc, one for each source header, and src/register_kernels.cc
void EmitKernelSources(const std::vector<Op>& ops, Files* files);
// phi/kernels/functors/NAME.h; formulas/NAME.h, with InferMeta and bodies; the GPU instantiations
void EmitFormulas(const std::vector<Op>& ops, Files* files);
// The header at ApiHeaderPath(), and src/api.cc
void EmitApi(const std::vector<Op>& ops, const std::string& pack, Files* files);
// src/op_pack.cc, with the schemas. It follows EmitPython().
void EmitPack(const std::vector<Op>& ops, const std::string& pack, Files* files);
// python/_ops.py and its stub
void EmitPython(const std::vector<Op>& ops, Files* files);
// python/torch/_table.py, which describes the ops, and _ops.py, their functions
void EmitTorch(const std::vector<Op>& ops, Files* files);
// docs/ops.md
void EmitReference(const std::vector<Op>& ops, Files* files);

inline Files EmitAll(const std::vector<Op>& ops, const std::string& pack) {
  Files files;
  for (const auto emit :
       {EmitKernelHeaders, EmitKernelSources, EmitFormulas, EmitPython, EmitTorch, EmitReference})
    emit(ops, &files);
  EmitApi(ops, pack, &files);
  EmitPack(ops, pack, &files);
  return files;
}

}  // namespace phi_codegen
