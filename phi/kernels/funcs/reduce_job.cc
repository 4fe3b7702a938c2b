#include "phi/kernels/funcs/reduce_job.h"

#include <algorithm>
#include <cstdlib>

namespace phi::inline v1::funcs {
namespace {

using Axis = OperandLoop::Axis;

bool IsKept(const Axis& axis) { return axis.stride[kTotals] != 0; }

// std::stable_sort would allocate.
template <typename Before>
void SortStably(Axis* begin, Axis* end, Before before) {
  for (Axis* next = begin; next != end; ++next)
    if (next != begin && before(*next, next[-1]))
      std::rotate(std::upper_bound(begin, next, *next, before), next, next + 1);
}

int LargestInput(const OperandTypes& types, const OperandLoop& loop) {
  int largest = types.outputs;
  int64_t most = 0;
  for (int k = types.outputs; k < types.count; ++k) {
    int64_t count = 1;
    for (int axis = 0; axis < loop.rank; ++axis)
      count *= loop.axes[axis].stride[k] != 0 ? loop.axes[axis].size : 1;
    if (count > most) largest = k;
    most = std::max(most, count);
  }
  return largest;
}

}  // namespace

void FollowLargestInput(const OperandTypes& types, ReduceJob* job) {
  OperandLoop& loop = job->loop;
  loop.MergeAxes();
  const int lead = LargestInput(types, loop);
  for (int axis = 0; axis < loop.rank; ++axis) {
    if (loop.axes[axis].stride[lead] < 0 && (!job->ordered || IsKept(loop.axes[axis])))
      loop.Reverse(axis);
  }
  // Less 1 and unsigned, a stride of 0 sorts outermost.
  const auto key = [&](const Axis& axis) { return std::abs(axis.stride[lead]) - uint64_t{1}; };
  const auto is_outside = [&](const Axis& a, const Axis& b) { return key(a) > key(b); };
  if (std::is_sorted(loop.axes.data(), loop.axes.data() + loop.rank, is_outside))
    return loop.MergeAxes();
  const OperandLoop unsorted = loop;
  SortStably(loop.axes.data(), loop.axes.data() + loop.rank, is_outside);
  const Axis* next_reduced = unsorted.axes.data();
  for (int axis = 0; job->ordered && axis < loop.rank; ++axis) {
    if (IsKept(loop.axes[axis])) continue;
    while (IsKept(*next_reduced)) ++next_reduced;
    loop.axes[axis] = *next_reduced++;
  }
  loop.MergeAxes();
}

ReduceShape Regroup(OperandLoop* loop, const LineLimits& limits) {
  loop->MergeAxes();
  ReduceShape shape;
  Axis* const axes = loop->axes.data();
  int end = loop->rank;
  while (end > 0 && !IsKept(axes[end - 1])) shape.length *= axes[--end].size;
  const int first_of_line = end;
  while (end > 0 && IsKept(axes[end - 1])) shape.kept *= axes[--end].size;
  for (int axis = 0; axis < end; ++axis)
    (IsKept(axes[axis]) ? shape.outer : shape.lines) *= axes[axis].size;
  if (shape.lines >= limits.fewest_folded && shape.length < limits.folded_below) {
    shape = {shape.outer, shape.lines, shape.kept * shape.length, 1, shape.length};
  } else if (shape.lines == 1 || (shape.length > 1 && shape.length < limits.joined_below)) {
    shape = {shape.outputs(), 1, 1, shape.terms()};
    end = first_of_line;
  }
  SortStably(axes, axes + end, [](const Axis& a, const Axis& b) { return IsKept(a) > IsKept(b); });
  return shape;
}

StridedLoop<1> LoopOfTotals(OperandLoop loop) {
  for (int axis = 0; axis < loop.rank; ++axis) {
    if (!IsKept(loop.axes[axis])) loop.axes[axis].size = 1;
  }
  return LoopOf(loop, kTotals);
}

}  // namespace phi::inline v1::funcs
