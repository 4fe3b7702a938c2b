#pragma once

#include <array>
#include <cstdlib>
#include <tuple>
#include <type_traits>
#include <utility>

#include "phi/backends/data_error.h"
#include "phi/common/macros.h"
#include "phi/kernels/funcs/strided_loop.h"

// What the elementwise, reduce and segment engines know of an op.
namespace phi::inline v1::funcs {

inline constexpr int kMaxOperands = 16;

// A loop over a functor's operands, in which an output that is not wanted has a null base. The
// operand after them is a reduction's totals, whose stride is 0 along the axes that are reduced.
inline constexpr int kTotals = kMaxOperands;
using OperandLoop = StridedLoop<kMaxOperands + 1>;

template <typename T>
using ComputeType = std::conditional_t<kIsSmallFloat<T>, float, T>;

// Integers have only one costly operation, which is to divide.
template <typename C>
constexpr int CostIn(int in_float) {
  if (std::is_integral_v<C>) return in_float == 0 ? 0 : sizeof(C) == 8 ? 300 : 50;
  return sizeof(C) == 8 ? 3 * in_float : in_float;
}

struct OperandTypes {
  int outputs;
  int count;
  std::array<DataType, kMaxOperands> dtypes;

  constexpr int width(int operand) const { return SizeOf(dtypes[operand]); }
  constexpr int widest() const {
    int bytes = 1;
    for (int k = 0; k < count; ++k) bytes = width(k) > bytes ? width(k) : bytes;
    return bytes;
  }
  constexpr int narrowest() const {
    int bytes = widest();
    for (int k = 0; k < count; ++k) bytes = width(k) < bytes ? width(k) : bytes;
    return bytes;
  }
};

// The base of a functor, whose operands are its outputs and then its inputs. It sees them all as C.
// An elementwise functor adds:
//   void operator()(C* out, const C* in, bool& failed) const
template <typename Compute, int kOutputCount, typename... Elements>
struct FunctorShape {
  using Shape = FunctorShape;
  using C = Compute;
  template <int kOperand>
  using Stored = std::tuple_element_t<kOperand, std::tuple<Elements...>>;

  static constexpr int kOutputs = kOutputCount;
  static constexpr int kOperands = sizeof...(Elements);
  static constexpr OperandTypes kTypes = {kOutputs, kOperands, {kDataTypeOf<Elements>...}};
  // An element's arithmetic on the CPU, as the bytes that could be read from cache in that time.
  static constexpr int kCost = 0;
  // What `failed` stands for. A GPU reports it later, so an op's functor puts its name in front.
  static constexpr DataError kFailure = {ErrorCode::INVALID_ARGUMENT,
                                         "an integer was divided by zero"};
};

// Calls visit(std::integral_constant<int, k>()) for k in [kBegin, kEnd).
template <int kBegin, int kEnd, typename Visit>
PHI_INLINE void ForEachConstant(const Visit& visit) {
  if constexpr (kBegin < kEnd) {
    visit(std::integral_constant<int, kBegin>());
    ForEachConstant<kBegin + 1, kEnd>(visit);
  }
}

// The loop as one operand sees it, which often has far longer lines. Its rank is at least 2.
inline StridedLoop<1> LoopOf(const OperandLoop& whole, int operand) {
  StridedLoop<1> loop;
  loop.base = {whole.base[operand]};
  loop.rank = whole.rank;
  for (int axis = 0; axis < loop.rank; ++axis)
    loop.axes[axis] = {whole.axes[axis].size, {whole.axes[axis].stride[operand]}};
  loop.MergeAxes();
  if (loop.rank == 0) loop.axes[loop.rank++] = {1, {0}};
  if (loop.rank == 1) loop.axes[loop.rank++] = std::exchange(loop.axes[0], {1, {0}});
  return loop;
}

// The axis along which an input is contiguous, if the loop's last axis would take it to a new
// sector at every step; otherwise -1.
inline int TransposedAxis(const OperandLoop& loop, int operand, int width) {
  if (std::abs(loop.inner().stride[operand]) < 32 || loop.inner().size < 8) return -1;
  for (int axis = 0; axis + 1 < loop.rank; ++axis) {
    if (loop.axes[axis].stride[operand] == width && loop.axes[axis].size >= 8) return axis;
  }
  return -1;
}

}  // namespace phi::inline v1::funcs
