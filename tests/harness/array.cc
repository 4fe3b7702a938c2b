#include "tests/harness/array.h"

#include <algorithm>

namespace phi::test {

Array Array::Generate(DataType dtype, const DDim& dims,
                      const std::function<Scalar(int64_t)>& value_at) {
  Array array(dtype, dims);
  VisitDataType(dtype, [&]<typename T>(std::type_identity<T>) {
    for (int64_t i = 0; i < array.numel(); ++i) {
      const T value = value_at(i).to<T>();
      std::memcpy(array.element(i), &value, sizeof(T));
    }
  });
  return array;
}

Scalar Array::at(int64_t index) const {
  return VisitDataType(dtype, [&]<typename T>(std::type_identity<T>) {
    T value;
    std::memcpy(&value, element(index), sizeof(T));
    return Scalar(value);
  });
}

std::ostream& operator<<(std::ostream& out, const Array& array) {
  constexpr int64_t kShown = 40;
  out << Format("%s of shape %s:", array.dtype, array.dims);
  for (int64_t i = 0; i < std::min(array.numel(), kShown); ++i) out << ' ' << array.at(i);
  return out << (array.numel() > kShown ? " ..." : "");
}

std::vector<int64_t> OffsetsOf(const DDim& dims, const DDim& strides) {
  std::vector<int64_t> offsets = {0};
  for (int axis = 0; axis < dims.size(); ++axis) {
    std::vector<int64_t> longer;
    longer.reserve(offsets.size() * dims[axis]);
    for (const int64_t offset : offsets) {
      for (int64_t i = 0; i < dims[axis]; ++i) longer.push_back(offset + i * strides[axis]);
    }
    offsets = std::move(longer);
  }
  return offsets;
}

std::vector<int64_t> BroadcastIndices(const DDim& dims, const DDim& target) {
  DDim strides = DDim::Filled(target.size(), 0);
  int64_t stride = 1;
  for (int back = 1; back <= std::min(dims.size(), target.size()); ++back) {
    if (dims[dims.size() - back] != 1) strides[target.size() - back] = stride;
    stride *= dims[dims.size() - back];
  }
  return OffsetsOf(target, strides);
}

}  // namespace phi::test
