#pragma once

#include <span>
#include <string>

#include "phi/common/macros.h"
#include "phi/core/kernel_factory.h"
#include "phi/core/op_schema.h"

namespace phi::inline v1 {

// The build reads it from here.
inline constexpr const char* kVersion = "0.1.0";

// What the generator makes of one ops.yaml.
struct OpPack {
  // First in every version. A pack holds parts of the engines, so it suits no other.
  const char* version;
  const char* name;
  void (*register_kernels)(KernelFactory& factory);
  std::span<OpSchema (*const)()> schemas;
  // The source of a Python module with a function for each op.
  const char* python;
};

// Adds a pack's kernels and schemas for good, unless it is there already. Adds nothing if it
// throws, as it does if one of the names is taken.
PHI_API void RegisterOps(const OpPack& pack);
// The same for the library that phi_add_ops() built.
PHI_API const OpPack& LoadOps(const std::string& path);

namespace packs {
const OpPack& builtin();
}  // namespace packs

}  // namespace phi::inline v1
