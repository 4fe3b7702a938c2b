#pragma once

#include <optional>

#include "phi/common/errors.h"
#include "phi/core/dense_tensor.h"

namespace phi::inline v1 {

// A tensor as InferMeta sees it: shape and dtype, no data. Made from a reference it is an input;
// made from a pointer it is an output, and setting it lets go of that tensor's memory. An output
// that is not set gets no memory: the call has no such result, or the kernel sizes it.
class MetaTensor {
 public:
  MetaTensor() = default;
  MetaTensor(const DenseTensor& tensor) : tensor_(&tensor) {}
  MetaTensor(DenseTensor* tensor) : tensor_(tensor), output_(tensor) {}
  MetaTensor(const std::optional<DenseTensor>& tensor) : tensor_(tensor ? &*tensor : nullptr) {}

  // False for an optional input that was left out.
  explicit operator bool() const { return tensor_ != nullptr; }

  const DDim& dims() const { return tensor().dims(); }
  const DDim& strides() const { return tensor().strides(); }
  DataType dtype() const { return tensor().dtype(); }
  int64_t numel() const { return tensor().numel(); }

  // For the few ops whose shape depends on data. Reading a GPU's waits for it.
  const DenseTensor& values() const { return tensor(); }

  void set_dims(const DDim& dims) { set(dtype(), dims); }
  void set_dtype(DataType dtype) { set(dtype, dims()); }
  void share_meta(const MetaTensor& other) { set(other.dtype(), other.dims()); }
  void set(DataType dtype, const DDim& dims) { set_meta({dtype, dims}); }
  // The strides give the order of the axes in a new output.
  void set_meta(const DenseTensorMeta& meta) {
    PADDLE_ENFORCE_NOT_NULL(output_, errors::PermissionDenied("InferMeta cannot change an input"));
    output_->set_meta(meta);
  }

 private:
  const DenseTensor& tensor() const {
    PADDLE_ENFORCE_NOT_NULL(tensor_, errors::PreconditionNotMet("the tensor was not given"));
    return *tensor_;
  }

  const DenseTensor* tensor_ = nullptr;
  DenseTensor* output_ = nullptr;
};

}  // namespace phi::inline v1
