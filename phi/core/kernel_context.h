#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "phi/common/int_array.h"
#include "phi/common/scalar.h"
#include "phi/core/dense_tensor.h"
#include "phi/core/device_context.h"
#include "phi/core/tensor_array.h"

namespace phi::inline v1 {

using Attribute = std::variant<bool, int, int64_t, float, double, std::string, std::vector<int>,
                               std::vector<int64_t>, std::vector<float>, std::vector<std::string>,
                               IntArray, Scalar, std::vector<Scalar>, DataType, Place>;

// The arguments of a boxed call. Inputs, attributes and outputs are each added in the kernel's
// order. Tensors are not copied, and must outlive the call.
class KernelContext {
 public:
  using Input =
      std::variant<const DenseTensor*, const TensorArray*, std::vector<const DenseTensor*>>;
  using Output = std::variant<DenseTensor*, TensorArray*, std::vector<DenseTensor*>>;

  explicit KernelContext(const DeviceContext* context = nullptr) : context_(context) {}

  void SetDeviceContext(const DeviceContext* context) { context_ = context; }

  // A null input stands for an optional one left out, a null output for one that is not wanted.
  void EmplaceBackInput(const DenseTensor* tensor) { inputs_.emplace_back(tensor); }
  void EmplaceBackInput(const TensorArray* array) { inputs_.emplace_back(array); }
  void EmplaceBackInput(std::nullptr_t) { inputs_.emplace_back(); }
  void EmplaceBackInputs(std::vector<const DenseTensor*> tensors) {
    inputs_.emplace_back(std::move(tensors));
  }
  template <typename T>
  void EmplaceBackAttr(T&& attribute) {
    attributes_.emplace_back(std::forward<T>(attribute));
  }
  void EmplaceBackOutput(DenseTensor* tensor) { outputs_.emplace_back(tensor); }
  void EmplaceBackOutput(TensorArray* array) { outputs_.emplace_back(array); }
  void EmplaceBackOutput(std::nullptr_t) { outputs_.emplace_back(); }
  void EmplaceBackOutputs(std::vector<DenseTensor*> tensors) {
    outputs_.emplace_back(std::move(tensors));
  }

  // Forgets the arguments and keeps the storage, so that the next call allocates nothing for it.
  void Clear() {
    inputs_.clear();
    attributes_.clear();
    outputs_.clear();
  }

  const DeviceContext* device_context() const { return context_; }
  const std::vector<Input>& inputs() const { return inputs_; }
  const std::vector<Attribute>& attributes() const { return attributes_; }
  const std::vector<Output>& outputs() const { return outputs_; }

 private:
  const DeviceContext* context_;
  std::vector<Input> inputs_;
  std::vector<Attribute> attributes_;
  std::vector<Output> outputs_;
};

}  // namespace phi::inline v1
