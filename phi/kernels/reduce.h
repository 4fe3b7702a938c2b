#pragma once

#include "phi/infermeta/reduce.h"
#include "phi/kernels/funcs/accumulate.h"
#include "phi/kernels/funcs/cast.h"
#include "phi/kernels/funcs/reduce_programs.h"
#include "phi/kernels/funcs/word.h"
#include "phi/kernels/reduction.h"

// Reductions over axes.
namespace phi::inline v1::impl {

template <typename Context>
void SumOver(const Context& dev_ctx, const DenseTensor& x, const ReduceAxes& axes, bool is_mean,
             const DenseTensor& out) {
  funcs::ReduceWith(dev_ctx, axes, {}, {&x}, out, is_mean && IsFloating(out.dtype()) ? NAN : 0,
                    [&](funcs::ReduceJob& job) {
                      job.divisor = is_mean ? axes.count() : 1;
                      funcs::RunSum(dev_ctx, job, x.dtype());
                    });
}

template <typename T, typename Context>
void SumRaw(const Context& dev_ctx, const DenseTensor& x, const IntArray& axis, bool reduce_all,
            DenseTensor* out) {
  // The terms are converted first. That takes a pass of its own only where it can change them.
  const DataType dtype = out->dtype();
  const bool keeps_terms =
      dtype == x.dtype() ||
      (std::is_integral_v<T> ? dtype != DataType::BOOL && (sizeof(T) < 8 || !IsFloating(dtype))
                             : IsFloating(dtype) && SizeOf(dtype) > SizeOf(x.dtype()));
  SumOver(dev_ctx, keeps_terms ? x : funcs::CastTo(dev_ctx, x, dtype), {x.dims(), axis, reduce_all},
          false, *out);
}

template <typename T, typename Context>
void Sum(const Context& dev_ctx, const DenseTensor& x, const IntArray& axis, DenseTensor* out) {
  SumRaw<T>(dev_ctx, x, axis, false, out);
}

template <typename T, typename Context>
void Mean(const Context& dev_ctx, const DenseTensor& x, const IntArray& axis, DenseTensor* out) {
  SumOver(dev_ctx, x, {x.dims(), axis}, true, *out);
}

template <typename T, typename Context>
void Prod(const Context& dev_ctx, const DenseTensor& x, const IntArray& axis, bool reduce_all,
          DenseTensor* out) {
  funcs::Reduce(dev_ctx, funcs::Products<T>{}, {x.dims(), axis, reduce_all}, {&x}, *out);
}

template <typename T, typename Context>
void Logsumexp(const Context& dev_ctx, const DenseTensor& x, const IntArray& axis, bool reduce_all,
               DenseTensor* out) {
  funcs::Reduce(dev_ctx, funcs::LogSumExp<T>{}, {x.dims(), axis, reduce_all}, {&x}, *out);
}

template <typename T, bool kIsAny, typename Context>
void Truth(const Context& dev_ctx, const DenseTensor& x, const IntArray& axis, DenseTensor* out) {
  using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, funcs::Word<sizeof(T)>>;
  constexpr Bits kMask = std::numeric_limits<Bits>::max() >> (std::is_integral_v<T> ? 0 : 1);
  funcs::Reduce(dev_ctx, funcs::Truths<Bits, kIsAny>{{}, kMask}, {x.dims(), axis}, {&x}, *out);
}

// Each op that has a twin with the opposite sense.
#define PHI_EXTREME_OPS(Name, name, Truthful, kIsMax)                                            \
  template <typename T, typename Context>                                                        \
  void Name##Raw(const Context& dev_ctx, const DenseTensor& x, const IntArray& axis,             \
                 bool reduce_all, DenseTensor* out) {                                            \
    funcs::Reduce(dev_ctx, funcs::Extremes<T, kIsMax>{}, {x.dims(), axis, reduce_all}, {&x},     \
                  *out);                                                                         \
  }                                                                                              \
  template <typename T, typename Context>                                                        \
  void Name(const Context& dev_ctx, const DenseTensor& x, const IntArray& axis,                  \
            DenseTensor* out) {                                                                  \
    Name##Raw<T>(dev_ctx, x, axis, false, out);                                                  \
  }                                                                                              \
  template <typename T, typename Context>                                                        \
  void A##name(const Context& dev_ctx, const DenseTensor& x, const IntArray& axis,               \
               DenseTensor* out) {                                                               \
    Name##Raw<T>(dev_ctx, x, axis, false, out);                                                  \
  }                                                                                              \
  template <typename T, typename Context>                                                        \
  void Arg##name(const Context& dev_ctx, const DenseTensor& x, const Scalar& axis, bool flatten, \
                 DenseTensor* out) {                                                             \
    funcs::Reduce(dev_ctx, funcs::ArgExtremes<T, kIsMax>{},                                      \
                  ArgExtremeAxes(x.dims(), axis, flatten), {&x}, *out);                          \
  }                                                                                              \
  template <typename T, typename Context>                                                        \
  void Truthful(const Context& dev_ctx, const DenseTensor& x, const IntArray& axis,              \
                DenseTensor* out) {                                                              \
    Truth<T, kIsMax>(dev_ctx, x, axis, out);                                                     \
  }
PHI_EXTREME_OPS(Max, max, Any, true)
PHI_EXTREME_OPS(Min, min, All, false)
#undef PHI_EXTREME_OPS

}  // namespace phi::inline v1::impl
