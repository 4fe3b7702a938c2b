#pragma once

#include "phi/infermeta/reduce.h"
#include "phi/kernels/funcs/reduce_programs.h"
#include "phi/kernels/reduction.h"

namespace phi::inline v1::impl {

template <typename T, typename Context>
void Softmax(const Context& dev_ctx, const DenseTensor& x, int axis, DenseTensor* out) {
  funcs::ReduceAndSpread(dev_ctx, funcs::Softmax<T>{}, {x.dims(), {axis}}, {&x}, *out);
}

template <typename T, typename Context>
void LogSoftmax(const Context& dev_ctx, const DenseTensor& x, int axis, DenseTensor* out) {
  funcs::ReduceAndSpread(dev_ctx, funcs::LogSoftmax<T>{}, {x.dims(), {axis}}, {&x}, *out);
}

template <typename T, typename Context>
void SoftmaxGrad(const Context& dev_ctx, const DenseTensor& out, const DenseTensor& out_grad,
                 int axis, DenseTensor* x_grad) {
  funcs::ReduceAndSpread(dev_ctx, funcs::SoftmaxGrad<T>{}, {out.dims(), {axis}}, {&out, &out_grad},
                         *x_grad);
}

template <typename T, typename Context>
void LogSoftmaxGrad(const Context& dev_ctx, const DenseTensor& out, const DenseTensor& out_grad,
                    int axis, DenseTensor* x_grad) {
  funcs::ReduceAndSpread(dev_ctx, funcs::LogSoftmaxGrad<T>{}, {out.dims(), {axis}},
                         {&out_grad, &out}, *x_grad);
}

}  // namespace phi::inline v1::impl
