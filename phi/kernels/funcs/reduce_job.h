#pragma once

#include <cstdint>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/funcs/reducers.h"

// A reduction runs a program: a FunctorShape whose C is its reducer's Term, with
//   Reducer
//   C Term(C* out, const C* in) const         one element's term, and its outputs, if it has any
// A program that spreads, as softmax does, gives its outputs in a second pass, and stores no total:
//   Total Settle(Total) const                 once for each finished total
//   void Spread(C* out, const C* in, Total settled) const
namespace phi::inline v1::funcs {

template <typename Program>
using TotalOf = typename Program::Reducer::Total;

template <typename Program>
inline constexpr bool kSpreads = requires { &Program::Spread; };

// The program that reduces a tensor's own elements.
template <typename T, typename Reduction>
struct Elements : FunctorShape<typename Reduction::Term, 0, T> {
  using Reducer = Reduction;
  using C = typename Reducer::Term;
  static constexpr bool kTermIsInput = true;

  PHI_INLINE C Term(C* /*out*/, const C* in) const { return in[0]; }
};

// The program that reduces one output of an elementwise functor, and stores the others.
template <typename Functor, typename Reduction = Sum<typename Functor::C>>
struct ReducedOutput : Functor::Shape {
  using Reducer = Reduction;
  using C = typename Functor::C;
  static constexpr int kCost = Functor::kCost;

  PHI_INLINE C Term(C* out, const C* in) const {
    bool failed = false;
    functor(out, in, failed);
    C term = out[0];
    ForEachConstant<1, Functor::kOutputs>(
        [&](auto k) PHI_INLINE_LAMBDA { term = k == output ? out[k] : term; });
    return term;
  }

  Functor functor;
  int output;
};

struct ReduceJob {
  // It has no empty axis.
  OperandLoop loop;
  // The totals' dtype.
  DataType dtype = DataType::UNDEFINED;
  int64_t divisor = 1;
  // Whether positions matter, so that the reduced axes must keep their order and direction.
  bool ordered = false;
};

// A loop's steps as [outer, lines, kept, length], of which `lines` and `length` are reduced.
struct ReduceShape {
  int64_t outer = 1;
  int64_t lines = 1;
  int64_t kept = 1;
  int64_t length = 1;
  // So many neighbours along `kept` belong to one output, and their totals are yet to be combined.
  int64_t folded = 1;

  int64_t outputs() const { return outer * kept; }
  int64_t terms() const { return lines * length; }
  bool is_columns() const { return length == 1 && kept > 1; }
};

// What becomes of several short lines.
struct LineLimits {
  // They are folded if they are shorter than this and there are that many.
  int64_t folded_below;
  int64_t fewest_folded;
  // Otherwise those shorter than this are joined into one row, out of memory order.
  int64_t joined_below;
};

// Orders the loop as the largest input lies in memory, and makes that input's strides positive.
PHI_API void FollowLargestInput(const OperandTypes& types, ReduceJob* job);

// Regroups the axes into that shape. The kept ones keep their order, and so do the reduced ones.
PHI_API ReduceShape Regroup(OperandLoop* loop, const LineLimits& limits);

// The totals alone, in the order of their numbers.
PHI_API StridedLoop<1> LoopOfTotals(OperandLoop loop);

}  // namespace phi::inline v1::funcs
