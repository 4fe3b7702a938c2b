#pragma once

#include "phi/backends/cpu_context.h"
#include "phi/kernels/funcs/transposition.h"

namespace phi::inline v1::cpu {

void Transpose(const CPUContext& context, const funcs::Transposition& job);
void TransposeOnThisThread(Isa isa, const funcs::Transposition& job);

}  // namespace phi::inline v1::cpu
