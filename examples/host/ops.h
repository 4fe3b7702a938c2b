#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "phi/core/op_schema.h"

namespace tiny {

using Tensor = phi::DenseTensor;
using Tensors = std::map<std::string, Tensor>;
using Attributes = std::map<std::string, phi::Attribute>;

// Keyed by the names in a schema, which are all that ties an op to its gradient.
struct Arguments {
  Tensors inputs;
  Attributes attributes;
};

// Names the inputs, and adds the defaults of the attributes that are not given.
Arguments Bind(const phi::OpSchema& op, const std::vector<Tensor>& inputs, Attributes attributes);

// Runs the op on those arguments that it names. It fills the entries that `outputs` has, and skips
// its other outputs. Lists of tensors are beyond this host.
void Launch(const phi::DeviceContext& context, const phi::OpSchema& op, const Arguments& arguments,
            Tensors& outputs);

// The first output of the op with this name.
Tensor Call(const phi::DeviceContext& context, std::string_view name,
            const std::vector<Tensor>& inputs, Attributes attributes = {});

}  // namespace tiny
