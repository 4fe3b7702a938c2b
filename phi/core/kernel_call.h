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
    try {
      return CheckedCount(name, argument);
    } catch (EnforceNotMet& error) {
      error.AddContext(op);
      throw;
    }
  } else {
    return argument.size();
  }
}

// The same from the length of an axis. InferMeta refuses an axis that is not there.
inline size_t OutputCount(const char* op, const DenseTensor& tensor, int64_t axis) {
  const int rank = tensor.dims().size();
  if (axis < -rank || axis >= rank) return 0;
  return OutputCount(op, "the length of axis",
                     tensor.dims()[static_cast<int>(axis < 0 ? axis + rank : axis)]);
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

  // Without a context it needs no input's memory, and gives outputs none.
  explicit KernelCall(const DeviceContext* context) : context_(context) {}

  // Refuses a kernel instantiated for one dtype and called with another.
  void ExpectDataType(const char* name, DataType actual, DataType kernel) const;

  void Input(const char* name, const DenseTensor& tensor, int flags = kPlain);
  void Input(const char* name, const std::optional<DenseTensor>& tensor, int flags = kPlain);
  void Input(const char* name, const std::vector<const DenseTensor*>& tensors, int flags = kPlain);
  void Input(const char* name, const TensorArray& array, int flags = kPlain);
  // For an op that touches one entry, whatever the array's length. The kernel replaces the entry of
  // an output itself.
  void Entry(const char* name, const TensorArray& array, const Scalar& i, int flags = kPlain);
  static void ExpectArray(const char* name, const TensorArray* output, int flags = kPlain);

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
  struct Object {
    Name name;
    const void* address;
    bool is_replaced;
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
  void RefuseSharedObjects();
  void RefuseOverlaps();

  const DeviceContext* context_;
  SmallVector<Access, 8> accesses_;
  SmallVector<NewOutput, 4> new_outputs_;
  SmallVector<NewArray, 2> new_arrays_;
  SmallVector<Object, 8> objects_;
  bool reuses_memory_ = false;
};

}  // namespace phi::inline v1
