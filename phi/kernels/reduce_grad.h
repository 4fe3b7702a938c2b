#pragma once

#include "phi/infermeta/reduce.h"
#include "phi/kernels/funcs/cast.h"
#include "phi/kernels/funcs/reduce_programs.h"
#include "phi/kernels/map.h"
#include "phi/kernels/reduction.h"

// The gradients of reductions over axes. None reads `out`: they reduce x again, which counts ties
// and finds zeros, and for a half type keeps the precision that `out` has lost.
namespace phi::inline v1::impl {

template <typename T, typename Context>
void MeanGrad(const Context& dev_ctx, const DenseTensor& out_grad, const IntArray& axis,
              bool reduce_all, DenseTensor* x_grad) {
  const ReduceAxes axes(x_grad->dims(), axis, reduce_all);
  const DenseTensor spread = axes.WithAllAxes(out_grad);
  funcs::Map(dev_ctx, funcs::Divided<T>{{}, static_cast<funcs::ComputeType<T>>(axes.count())},
             {{x_grad}, {&spread}});
}

template <typename T, typename Context>
void SumGrad(const Context& dev_ctx, const DenseTensor& out_grad, const IntArray& axis,
             bool reduce_all, DenseTensor* x_grad) {
  funcs::Cast(dev_ctx, *x_grad, ReduceAxes(x_grad->dims(), axis, reduce_all).WithAllAxes(out_grad));
}

#define PHI_REDUCE_GRAD(Name, ...)                                                       \
  template <typename T, typename Context>                                                \
  void Name(const Context& dev_ctx, const DenseTensor& x, const DenseTensor& out_grad,   \
            const IntArray& axis, bool reduce_all, DenseTensor* x_grad) {                \
    const ReduceAxes axes(x.dims(), axis, reduce_all);                                   \
    const DenseTensor spread = axes.WithAllAxes(out_grad);                               \
    funcs::ReduceAndSpread(dev_ctx, funcs::__VA_ARGS__{}, axes, {&x, &spread}, *x_grad); \
  }
PHI_REDUCE_GRAD(MaxGrad, ExtremeGrad<T, true>)
PHI_REDUCE_GRAD(AmaxGrad, ExtremeGrad<T, true>)
PHI_REDUCE_GRAD(MinGrad, ExtremeGrad<T, false>)
PHI_REDUCE_GRAD(AminGrad, ExtremeGrad<T, false>)
PHI_REDUCE_GRAD(ProdGrad, ProductGrad<T>)
PHI_REDUCE_GRAD(LogsumexpGrad, Softmax<T, T>)
#undef PHI_REDUCE_GRAD

}  // namespace phi::inline v1::impl
