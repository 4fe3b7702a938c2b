#pragma once

#include <span>

#include "phi/backends/cpu_context.h"
#include "phi/backends/gpu_context.h"
#include "phi/kernels/funcs/reduce_job.h"

namespace phi::inline v1::funcs {

// The sum of one or more tensors of the destination's shape and dtype, rounded once.
template <typename Context>
PHI_API void AddAll(const Context& context, const DenseTensor& destination,
                    std::span<const DenseTensor* const> sources);

// The same for contiguous arrays of a dtype that Cast() takes.
struct ArraySum {
  DataType dtype;
  int64_t count;
  std::byte* destination;
  std::span<const std::byte* const> sources;
};

void RunArraySum(const CPUContext& context, const ArraySum& job);
void RunArraySum(const GPUContext& context, const ArraySum& job);

// Runs a sum of few terms as that of as many arrays, if its layout allows. Returns whether it did.
bool SumAsArrays(const GPUContext& context, const ReduceJob& job);

}  // namespace phi::inline v1::funcs
