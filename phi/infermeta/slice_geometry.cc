#include "phi/infermeta/slice_geometry.h"

#include <algorithm>

#include "phi/common/errors.h"
#include "phi/infermeta/axes.h"

namespace phi::inline v1 {
namespace {

void ExpectLength(const char* name, const IntArray& values, size_t length, const char* reason) {
  PADDLE_ENFORCE_EQ(
      values.size(), length,
      errors::InvalidArgument("%s must have length %d, %s, got %s", name, length, reason, values));
}

// `steps` is null for steps of 1.
SliceGeometry Narrow(const DDim& dims, const IntArray& axes, const IntArray& starts,
                     const IntArray& ends, const char* steps_name, const IntArray* steps) {
  AxisMask("axes", axes, dims.size());
  ExpectLength("starts", starts, axes.size(), "like axes");
  ExpectLength("ends", ends, axes.size(), "like axes");
  if (steps != nullptr) ExpectLength(steps_name, *steps, axes.size(), "like axes");
  SliceGeometry geometry(dims);
  for (size_t i = 0; i < axes.size(); ++i) {
    const int axis = WrapAxis("axes", axes[i], dims.size());
    const int64_t step = steps != nullptr ? (*steps)[i] : 1;
    PADDLE_ENFORCE_NE(step, 0,
                      errors::InvalidArgument("%s must not hold 0, got %s", steps_name, *steps));
    geometry.axes[axis] = SliceAxis(dims[axis], starts[i], ends[i], step);
  }
  return geometry;
}

void Reshape(const char* dropped_name, const IntArray& dropped, const IntArray& none_axes,
             SliceGeometry* geometry) {
  if (dropped.empty() && none_axes.empty()) return;
  const int rank = geometry->rank;
  const uint32_t mask = AxisMask(dropped_name, dropped, rank);
  geometry->sources = {};
  for (int axis = 0; axis <= rank; ++axis) {
    for (const int64_t before : none_axes) {
      PADDLE_ENFORCE_GE(
          before, 0, errors::InvalidArgument("none_axes must not be negative, got %s", none_axes));
      if (std::min<int64_t>(before, rank) == axis)
        geometry->sources.push_back(SliceGeometry::kNewAxis);
    }
    if (axis == rank) break;
    if ((mask >> axis & 1) == 0) {
      geometry->sources.push_back(axis);
      continue;
    }
    const int64_t count = geometry->axes[axis].count;
    PADDLE_ENFORCE_EQ(
        count, 1,
        errors::InvalidArgument("%s must name axes of length 1, got axis %d of length %d",
                                dropped_name, axis, count));
  }
}

}  // namespace

AxisSlice SliceAxis(int64_t size, int64_t start, int64_t end, int64_t step) {
  const int64_t lowest = step < 0 ? -1 : 0;
  const auto clamp = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + size : bound, lowest, size + lowest);
  };
  start = clamp(start);
  const int64_t distance = clamp(end) - start;
  if (distance == 0 || (distance < 0) != (step < 0)) return {0, 1, 0};
  const int64_t count = step == 1 ? distance : (distance - (step < 0 ? -1 : 1)) / step + 1;
  // A step that is never taken may be huge, and must not reach the stride arithmetic.
  return {start, count == 1 ? 1 : step, count};
}

SliceGeometry::SliceGeometry(const DDim& dims) : rank(dims.size()), sources(dims) {
  for (int axis = 0; axis < rank; ++axis) {
    axes[axis] = {0, 1, dims[axis]};
    sources[axis] = axis;
  }
}

DDim SliceGeometry::out_dims() const {
  DDim dims = sources;
  for (int axis = 0; axis < dims.size(); ++axis) {
    dims[axis] = sources[axis] == kNewAxis ? 1 : axes[sources[axis]].count;
  }
  return dims;
}

void CheckInferFlags(const IntArray& infer_flags, const IntArray& axes) {
  PADDLE_ENFORCE_LE(infer_flags.size(), axes.size(),
                    errors::InvalidArgument("infer_flags must be no longer than axes %s, got %s",
                                            axes, infer_flags));
}

SliceGeometry ResolveSlice(const DDim& dims, const IntArray& axes, const IntArray& starts,
                           const IntArray& ends, const IntArray& decrease_axis) {
  SliceGeometry geometry = Narrow(dims, axes, starts, ends, "", nullptr);
  Reshape("decrease_axis", decrease_axis, {}, &geometry);
  return geometry;
}

SliceGeometry ResolveStridedSlice(const DDim& dims, const IntArray& axes, const IntArray& starts,
                                  const IntArray& ends, const IntArray& strides,
                                  const IntArray& decrease_axis) {
  SliceGeometry geometry = Narrow(dims, axes, starts, ends, "strides", &strides);
  Reshape("decrease_axis", decrease_axis, {}, &geometry);
  return geometry;
}

SliceGeometry ResolveCaffe2Slice(const DDim& dims, const IntArray& starts, const IntArray& ends) {
  PADDLE_ENFORCE_LE(
      std::ssize(starts), dims.size(),
      errors::InvalidArgument("starts must have at most %d entries for the shape %s, got %s",
                              dims.size(), dims, starts));
  ExpectLength("ends", ends, starts.size(), "like starts");
  SliceGeometry geometry(dims);
  for (int axis = 0; axis < std::ssize(starts); ++axis) {
    const int64_t size = dims[axis];
    const auto resolve = [&](const char* name, int64_t bound) {
      PADDLE_ENFORCE_GE(
          bound, -size - 1,
          errors::InvalidArgument("%s[%d] must be at least %d on an axis of length %d, got %d",
                                  name, axis, -size - 1, size, bound));
      return bound < 0 ? size + 1 + bound : std::min(bound, size);
    };
    const int64_t start = resolve("starts", starts[axis]);
    const int64_t end = resolve("ends", ends[axis]);
    PADDLE_ENFORCE_LE(
        start, end,
        errors::InvalidArgument("ends[%d] must not lie before starts[%d], got indices %d to %d",
                                axis, axis, start, end));
    geometry.axes[axis] = SliceAxis(size, start, end, 1);
  }
  return geometry;
}

SliceGeometry ResolveSetValue(const DDim& dims, const IntArray& starts, const IntArray& ends,
                              const IntArray& steps, const IntArray& axes,
                              const IntArray& decrease_axes, const IntArray& none_axes) {
  SliceGeometry geometry = Narrow(dims, axes, starts, ends, "steps", &steps);
  Reshape("decrease_axes", decrease_axes, none_axes, &geometry);
  return geometry;
}

AxisSlice ResolveArraySlice(int64_t size, const IntArray& starts, const IntArray& ends) {
  ExpectLength("starts", starts, 1, "as an array has one axis");
  ExpectLength("ends", ends, 1, "as an array has one axis");
  return SliceAxis(size, starts[0], ends[0], 1);
}

AxisSlice ResolveArrayEntry(int64_t size, const IntArray& starts) {
  ExpectLength("starts", starts, 1, "as an array has one axis");
  PADDLE_ENFORCE(starts[0] >= -size && starts[0] < size,
                 errors::OutOfRange("starts must lie in [%d, %d) for an array of %d, got %d", -size,
                                    size, size, starts[0]));
  return {starts[0] < 0 ? starts[0] + size : starts[0], 1, 1};
}

AxisSlice ResolveArrayStridedSlice(int64_t size, const IntArray& axes, const IntArray& starts,
                                   const IntArray& ends, const IntArray& strides,
                                   const IntArray& decrease_axis) {
  return ResolveStridedSlice({size}, axes, starts, ends, strides, decrease_axis).axes[0];
}

}  // namespace phi::inline v1
