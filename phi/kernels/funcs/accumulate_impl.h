#pragma once

#include "phi/kernels/funcs/accumulate.h"
#include "phi/kernels/funcs/add_all.h"
#include "phi/kernels/funcs/cast.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/engines.h"
#include "phi/kernels/funcs/operands.h"
#include "phi/kernels/funcs/reduce_programs.h"

namespace phi::inline v1::funcs {

template <typename T>
struct AddPairFunctor : FunctorShape<ComputeType<T>, 1, T, T, T> {
  using C = ComputeType<T>;
  PHI_INLINE void operator()(C* out, const C* in, bool& /*failed*/) const {
    out[0] = math::Add(in[0], in[1]);
  }
};

// A complex number becomes an axis of two reals.
inline DataType AsAddable(DataType dtype, std::initializer_list<int> operands, OperandLoop* loop) {
  if (IsComplex(dtype)) {
    auto& parts = loop->axes[loop->rank++] = {2, {}};
    for (const int operand : operands) parts.stride[operand] = SizeOf(dtype) / 2;
  }
  return AddableTypeOf(dtype);
}

template <typename Context>
void AddPair(const Context& context, const DenseTensor& destination, const DenseTensor& x,
             const DenseTensor& y) {
  if (x.numel() == 0) return;
  OperandLoop loop = LoopOver(x.dims(), {&destination}, {&x, &y});
  VisitDataType(AsAddable(x.dtype(), {0, 1, 2}, &loop), [&]<typename T>(std::type_identity<T>) {
    if constexpr (kIsCastable<T>) RunMap(context, FollowOutput(loop, 0), AddPairFunctor<T>{});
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
  if (source.dims() == destination.dims() && source.dtype() == destination.dtype())
    return Copy(context, destination, source);
  if (IsFloat8(source.dtype())) {
    const DenseTensor sums = context.Empty(DataType::FLOAT32, destination.dims());
    SumTo(context, sums, CastTo(context, source, DataType::FLOAT32));
    return Cast(context, destination, sums);
  }
  ReduceJob job = {LoopOver(source.dims(), {}, {&source})};
  Attach(&job.loop, kTotals, destination);
  job.dtype = AsAddable(source.dtype(), {0, kTotals}, &job.loop);
  if constexpr (Context::kBackend == Backend::GPU) {
    if (SumAsArrays(context, job)) return;
  }
  RunSum(context, job, job.dtype);
}

}  // namespace phi::inline v1::funcs
