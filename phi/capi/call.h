#pragma once

#include <span>
#include <vector>

#include "phi/capi/phi.h"
#include "phi/core/op_schema.h"

namespace phi::inline v1::capi {

// What a PhiOp points to.
struct Op {
  explicit Op(const OpSchema& schema);
  Op(const Op&) = delete;

  const OpSchema& schema;
  const KernelSet& kernels;
  std::vector<PhiParam> params;
  PhiOp described;
};

std::vector<PhiShape> Infer(const Op& op, std::span<const PhiValue> args);
void Run(const Op& op, std::span<const PhiValue> args, std::span<const PhiValue> outputs,
         void* stream);
void Wait(DLDevice device, void* stream);

}  // namespace phi::inline v1::capi
