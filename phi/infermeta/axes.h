#pragma once

#include <cstdint>

#include "phi/common/errors.h"
#include "phi/common/int_array.h"

namespace phi::inline v1 {

// A negative axis counts from the end.
inline int WrapAxis(const char* name, int64_t axis, int rank) {
  PADDLE_ENFORCE(axis >= -rank && axis < rank,
                 errors::InvalidArgument("%s must lie in [%d, %d) for a tensor of rank %d, got %d",
                                         name, -rank, rank, rank, axis));
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

// One bit for each of `axes`, none of which may repeat.
inline uint32_t AxisMask(const char* name, const IntArray& axes, int rank) {
  uint32_t mask = 0;
  for (const int64_t axis : axes) {
    const uint32_t bit = 1U << WrapAxis(name, axis, rank);
    PADDLE_ENFORCE_EQ(mask & bit, 0U,
                      errors::InvalidArgument("%s must not repeat an axis, got %s", name, axes));
    mask |= bit;
  }
  return mask;
}

}  // namespace phi::inline v1
