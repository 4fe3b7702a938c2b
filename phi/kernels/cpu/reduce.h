#pragma once

#include "phi/kernels/cpu/program_loops.h"
#include "phi/kernels/funcs/engines.h"

// The reduce engine.
namespace phi::inline v1::cpu {

PHI_API void RunReduceBlocks(const CPUContext& context, funcs::ReduceJob& job,
                             const BlockProgram& program);

}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

template <typename Program>
void RunReduce(const CPUContext& context, ReduceJob& job, const Program& program) {
  cpu::RunReduceBlocks(context, job, cpu::LoopsOf(program, context.isa()));
}

}  // namespace phi::inline v1::funcs
