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

// The most tensors in a list that a kernel makes.
inline constexpr int64_t kMaxListLength = 1 << 20;

inline size_t CheckedCount(const char* name, int64_t count) {
  PADDLE_ENFORCE(
      count >= 0 && count <= kMaxListLength,
      errors::InvalidArgument("%s must be 0 to %d, got %d", name, kMaxListLength, count));
  return count;
}

inline size_t EntryIndex(const Scalar& i) {
  const int64_t index = WholeNumber("i", i);
  PADDLE_ENFORCE(index >= 0 && index < kMaxListLength,
                 errors::OutOfRange("i must lie in [0, %d), got %d", kMaxListLength, index));
  return index;
}

// Null for an entry that is not written, or is past the end.
inline const DenseTensor* FindEntry(const TensorArray& array, const Scalar& i) {
  const size_t index = EntryIndex(i);
  return index < array.size() && array[index].dtype() != DataType::UNDEFINED ? &array[index]
                                                                             : nullptr;
}

inline const DenseTensor& WrittenEntry(const char* name, const DenseTensor& entry, int64_t index) {
  PADDLE_ENFORCE_NE(
      entry.dtype(), DataType::UNDEFINED,
      errors::PreconditionNotMet("%s[%d] is needed, but was never written", name, index));
  return entry;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <typename Tensors>
auto PointersTo(Tensors& tensors) {
  std::vector<decltype(tensors.data())> pointers;
  pointers.reserve(tensors.size());
  for (auto& tensor : tensors) pointers.push_back(&tensor);
  return pointers;
}

}  // namespace phi::inline v1
