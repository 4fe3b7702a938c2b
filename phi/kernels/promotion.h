#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "phi/common/macros.h"
#include "phi/common/small_vector.h"
#include "phi/core/device_context.h"

// A kernel sees one dtype. This is how the C++ and Python functions get there.
namespace phi::inline v1 {

// The Python array API's table. An integer with a float gives that float, and bool gives way to
// anything. UNDEFINED if the two have no common dtype.
PHI_API DataType PromoteTypes(DataType a, DataType b);

// Refers to a tensor, or holds a number.
class TensorOrNumber {
 public:
  TensorOrNumber() = default;
  TensorOrNumber(const DenseTensor& tensor) : tensor_(&tensor) {}
  template <typename T>
    requires(std::is_arithmetic_v<T> || kIsSmallFloat<T> || std::is_same_v<T, Scalar>)
  TensorOrNumber(const T& number) : number_(number) {}

 private:
  friend class Promotion;

  const DenseTensor* tensor_ = nullptr;
  Scalar number_;
};

// The operands as tensors of one dtype. A number takes the tensors' dtype, unless it is of a higher
// kind: then an integer gives int64, and a float float32.
class PHI_API Promotion {
 public:
  Promotion(const DeviceContext& context, const char* op, std::span<const TensorOrNumber> operands);
  Promotion(const Promotion&) = delete;

  const DenseTensor& operator[](size_t index) const { return *tensors_[index]; }

 private:
  static DataType CommonType(std::span<const TensorOrNumber> operands);

  SmallVector<const DenseTensor*, 8> tensors_;
  std::vector<DenseTensor> converted_;
};

}  // namespace phi::inline v1
