#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <ostream>
#include <vector>

#include "phi/common/ddim.h"
#include "phi/common/scalar.h"

namespace phi::test {

// Contiguous values on the host: what references take and give. Equality is of the bits.
struct Array {
  // Zeros.
  Array(DataType dtype, const DDim& dims)
      : dtype(dtype), dims(dims), bytes(product(dims) * SizeOf(dtype)) {}

  template <typename T>
  static Array Of(const DDim& dims, const std::vector<T>& values) {
    return Generate(kDataTypeOf<T>, dims, [&](int64_t i) { return T(values.at(i)); });
  }
  static Array Generate(DataType dtype, const DDim& dims,
                        const std::function<Scalar(int64_t)>& value_at);
  // 0, 1, 2, ...
  static Array Iota(DataType dtype, const DDim& dims) {
    return Generate(dtype, dims, [](int64_t i) { return i; });
  }

  int64_t numel() const { return product(dims); }
  uint8_t* element(int64_t index) { return bytes.data() + index * SizeOf(dtype); }
  const uint8_t* element(int64_t index) const { return bytes.data() + index * SizeOf(dtype); }
  Scalar at(int64_t index) const;
  void CopyElement(int64_t index, const Array& source, int64_t source_index) {
    std::memcpy(element(index), source.element(source_index), SizeOf(dtype));
  }

  bool operator==(const Array&) const = default;

  DataType dtype;
  DDim dims;
  std::vector<uint8_t> bytes;
};

std::ostream& operator<<(std::ostream& out, const Array& array);

// sum(index[axis] * strides[axis]) for each index of the shape, last axis fastest.
std::vector<int64_t> OffsetsOf(const DDim& dims, const DDim& strides);

// For each element of `target`, the element of `dims` that broadcasts to it.
std::vector<int64_t> BroadcastIndices(const DDim& dims, const DDim& target);

}  // namespace phi::test
