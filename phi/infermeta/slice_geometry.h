#pragma once

#include <array>
#include <cstdint>

#include "phi/common/ddim.h"
#include "phi/common/int_array.h"

namespace phi::inline v1 {

// The indices start, start + step, ... that a slice takes from one axis.
struct AxisSlice {
  int64_t start;
  int64_t step;
  int64_t count;
};

// Python's rule, for every int64 bound and every step but 0.
AxisSlice SliceAxis(int64_t size, int64_t start, int64_t end, int64_t step);

// What a slice selects from a shape, and the shape it gives the selection.
struct SliceGeometry {
  static constexpr int64_t kNewAxis = -1;

  // The whole of `dims`.
  explicit SliceGeometry(const DDim& dims);

  // One entry an input axis.
  std::array<AxisSlice, kMaxRank> axes;
  int rank;
  // One entry an output axis: the input axis it comes from, or kNewAxis.
  DDim sources;

  DDim out_dims() const;
};

// The flags mark bounds that a static graph does not know yet. Here every bound is known.
void CheckInferFlags(const IntArray& infer_flags, const IntArray& axes);

// Each checks its arguments, and names the faulty one.

SliceGeometry ResolveSlice(const DDim& dims, const IntArray& axes, const IntArray& starts,
                           const IntArray& ends, const IntArray& decrease_axis);

SliceGeometry ResolveStridedSlice(const DDim& dims, const IntArray& axes, const IntArray& starts,
                                  const IntArray& ends, const IntArray& strides,
                                  const IntArray& decrease_axis);

// A negative bound v means size + 1 + v.
SliceGeometry ResolveCaffe2Slice(const DDim& dims, const IntArray& starts, const IntArray& ends);

// Each of none_axes puts an axis of length 1 before that input axis, or last.
SliceGeometry ResolveSetValue(const DDim& dims, const IntArray& starts, const IntArray& ends,
                              const IntArray& steps, const IntArray& axes,
                              const IntArray& decrease_axes, const IntArray& none_axes);

// The entries of a TensorArray of `size`.
AxisSlice ResolveArraySlice(int64_t size, const IntArray& starts, const IntArray& ends);
AxisSlice ResolveArrayEntry(int64_t size, const IntArray& starts);
AxisSlice ResolveArrayStridedSlice(int64_t size, const IntArray& axes, const IntArray& starts,
                                   const IntArray& ends, const IntArray& strides,
                                   const IntArray& decrease_axis);

}  // namespace phi::inline v1
