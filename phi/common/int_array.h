#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "phi/common/ddim.h"
#include "phi/common/small_vector.h"

namespace phi::inline v1 {

// A list of integers given as a brace list, a vector, or an int32 or int64 tensor.
class IntArray : public SmallVector<int64_t, kMaxRank> {
 public:
  IntArray() = default;
  IntArray(std::initializer_list<int64_t> values) { Append(values); }
  IntArray(const std::vector<int64_t>& values) { Append(values); }
  IntArray(const std::vector<int>& values) { Append(values); }
  IntArray(const DDim& values) { Append(values); }

  // Reads the values now, so a tensor on a GPU costs a wait for that device.
  template <typename Tensor>
    requires requires(const Tensor& tensor) { tensor.ReadIntegers(); }
  IntArray(const Tensor& tensor) : from_tensor_(true) {
    Append(tensor.ReadIntegers());
  }

  std::vector<int64_t> GetData() const { return {begin(), end()}; }
  bool FromTensor() const { return from_tensor_; }

 private:
  bool from_tensor_ = false;
};

}  // namespace phi::inline v1
