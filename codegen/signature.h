#pragma once

#include "codegen/field.h"
#include "codegen/spec.h"

// The keys of an entry that are written like a C++ signature.
namespace phi_codegen {

// "(Tensor x, int axis = 0)"
void ReadArgs(const Field& field, Op* op);
// "Tensor", "Tensor(out), Tensor(index)" or "Tensor[](out){x.size()}"
void ReadOutputs(const Field& field, Op* op);
// "(x -> out), (a -> b)"
void ReadInPlace(const Field& field, Op* op);

// Fails unless the name is lower_snake_case and free in both C++ and Python.
void CheckName(const Field& name);

// Fail with the nearest name if there is none.
int ArgIndex(const Op& op, const Field& name);
int InputIndex(const Op& op, const Field& name);
int OutputIndex(const Op& op, const Field& name);

}  // namespace phi_codegen
