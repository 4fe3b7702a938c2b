#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "codegen/field.h"
#include "codegen/literal.h"
#include "codegen/types.h"

namespace phi_codegen {

struct Formula;

struct Arg {
  std::string name;
  const ArgType* type = nullptr;
  std::optional<Literal> default_value;
  bool optional = false;
  bool shape_only = false;
  // May be the very same view as an output.
  bool in_place = false;
  // The C++ and Python functions take a number or another dtype here too.
  bool promoted = false;
};

struct Output {
  std::string name;
  const ArgType* type = nullptr;
  bool optional = false;
  bool in_place = false;
  // Indices into Op::args, or -1: the input that the op's in-place form overwrites, and the
  // argument whose length or value is a Tensor[] output's length.
  int overwrites = -1;
  int counted_by = -1;
  // If that is a tensor, the attribute that names the axis to count along.
  int counted_along = -1;
};

// One checked entry of ops.yaml.
struct Op {
  Field name;
  std::string doc;
  std::string formula_text;
  bool is_gradient = false;
  // `input_count` tensors, then attributes, then perhaps optional tensors.
  std::vector<Arg> args;
  int input_count = 0;
  std::vector<Output> outputs;
  std::vector<const DataType*> dtypes;

  // The names in KernelFactory and in C++.
  std::string kernel;
  std::string cpp_kernel;
  // The header that holds impl::<Kernel> and declares the InferMeta function.
  std::string source;
  std::string infer_meta;
  // Indices into args.
  std::vector<int> infer_meta_params;
  std::vector<int> body_params;

  // The kernel's dtype: the first of these that is set. The first two are indices into args.
  int dtype_attribute = -1;
  int dtype_input = -1;
  const DataType* fixed_dtype = nullptr;

  // The attribute that names the only entry of its TensorArrays that the op touches, or -1.
  int entry = -1;

  Field backward;
  // Null for a hand-written kernel.
  std::shared_ptr<const Formula> formula;

  // A kernel for every dtype only moves bytes, so its body is not instantiated for each.
  bool takes_all_dtypes() const { return dtypes.size() == AllDataTypes().size(); }
  template <typename Item>
  bool IsTouchedAtEntry(const Item& item) const {
    return entry >= 0 && item.type->is_tensor_array();
  }
  bool has_in_place_form() const {
    return std::ranges::any_of(outputs,
                               [](const Output& output) { return output.overwrites >= 0; });
  }
};

// Throws SpecError at the first fault. The ops refer to `file`.
std::vector<Op> ReadSpec(const SourceFile& file);

}  // namespace phi_codegen
