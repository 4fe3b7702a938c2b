#pragma once

#include "phi/kernels/funcs/accumulate.h"
#include "phi/kernels/funcs/cast.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/engines.h"
#include "phi/kernels/funcs/operands.h"
#include "phi/kernels/funcs/reduce_programs.h"

namespace phi::inline v1::funcs {

template <typename T>
struct AddIntoFunctor : FunctorShape<ComputeType<T>, 1, T, T, T> {
  using C = ComputeType<T>;
  PHI_INLINE void operator()(C* out, const C* in, bool& /*failed*/) const {
    out[0] = math::Add(in[0], in[1]);
  }
};

// Returns a dtype that adds up the same way. A complex number becomes an axis of two reals.
inline DataType AsAddable(DataType dtype, std::initializer_list<int> operands, OperandLoop* loop) {
  if (IsComplex(dtype)) {
    auto& parts = loop->axes[loop->rank++] = {2, {}};
    for (const int operand : operands) parts.stride[operand] = SizeOf(dtype) / 2;
  }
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

template <typename Context>
void AddInto(const Context& context, const DenseTensor& destination, const DenseTensor& source) {
  if (source.numel() == 0) return;
  OperandLoop loop = LoopOver(source.dims(), {&destination}, {&destination, &source});
  VisitDataType(AsAddable(source.dtype(), {0, 1, 2}, &loop),
                [&]<typename T>(std::type_identity<T>) {
                  if constexpr (kIsCastable<T>)
                    RunMap(context, FollowOutput(loop, 0), AddIntoFunctor<T>{});
                });
}

template <typename Context>
void RunSum(const Context& context, ReduceJob& job, DataType dtype) {
  VisitDataType(dtype, [&]<typename T>(std::type_identity<T>) {
    if constexpr (kIsCastable<T> && std::is_integral_v<T>) {
      RunReduce(context, job, Sums<T>{});
    } else if constexpr (kIsCastable<T> && sizeof(T) > 1) {
      job.dtype == DataType::FLOAT64 ? RunReduce(context, job, Elements<T, Sum<double>>{})
                                     : RunReduce(context, job, Sums<T>{});
    }
  });
}

template <typename Context>
void SumTo(const Context& context, const DenseTensor& destination, const DenseTensor& source) {
  if (source.numel() == 0) return Zero(context, destination);
  if (source.dtype() == DataType::FLOAT8_E4M3FN || source.dtype() == DataType::FLOAT8_E5M2) {
    const DenseTensor sums = context.Empty(DataType::FLOAT32, destination.dims());
    SumTo(context, sums, CastTo(context, source, DataType::FLOAT32));
    return Cast(context, destination, sums);
  }
  ReduceJob job = {LoopOver(source.dims(), {}, {&source})};
  Attach(&job.loop, kTotals, destination);
  job.dtype = AsAddable(source.dtype(), {0, kTotals}, &job.loop);
  RunSum(context, job, job.dtype);
}

}  // namespace phi::inline v1::funcs
