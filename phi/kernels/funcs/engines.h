#pragma once

#include "phi/backends/cpu_context.h"
#include "phi/backends/gpu_context.h"
#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/funcs/reduce_job.h"

// The elementwise and reduce engines' entries. The definitions are in cpu/*.h, and in gpu/*.cuh,
// from which a .cu file instantiates them for the functors in use.
namespace phi::inline v1::funcs {

// The loop has at least one axis, and no empty one.
template <typename Functor>
void RunMap(const CPUContext& context, const OperandLoop& loop, const Functor& functor);
template <typename Functor>
void RunMap(const GPUContext& context, const OperandLoop& loop, const Functor& functor);

template <typename Program>
void RunReduce(const CPUContext& context, ReduceJob& job, const Program& program);
template <typename Program>
void RunReduce(const GPUContext& context, ReduceJob& job, const Program& program);

}  // namespace phi::inline v1::funcs

#define PHI_INSTANTIATE_MAP(...) \
  template void funcs::RunMap(const GPUContext&, const funcs::OperandLoop&, const __VA_ARGS__&)
#define PHI_INSTANTIATE_REDUCE(...) \
  template void funcs::RunReduce(const GPUContext&, funcs::ReduceJob&, const __VA_ARGS__&)
