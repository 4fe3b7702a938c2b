#pragma once

#include "phi/kernels/funcs/reduce_job.h"

// The programs of the reductions, their gradients and softmax. The segment ops run them too.
namespace phi::inline v1::funcs {

// Integers and bools are added and multiplied in int64.
template <typename T>
using Widened = std::conditional_t<std::is_integral_v<T>, int64_t, ComputeType<T>>;
template <typename T>
using Sums = Elements<T, Sum<Widened<T>>>;
template <typename T>
using Products = Elements<T, Product<Widened<T>>>;
template <typename T, bool kIsMax>
using Extremes = Elements<T, Extreme<ComputeType<T>, kIsMax>>;
template <typename T, bool kIsMax>
using ArgExtremes = Elements<T, ArgExtreme<ComputeType<T>, kIsMax>>;
template <typename T>
using SumOfExpFor = SumOfExp<ComputeType<T>, kIsSmallFloat<T>>;
template <typename T>
using LogSumExp = Elements<T, SumOfExpFor<T>>;

// Whether any element, or every one, is not zero. It looks at bits, so one serves each width.
template <typename Bits, bool kIsAny>
struct Truths : FunctorShape<Bits, 0, Bits> {
  using Reducer = Extreme<Bits, kIsAny>;
  PHI_INLINE Bits Term(Bits* /*out*/, const Bits* in) const { return (in[0] & mask) != 0 ? 1 : 0; }

  // Leaves out a float's sign.
  Bits mask;
};

// A program that spreads, over one output and `Inputs`, whose first input gives the terms.
template <typename Reduction, typename T, typename... Inputs>
struct Spreading : FunctorShape<ComputeType<T>, 1, T, Inputs...> {
  using Reducer = Reduction;
  using C = ComputeType<T>;
  using Total = typename Reducer::Total;
  static constexpr bool kTermIsInput = true;

  PHI_INLINE C Term(C* /*out*/, const C* in) const { return in[0]; }
  PHI_INLINE Total Settle(Total total) const { return total; }
};

// Of x. With a second input it is multiplied by that, which makes it logsumexp's gradient.
template <typename T, typename... Factor>
struct Softmax : Spreading<SumOfExpFor<T>, T, T, Factor...> {
  using C = ComputeType<T>;
  using Total = typename SumOfExpFor<T>::Total;

  PHI_INLINE Total Settle(Total total) const {
    return {total.largest, 1 / SumOfExpFor<T>::SumOrNaN(total)};
  }
  PHI_INLINE void Spread(C* out, const C* in, Total settled) const {
    out[0] = math::ExpOfTerm<kIsSmallFloat<T>>(in[0] - settled.largest) * settled.sum;
    if constexpr (sizeof...(Factor) > 0) out[0] *= in[1];
  }
};

template <typename T>
struct LogSoftmax : Spreading<SumOfExpFor<T>, T, T> {
  using C = ComputeType<T>;
  using Total = typename SumOfExpFor<T>::Total;

  PHI_INLINE Total Settle(Total total) const {
    return {total.largest, math::Log(SumOfExpFor<T>::SumOrNaN(total))};
  }
  PHI_INLINE void Spread(C* out, const C* in, Total settled) const {
    out[0] = (in[0] - settled.largest) - settled.sum;
  }
};

// Of out and out_grad.
template <typename T>
struct SoftmaxGrad : FunctorShape<ComputeType<T>, 1, T, T, T> {
  using C = ComputeType<T>;
  using Reducer = Sum<C>;

  PHI_INLINE C Term(C* /*out*/, const C* in) const { return in[0] * in[1]; }
  PHI_INLINE C Settle(C total) const { return total; }
  PHI_INLINE void Spread(C* out, const C* in, C total) const { out[0] = in[0] * (in[1] - total); }
};

// Of out_grad and out.
template <typename T>
struct LogSoftmaxGrad : Spreading<Sum<ComputeType<T>>, T, T, T> {
  using C = ComputeType<T>;
  PHI_INLINE void Spread(C* out, const C* in, C total) const {
    out[0] = in[0] - math::Exp<kIsSmallFloat<T>>(in[1]) * total;
  }
};

// Of x and out_grad. Tied extremes share the gradient.
template <typename T, bool kIsMax>
struct ExtremeGrad : Spreading<CountedExtreme<ComputeType<T>, kIsMax>, T, T, T> {
  using C = ComputeType<T>;
  using Total = typename CountedExtreme<C, kIsMax>::Total;
  static constexpr bool kLastInputIsPerRange = true;

  PHI_INLINE Total Settle(Total total) const { return {total.best, 1 / total.count}; }
  PHI_INLINE void Spread(C* out, const C* in, Total settled) const {
    out[0] = Extreme<C, kIsMax>::Beats(settled.best, in[0]) ? 0 : in[1] * settled.count;
  }
};

// Of x and out_grad.
template <typename T>
struct ProductGrad : Spreading<SplitProduct<ComputeType<T>>, T, T, T> {
  using C = ComputeType<T>;
  static constexpr bool kLastInputIsPerRange = true;

  PHI_INLINE void Spread(C* out, const C* in, typename SplitProduct<C>::Total total) const {
    // Another factor's zero wins even if the rest has overflowed.
    const C rest = total.smallest == 0 && std::isinf(total.rest) ? 1 : total.rest;
    out[0] = in[1] * (in[0] == total.smallest ? total.rest : rest / in[0] * total.smallest);
  }
};

// The elementwise functor of a mean's gradient.
template <typename T>
struct Divided : FunctorShape<ComputeType<T>, 1, T, T> {
  using C = ComputeType<T>;
  PHI_INLINE void operator()(C* out, const C* in, bool& /*failed*/) const {
    out[0] = in[0] / divisor;
  }

  C divisor;
};

}  // namespace phi::inline v1::funcs
