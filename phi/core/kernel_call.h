#pragma once

#include <optional>
#include <string>
#include <vector>

#include "phi/common/macros.h"
#include "phi/common/small_vector.h"
#include "phi/core/dense_tensor.h"
#include "phi/core/device_context.h"
#include "phi/core/overlap.h"
#include "phi/core/tensor_array.h"

namespace phi::inline v1 {

inline DataType DataTypeOf(const DenseTensor& tensor) { return tensor.dtype(); }
inline DataType DataTypeOf(const TensorArray& array) { return array.dtype(); }
inline DataType DataTypeOf(const std::optional<DenseTensor>& tensor) {
  return tensor ? tensor->dtype() : DataType::UNDEFINED;
}
inline DataType DataTypeOf(const std::vector<const DenseTensor*>& tensors) {
  return tensors.empty() || tensors[0] == nullptr ? DataType::UNDEFINED : tensors[0]->dtype();
}

// The length of a Tensor[] output, from the list or integer argument that gives it.
template <typename Argument>
size_t OutputCount(const char* op, const char* name, const Argument& argument) {
  if constexpr (std::is_integral_v<Argument>) {
    constexpr int64_t kMaxOutputs = 1 << 20;
    PADDLE_ENFORCE(
        argument >= 0 && argument <= kMaxOutputs,
        errors::InvalidArgument("%s: %s must be 0 to %d, got %d", op, name, kMaxOutputs, argument));
    return argument;
  } else {
    return argument.size();
  }
}

template <typename Tensors>
auto PointersTo(Tensors& tensors) {
  std::vector<decltype(tensors.data())> pointers;
  pointers.reserve(tensors.size());
  for (auto& tensor : tensors) pointers.push_back(&tensor);
  return pointers;
}

// The checks that every generated kernel makes around InferMeta. Nothing changes before Commit(),
// and Commit() changes nothing if it throws.
class PHI_API KernelCall {
 public:
  enum Flags : uint8_t {
    kPlain = 0,
    kShapeOnly = 1,  // An input whose values are not read.
    kOptional = 2,   // An output that may be null.
    kInPlace = 4,    // An input and an output that both carry this may be one and the same view.
  };

  explicit KernelCall(const DeviceContext& context) : context_(context) {}

  // Refuses a kernel instantiated for one dtype and called with another.
  static void ExpectDataType(const char* name, DataType actual, DataType kernel);

  void Input(const char* name, const DenseTensor& tensor, int flags = kPlain);
  void Input(const char* name, const std::optional<DenseTensor>& tensor, int flags = kPlain);
  void Input(const char* name, const std::vector<const DenseTensor*>& tensors, int flags = kPlain);
  void Input(const char* name, const TensorArray& array, int flags = kPlain);

  // `inferred` holds the shapes and dtypes from InferMeta, and must live until Commit(). An output
  // with memory of that shape is reused, whatever its strides. One of another shape is replaced if
  // nothing else refers to its memory, and refused otherwise.
  void Output(const char* name, DenseTensor* output, DenseTensor& inferred, int flags = kPlain);
  void Output(const char* name, TensorArray* output, TensorArray& inferred, int flags = kPlain);
  void Output(const char* name, const std::vector<DenseTensor*>& outputs, TensorArray& inferred,
              int flags = kPlain);

  // Refuses overlaps, then gives every output its memory.
  void Commit();

 private:
  struct Name {
    const char* argument;
    int64_t entry;  // Negative if the argument is one tensor.
    std::string ToString() const;
  };
  // Memory that the kernel will read or write.
  struct Access {
    Name name;
    const DenseTensor* tensor;
    bool written;
    bool in_place;
    ByteRange bytes;
  };
  struct NewOutput {
    DenseTensor* output;
    DenseTensor* inferred;
  };
  struct NewArray {
    TensorArray* output;
    TensorArray* inferred;
  };

  void AddInput(Name name, const DenseTensor& tensor, int flags);
  // Returns whether the output's memory can be used as it is.
  bool CheckOutput(Name name, const DenseTensor& output, const DenseTensor& inferred, int flags);
  void AddOutput(Name name, DenseTensor* output, DenseTensor& inferred, int flags);
  void ClaimObject(Name name, const void* object);
  void RefuseOverlaps();

  const DeviceContext& context_;
  SmallVector<Access, 8> accesses_;
  SmallVector<NewOutput, 4> new_outputs_;
  SmallVector<NewArray, 2> new_arrays_;
  SmallVector<const void*, 8> objects_;
  bool reuses_memory_ = false;
};

}  // namespace phi::inline v1
