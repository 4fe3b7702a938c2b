#pragma once

#include <cstddef>
#include <vector>

#include "phi/common/errors.h"
#include "phi/core/dense_tensor.h"

namespace phi::inline v1 {

// One axis of tensors that share a dtype and may differ in shape. An entry with no dtype, as
// resize() makes them, is unwritten.
class TensorArray : public std::vector<DenseTensor> {
 public:
  using std::vector<DenseTensor>::vector;
  explicit TensorArray(const std::vector<DenseTensor>& entries) : vector(entries) {}

  DenseTensor& at(size_t index) { return (*this)[Checked(index)]; }
  const DenseTensor& at(size_t index) const { return (*this)[Checked(index)]; }

  // The first written entry's; UNDEFINED if there is none.
  DataType dtype() const {
    for (const DenseTensor& entry : *this) {
      if (entry.dtype() != DataType::UNDEFINED) return entry.dtype();
    }
    return DataType::UNDEFINED;
  }

 private:
  size_t Checked(size_t index) const {
    PADDLE_ENFORCE_LT(index, size(),
                      errors::OutOfRange("entry %d is outside an array of %d", index, size()));
    return index;
  }
};

}  // namespace phi::inline v1
