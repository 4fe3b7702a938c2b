#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include "phi/common/data_type.h"
#include "phi/common/ddim.h"
#include "phi/common/macros.h"
#include "phi/common/place.h"
#include "phi/common/scalar.h"
#include "phi/core/allocator.h"

namespace phi::inline v1 {

// Kernels read the layout from a tensor's strides. These names exist for KernelKey.
enum class DataLayout : uint8_t { ALL_LAYOUT, NCHW, NHWC, STRIDED };

struct PHI_API DenseTensorMeta {
  DenseTensorMeta() = default;
  // Contiguous, last axis fastest.
  DenseTensorMeta(DataType dtype, const DDim& dims);
  // Strides count elements, and may be zero or negative.
  DenseTensorMeta(DataType dtype, const DDim& dims, const DDim& strides)
      : dtype(dtype), dims(dims), strides(strides) {}

  DataType dtype = DataType::UNDEFINED;
  DDim dims;
  DDim strides;
};

PHI_API bool IsContiguous(const DDim& dims, const DDim& strides);

// A strided array that owns its memory or borrows a host's. Copies share the memory.
class PHI_API DenseTensor {
 public:
  DenseTensor() = default;
  // A shape and dtype with no memory: enough for an input whose values are not read.
  explicit DenseTensor(const DenseTensorMeta& meta) { set_meta(meta); }

  // Wraps a host's memory; `data` is the element at index 0. `owner`, if given, is kept alive.
  static DenseTensor Borrow(void* data, const DenseTensorMeta& meta, Place place = {},
                            std::shared_ptr<void> owner = nullptr);
  // The same for memory that no kernel may write.
  static DenseTensor Borrow(const void* data, const DenseTensorMeta& meta, Place place = {},
                            std::shared_ptr<void> owner = nullptr);

  const DenseTensorMeta& meta() const { return meta_; }
  const DDim& dims() const { return meta_.dims; }
  const DDim& strides() const { return meta_.strides; }
  DataType dtype() const { return meta_.dtype; }
  int64_t numel() const { return product(meta_.dims); }
  const Place& place() const { return place_; }
  bool initialized() const { return has_memory_; }
  bool read_only() const { return read_only_; }
  bool is_contiguous() const { return IsContiguous(dims(), strides()); }
  const std::shared_ptr<void>& Holder() const { return holder_; }
  // True if this tensor came from an allocator and nothing else refers to its memory.
  bool is_sole_owner() const { return owns_memory_ && holder_.use_count() == 1; }

  void* data() { return data_; }
  const void* data() const { return data_; }
  template <typename T>
  T* data() {
    CheckAccess(kDataTypeOf<std::remove_const_t<T>>);
    return static_cast<T*>(data_);
  }
  template <typename T>
  const T* data() const {
    CheckAccess(kDataTypeOf<std::remove_const_t<T>>);
    return static_cast<const T*>(data_);
  }

  // Describes a new array, and lets go of the memory.
  void set_meta(const DenseTensorMeta& meta);
  // Allocates nothing. Keeps the memory if it is contiguous and the element count is unchanged.
  DenseTensor& Resize(const DDim& dims);
  // Takes fresh memory for the current shape. Strides that leave no gap and no overlap are kept,
  // and any others become contiguous.
  void AllocateFrom(Allocator& allocator, DataType dtype, Place place);
  DenseTensor& ShareDataWith(const DenseTensor& source) { return *this = source; }

  // Views of the same memory. `offset` counts elements; the view must stay inside this tensor's
  // lowest and highest addresses.
  DenseTensor View(const DDim& dims, const DDim& strides, int64_t offset = 0) const;
  DenseTensor Slice(int64_t begin, int64_t end) const;

  // For IntArray and Scalar. They wait for the device if the tensor is on a GPU.
  std::vector<int64_t> ReadIntegers() const;
  Scalar ReadScalar() const;

 private:
  void CheckAccess(DataType requested) const;
  Scalar ReadElement(int64_t offset) const;

  DenseTensorMeta meta_;
  void* data_ = nullptr;
  std::shared_ptr<void> holder_;
  Place place_;
  bool has_memory_ = false;
  bool owns_memory_ = false;
  bool read_only_ = false;
};

// The lowest and highest element offsets that a non-empty array reaches.
struct OffsetRange {
  int64_t low = 0;
  int64_t high = 0;
};

inline OffsetRange OffsetRangeOf(const DDim& dims, const DDim& strides) {
  OffsetRange range;
  for (int axis = 0; axis < dims.size(); ++axis) {
    const int64_t reach = (dims[axis] - 1) * strides[axis];
    (reach < 0 ? range.low : range.high) += reach;
  }
  return range;
}

// Copies from a GPU after all its queued work. The GPU backend defines it.
void ReadFromDevice(void* destination, const void* source, size_t bytes, Place place);

}  // namespace phi::inline v1
