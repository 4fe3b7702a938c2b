#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "phi/kernels/funcs/tensor_view.h"

namespace phi::inline v1::funcs {

// One more than a tensor has, for an element that is moved in several words.
inline constexpr int kMaxLoopRank = kMaxRank + 1;

// A loop nest over N operands, outermost axis first. Strides count bytes.
template <int N>
struct StridedLoop {
  struct Axis {
    int64_t size;
    std::array<int64_t, N> stride;
  };

  StridedLoop() = default;

  // The views share one shape, with no empty axis. Axes of length 1 are dropped.
  explicit StridedLoop(const std::array<const TensorView*, N>& views) {
    for (int operand = 0; operand < N; ++operand) base[operand] = views[operand]->data;
    for (int axis = 0; axis < views[0]->dims.size(); ++axis) {
      if (views[0]->dims[axis] == 1) continue;
      Axis& added = axes[rank++];
      added.size = views[0]->dims[axis];
      for (int operand = 0; operand < N; ++operand) {
        added.stride[operand] = views[operand]->strides[axis] * views[operand]->width;
      }
    }
  }

  int64_t count() const {
    int64_t total = 1;
    for (int axis = 0; axis < rank; ++axis) total *= axes[axis].size;
    return total;
  }

  const Axis& inner() const { return axes[rank - 1]; }

  // Reorders the loop to visit `operand` in rising addresses, and merges the axes that then can be.
  void FollowMemoryOf(int operand) {
    for (int axis = 0; axis < rank; ++axis) {
      if (axes[axis].stride[operand] < 0) Reverse(axis);
      for (int at = axis; at > 0 && axes[at - 1].stride[operand] < axes[at].stride[operand]; --at) {
        std::swap(axes[at - 1], axes[at]);
      }
    }
    MergeAxes();
  }

  void MergeAxes() {
    int kept = 0;
    for (int axis = 0; axis < rank; ++axis) {
      Axis next = axes[axis];
      if (next.size == 1) continue;
      bool merges = kept > 0;
      for (int operand = 0; merges && operand < N; ++operand) {
        merges = axes[kept - 1].stride[operand] == next.size * next.stride[operand];
      }
      if (merges) next.size *= axes[--kept].size;
      axes[kept++] = next;
    }
    rank = kept;
  }

  // Whether the loop, in its present order, steps `operand` through memory `unit` bytes at a time.
  bool IsDense(int operand, int64_t unit) const {
    for (int axis = rank - 1; axis >= 0; --axis) {
      if (axes[axis].stride[operand] != unit) return false;
      unit *= axes[axis].size;
    }
    return true;
  }

  // The lowest and highest byte offsets of `operand`, over the axes from `first_axis` inward.
  OffsetRange Reach(int operand, int first_axis = 0) const {
    OffsetRange range;
    for (int axis = first_axis; axis < rank; ++axis) {
      const int64_t reach = (axes[axis].size - 1) * axes[axis].stride[operand];
      (reach < 0 ? range.low : range.high) += reach;
    }
    return range;
  }

  // Keeps indices [begin, end) of one axis.
  void Narrow(int axis, int64_t begin, int64_t end) {
    for (int operand = 0; operand < N; ++operand)
      base[operand] += begin * axes[axis].stride[operand];
    axes[axis].size = end - begin;
  }

  void Reverse(int axis) {
    for (int operand = 0; operand < N; ++operand) {
      base[operand] += (axes[axis].size - 1) * axes[axis].stride[operand];
      axes[axis].stride[operand] = -axes[axis].stride[operand];
    }
  }

  std::array<std::byte*, N> base = {};
  int rank = 0;
  std::array<Axis, kMaxLoopRank> axes;
};

}  // namespace phi::inline v1::funcs
