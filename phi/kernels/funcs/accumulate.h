#pragma once

#include "phi/backends/cpu_context.h"
#include "phi/backends/gpu_context.h"
#include "phi/common/macros.h"
#include "phi/kernels/funcs/reduce_job.h"

// Sums in every dtype. Integers wrap, and a sum of bools that is stored as bool is their logical
// or.
namespace phi::inline v1::funcs {

// A dtype that adds up the same way: for a complex number, that of its parts.
constexpr DataType AddableTypeOf(DataType dtype) {
  switch (dtype) {
    case DataType::COMPLEX64:
      return DataType::FLOAT32;
    case DataType::COMPLEX128:
      return DataType::FLOAT64;
    case DataType::UINT16:
      return DataType::INT16;
    case DataType::UINT32:
      return DataType::INT32;
    case DataType::UINT64:
      return DataType::INT64;
    default:
      return dtype;
  }
}

// For tensors of one shape and dtype. The destination may be `x`.
template <typename Context>
PHI_API void AddPair(const Context& context, const DenseTensor& destination, const DenseTensor& x,
                     const DenseTensor& y);

// Sums `source` over the axes along which `destination`, of the same dtype, broadcasts to it.
template <typename Context>
PHI_API void SumTo(const Context& context, const DenseTensor& destination,
                   const DenseTensor& source);

// Sums the job's one operand, of a dtype that kernels compute with: integers in int64, and floats
// in float or, if either side is float64, in double.
template <typename Context>
PHI_API void RunSum(const Context& context, ReduceJob& job, DataType dtype);

}  // namespace phi::inline v1::funcs
