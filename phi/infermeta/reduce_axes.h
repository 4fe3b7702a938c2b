#pragma once

#include <cstdint>

#include "phi/common/int_array.h"
#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

// Which axes of a shape a reduction takes away.
class PHI_API ReduceAxes {
 public:
  // No axes means all of them. A scalar counts as having the axis 0.
  ReduceAxes(const DDim& dims, const IntArray& axes, bool reduce_all = false);

  const DDim& dims() const { return dims_; }
  bool reduces(int axis) const { return (mask_ >> axis & 1) != 0; }
  // The terms of each result.
  int64_t count() const;
  DDim ResultShape(bool keepdim) const;

  // For a reduction that has no value over nothing.
  void ExpectTerms() const;
  void ExpectResult(const char* name, const MetaTensor& tensor, DataType dtype, bool keepdim) const;

  // A result, or its gradient, with a length of 1 for each reduced axis.
  DenseTensor WithAllAxes(const DenseTensor& result) const;

 private:
  DDim dims_;
  uint32_t mask_;
};

}  // namespace phi::inline v1
