#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "phi/common/macros.h"
#include "phi/core/kernel_context.h"
#include "phi/core/kernel_factory.h"

// The entries of ops.yaml as data, for hosts that bind every op with one piece of code. Arguments
// are numbered through the inputs and on through the attributes; -1 is none.
namespace phi::inline v1 {

enum class TensorKind : uint8_t { kTensor, kTensorList, kTensorArray };

struct InputSchema {
  const char* name;
  TensorKind kind;
  bool optional;
  bool shape_only;
  // The inputs that have this go through a Promotion together.
  bool promoted;
};

struct AttributeSchema {
  const char* name;
  // Holds the attribute's type, and its default if it has one.
  Attribute prototype;
  bool has_default;
};

struct OutputSchema {
  const char* name;
  TensorKind kind;
  bool optional;
  // The input that the op's in-place form overwrites with this output.
  int overwrites;
  // The argument whose length or value is the length of a kTensorList.
  int counted_by;
  // If `counted_by` is a tensor, the attribute that names the axis whose length it is.
  int counted_along;
};

struct PHI_API OpSchema {
  // For a call that has its inputs and attributes: the dtype that selects its kernel, and how many
  // tensors a kTensorList output needs.
  DataType KernelDataType(const KernelContext& call) const;
  size_t CountOf(const OutputSchema& output, const KernelContext& call) const;

  const char* name;
  const char* kernel;    // The name in KernelFactory.
  const char* backward;  // The gradient op's name, or empty.
  const char* doc;
  const char* formula;  // Empty unless the entry has one of its own.
  std::vector<InputSchema> inputs;
  std::vector<AttributeSchema> attributes;
  std::vector<OutputSchema> outputs;
  // The first of these that gives a dtype selects the kernel.
  int dtype_attribute;
  int dtype_input;
  DataType fixed_dtype;
  // How many of the last inputs follow the attributes in the op's signature. They are optional.
  int trailing_inputs;
  // The attribute that names the one entry of its TensorArrays that the op touches. An output
  // shares its other entries with the input that it overwrites.
  int entry;
  // Called like a kernel, on any context and with inputs that need no memory. It makes the kernel's
  // checks, and gives empty outputs their shapes, strides and dtypes. One that only the kernel can
  // size keeps no dtype.
  Kernel infer;
};

// The library's ops and then those of packs. Each lives as long as the process.
PHI_API std::vector<const OpSchema*> OpSchemas();
PHI_API const OpSchema& FindOpSchema(std::string_view name);

}  // namespace phi::inline v1
