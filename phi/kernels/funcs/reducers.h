#pragma once

#include <cstdint>
#include <limits>

#include "phi/common/data_type.h"
#include "phi/common/macros.h"
#include "phi/kernels/funcs/math.h"

// What the reduce and segment engines accumulate. A reducer turns terms into a Total:
//   Identity()             the total of nothing
//   Of(term, position)     the total of one term
//   Combine(a, b)          which must not care which of the two came first
//   Absorb(total, terms)   takes in a run of terms, in whatever way is fastest
//   Result(total, divisor) the number that is stored
// `terms` is the engine's own view of a run. It has Fold<Primitive>(f), which reduces f(term);
// Find(test), the position of the first term that passes; and ForEach(visit).
namespace phi::inline v1::funcs {

struct Itself {
  template <typename C>
  PHI_INLINE C operator()(C term) const {
    return term;
  }
};

// A reducer whose total is one number of the terms' type.
template <typename Self, typename C>
struct Primitive {
  using Term = C;
  using Total = C;

  static PHI_INLINE C Of(C term, int64_t /*position*/) { return term; }
  template <typename Terms>
  static PHI_INLINE C Absorb(C total, const Terms& terms) {
    return Self::Combine(total, terms.template Fold<Self>(Itself()));
  }
  static PHI_INLINE C Result(C total, int64_t /*divisor*/) { return total; }
};

template <typename C>
struct Sum : Primitive<Sum<C>, C> {
  static PHI_INLINE C Identity() { return 0; }
  static PHI_INLINE C Combine(C a, C b) { return math::Add(a, b); }
  // A divisor makes it a mean. That of integers truncates.
  static PHI_INLINE C Result(C total, int64_t divisor) {
    return divisor == 1 || (divisor == 0 && !math::kIsFloat<C>) ? total
                                                                : static_cast<C>(total / divisor);
  }
};

template <typename C>
struct Product : Primitive<Product<C>, C> {
  static PHI_INLINE C Identity() { return 1; }
  static PHI_INLINE C Combine(C a, C b) { return math::Multiply(a, b); }
};

template <typename C, bool kIsMax>
struct Extreme : Primitive<Extreme<C, kIsMax>, C> {
  static PHI_INLINE C Identity() {
    using Limits = std::numeric_limits<C>;
    if constexpr (math::kIsFloat<C>) return kIsMax ? -Limits::infinity() : Limits::infinity();
    return kIsMax ? Limits::min() : Limits::max();
  }
  static PHI_INLINE C Combine(C a, C b) {
    return kIsMax ? math::Maximum(a, b) : math::Minimum(a, b);
  }
  // NaN beats every number, and ties with NaN.
  static PHI_INLINE bool Beats(C a, C b) {
    return int{!(kIsMax ? math::LessEqual(a, b) : math::GreaterEqual(a, b))} & math::Equal(b, b);
  }
};

template <typename C>
using Max = Extreme<C, true>;
template <typename C>
using Min = Extreme<C, false>;

template <typename Total>
inline constexpr bool kHasPosition = requires(Total total) { total.position; };

// The position of the first extreme.
template <typename C, bool kIsMax>
struct ArgExtreme {
  using Best = Extreme<C, kIsMax>;
  using Term = C;
  struct Total {
    C best;
    int64_t position;
  };

  // If nothing beats the worst value, the first term has it.
  static PHI_INLINE Total Identity() { return {Best::Identity(), 0}; }
  static PHI_INLINE Total Of(C term, int64_t position) { return {term, position}; }
  static PHI_INLINE Total Combine(Total a, Total b) {
    const bool takes_b = int{Best::Beats(b.best, a.best)} |
                         (!Best::Beats(a.best, b.best) & (b.position < a.position));
    return {takes_b ? b.best : a.best, takes_b ? b.position : a.position};
  }
  // The terms lie after those in `total`.
  template <typename Terms>
  static PHI_INLINE Total Absorb(Total total, const Terms& terms) {
    const C best = Best::Absorb(total.best, terms);
    if (!Best::Beats(best, total.best)) return total;
    return {best,
            terms.Find([best](C term) PHI_INLINE_LAMBDA { return !Best::Beats(best, term); })};
  }
  static PHI_INLINE int64_t Result(Total total, int64_t /*divisor*/) { return total.position; }
};

// The extreme, and how many terms have it.
template <typename C, bool kIsMax>
struct CountedExtreme {
  using Best = Extreme<C, kIsMax>;
  using Term = C;
  struct Total {
    C best;
    C count;
  };

  static PHI_INLINE Total Identity() { return {Best::Identity(), 0}; }
  static PHI_INLINE Total Of(C term, int64_t /*position*/) { return {term, 1}; }
  static PHI_INLINE C CountAt(C best, Total part) {
    return Best::Beats(best, part.best) ? 0 : part.count;
  }
  static PHI_INLINE Total Combine(Total a, Total b) {
    const C best = Best::Combine(a.best, b.best);
    return {best, CountAt(best, a) + CountAt(best, b)};
  }
  template <typename Terms>
  static PHI_INLINE Total Absorb(Total total, const Terms& terms) {
    const C best = Best::Absorb(total.best, terms);
    return {best,
            CountAt(best, total) + terms.template Fold<Sum<C>>([best](C term) PHI_INLINE_LAMBDA {
              return CountAt(best, {term, 1});
            })};
  }
};

// A product with its smallest factor kept apart, so that dividing a factor out works at zero too.
template <typename C>
struct SplitProduct {
  using Term = C;
  struct Total {
    C smallest;
    C rest;
  };

  static PHI_INLINE Total Identity() { return {1, 1}; }
  static PHI_INLINE Total Of(C term, int64_t /*position*/) { return {term, 1}; }
  static PHI_INLINE Total Combine(Total a, Total b) {
    const bool takes_b = math::Abs(b.smallest) < math::Abs(a.smallest);
    return {takes_b ? b.smallest : a.smallest,
            a.rest * b.rest * (takes_b ? a.smallest : b.smallest)};
  }
  template <typename Terms>
  static PHI_INLINE Total Absorb(Total total, const Terms& terms) {
    terms.ForEach([&](C term) PHI_INLINE_LAMBDA { total = Combine(total, Of(term, 0)); });
    return total;
  }
};

// The largest term, and the sum of exp(term - largest), which means nothing if that is infinite.
template <typename C, bool kRough>
struct SumOfExp {
  using Term = C;
  struct Total {
    C largest;
    C sum;
  };

  static PHI_INLINE Total Identity() { return {Max<C>::Identity(), 0}; }
  static PHI_INLINE Total Of(C term, int64_t /*position*/) { return {term, 1}; }
  static PHI_INLINE Total Combine(Total a, Total b) {
    const C gap = a.largest == b.largest ? 0 : a.largest - b.largest;
    const C scale = math::ExpOfTerm<kRough>(-math::Abs(gap));
    return {math::Maximum(a.largest, b.largest),
            std::fma(gap < 0 ? a.sum : b.sum, scale, gap < 0 ? b.sum : a.sum)};
  }
  template <typename Terms>
  static PHI_INLINE Total Absorb(Total total, const Terms& terms) {
    const C largest = Max<C>::Absorb(total.largest, terms);
    // Infinity minus itself would be NaN.
    const C shift = largest == Max<C>::Identity() ? 0 : largest;
    const C added = terms.template Fold<Sum<C>>(
        [shift](C term) PHI_INLINE_LAMBDA { return math::ExpOfTerm<kRough>(term - shift); });
    return {largest, std::fma(total.sum, math::ExpOfTerm<kRough>(total.largest - shift), added)};
  }
  static PHI_INLINE C SumOrNaN(Total total) { return total.sum + (total.largest - total.largest); }
  static PHI_INLINE C Result(Total total, int64_t /*divisor*/) {
    return std::isinf(total.largest) ? total.largest : total.largest + math::Log(total.sum);
  }
};

// Stores a reducer's result as any numeric dtype or bool.
template <typename Result>
PHI_INLINE void StoreAs(DataType dtype, void* address, Result result) {
  switch (dtype) {
#define PHI_CASE(NAME, Type)                                    \
  case DataType::NAME:                                          \
    *static_cast<Type*>(address) = math::Convert<Type>(result); \
    return;
    PHI_FOR_EACH_COMPUTABLE_TYPE(PHI_CASE)
#undef PHI_CASE
    default:
      return;
  }
}

}  // namespace phi::inline v1::funcs
