#pragma once

#include "phi/infermeta/creation.h"
#include "phi/kernels/funcs/progression.h"

namespace phi::inline v1::impl {

template <typename T, typename Context>
void Arange(const Context& dev_ctx, const Scalar& start, const Scalar& step, DenseTensor* out) {
  using Number = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
  using C = typename funcs::Progression<T>::C;
  if (out->numel() > 0)
    funcs::WriteProgression<T>(
        dev_ctx, {static_cast<C>(start.to<Number>()), static_cast<C>(step.to<Number>())}, out);
}

}  // namespace phi::inline v1::impl
