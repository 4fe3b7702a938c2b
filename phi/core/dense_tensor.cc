#include "phi/core/dense_tensor.h"

#include <algorithm>
#include <utility>

#include "phi/common/errors.h"

namespace phi::inline v1 {
namespace {

// Far above any memory, and far enough below int64 that sums of offsets cannot overflow.
constexpr int64_t kMaxBytes = int64_t{1} << 58;

bool MultiplyWithinLimit(int64_t a, int64_t b, int64_t* result) {
  return !__builtin_mul_overflow(a, b, result) && *result <= kMaxBytes && *result >= -kMaxBytes;
}

// Empty axes count as 1, so that no stride of an empty tensor overflows either.
void CheckShape(DataType dtype, const DDim& dims) {
  int64_t bytes = std::max(SizeOf(dtype), 1);
  for (const int64_t size : dims) {
    PADDLE_ENFORCE_GE(size, 0, errors::InvalidArgument("the shape %s has a negative size", dims));
    PADDLE_ENFORCE(MultiplyWithinLimit(bytes, std::max<int64_t>(size, 1), &bytes),
                   errors::InvalidArgument("the shape %s needs more than 2^58 bytes", dims));
  }
}

void SetContiguousStrides(const DDim& dims, DDim* strides) {
  *strides = dims;
  int64_t stride = 1;
  for (int axis = dims.size() - 1; axis >= 0; --axis) {
    (*strides)[axis] = stride;
    stride *= std::max<int64_t>(dims[axis], 1);
  }
}

// A stride that is never stepped along may be anything. Returns a bit for each that could overflow.
uint32_t CheckStrides(const DenseTensorMeta& meta) {
  uint32_t idle_axes = 0;
  PADDLE_ENFORCE_EQ(meta.strides.size(), meta.dims.size(),
                    errors::InvalidArgument("the shape %s needs one stride an axis, got %s",
                                            meta.dims, meta.strides));
  for (int axis = 0; axis < meta.dims.size(); ++axis) {
    const int64_t steps = std::max<int64_t>(meta.dims[axis] - 1, 1);
    int64_t reach = 0;
    if (MultiplyWithinLimit(meta.strides[axis], steps * std::max(SizeOf(meta.dtype), 1), &reach)) {
      continue;
    }
    PADDLE_ENFORCE(
        meta.dims[axis] == 1 || product(meta.dims) == 0,
        errors::InvalidArgument("the shape %s with strides %s spans more than 2^58 bytes",
                                meta.dims, meta.strides));
    idle_axes |= 1U << axis;
  }
  return idle_axes;
}

// Whether the strides are the contiguous ones of some order of the axes. No axis is empty.
bool IsPermuted(const DDim& dims, const DDim& strides) {
  for (int64_t expected = 1; expected < product(dims);) {
    int axis = 0;
    while (axis < dims.size() && (dims[axis] == 1 || strides[axis] != expected)) ++axis;
    if (axis == dims.size()) return false;
    expected *= dims[axis];
  }
  return true;
}

// CUDA aligns a complex number to its whole size, C++ and NumPy to one part.
size_t RequiredAlignment(DataType dtype, Place place) {
  return IsComplex(dtype) && !place.is_gpu() ? SizeOf(dtype) / 2 : SizeOf(dtype);
}

}  // namespace

DenseTensorMeta::DenseTensorMeta(DataType dtype, const DDim& dims) : dtype(dtype), dims(dims) {
  CheckShape(dtype, dims);
  SetContiguousStrides(dims, &strides);
}

DenseTensor DenseTensor::Borrow(void* data, const DenseTensorMeta& meta, Place place,
                                std::shared_ptr<void> owner) {
  DenseTensor tensor(meta);
  PADDLE_ENFORCE_GT(SizeOf(meta.dtype), 0, errors::InvalidType("borrowed memory needs a dtype"));
  if (tensor.numel() != 0) {
    const size_t alignment = RequiredAlignment(meta.dtype, place);
    PADDLE_ENFORCE_NOT_NULL(
        data, errors::InvalidArgument("a tensor of shape %s has a null address", meta.dims));
    PADDLE_ENFORCE_EQ(reinterpret_cast<uintptr_t>(data) & (alignment - 1), 0U,
                      errors::InvalidArgument("%s data must be aligned to %d bytes, got address %p",
                                              meta.dtype, alignment, data));
  }
  tensor.data_ = data;
  tensor.holder_ = std::move(owner);
  tensor.place_ = place;
  tensor.has_memory_ = true;
  return tensor;
}

DenseTensor DenseTensor::Borrow(const void* data, const DenseTensorMeta& meta, Place place,
                                std::shared_ptr<void> owner) {
  DenseTensor tensor = Borrow(const_cast<void*>(data), meta, place, std::move(owner));
  tensor.read_only_ = true;
  return tensor;
}

bool IsContiguous(const DDim& dims, const DDim& strides) {
  int64_t expected = 1;
  for (int axis = dims.size() - 1; axis >= 0; --axis) {
    if (dims[axis] != 1 && strides[axis] != expected) return product(dims) == 0;
    expected *= dims[axis];
  }
  return true;
}

void DenseTensor::set_meta(const DenseTensorMeta& meta) {
  CheckShape(meta.dtype, meta.dims);
  const uint32_t idle_axes = CheckStrides(meta);
  meta_ = meta;
  for (int axis = 0; idle_axes >> axis != 0; ++axis) {
    if ((idle_axes >> axis & 1) != 0) meta_.strides[axis] = 0;
  }
  data_ = nullptr;
  holder_.reset();
  has_memory_ = owns_memory_ = read_only_ = false;
}

DenseTensor& DenseTensor::Resize(const DDim& dims) {
  const DenseTensorMeta resized(dtype(), dims);
  if (has_memory_ && (!is_contiguous() || product(dims) != numel())) set_meta(resized);
  meta_ = resized;
  return *this;
}

void DenseTensor::AllocateFrom(Allocator& allocator, DataType dtype, Place place) {
  DenseTensorMeta meta(dtype, dims());
  if (!is_contiguous() && IsPermuted(dims(), strides())) meta.strides = strides();
  PADDLE_ENFORCE_GT(SizeOf(dtype), 0, errors::InvalidType("an allocation needs a dtype"));
  std::shared_ptr<void> memory = allocator.AllocateOutput(dtype, meta.dims, meta.strides);
  PADDLE_ENFORCE(memory != nullptr || numel() == 0,
                 errors::ResourceExhausted("the allocator gave no memory for %s of shape %s on %s",
                                           dtype, meta.dims, place));
  meta_ = meta;
  data_ = memory.get();
  holder_ = std::move(memory);
  place_ = place;
  has_memory_ = owns_memory_ = true;
  read_only_ = false;
}

DenseTensor DenseTensor::View(const DDim& dims, const DDim& strides, int64_t offset) const {
  CheckAccess(dtype());
  DenseTensor view = *this;
  view.meta_ = DenseTensor({dtype(), dims, strides}).meta_;
  view.owns_memory_ = false;
  if (view.numel() == 0) return view;
  const OffsetRange wanted = OffsetRangeOf(dims, view.strides());
  const OffsetRange held =
      numel() == 0 ? OffsetRange{0, -1} : OffsetRangeOf(meta_.dims, meta_.strides);
  PADDLE_ENFORCE(
      offset >= held.low - wanted.low && offset <= held.high - wanted.high,
      errors::OutOfRange("a view of shape %s, strides %s and offset %d leaves the tensor "
                         "of shape %s",
                         dims, strides, offset, meta_.dims));
  view.data_ = static_cast<std::byte*>(data_) + offset * SizeOf(dtype());
  return view;
}

DenseTensor DenseTensor::Slice(int64_t begin, int64_t end) const {
  PADDLE_ENFORCE(dims().size() > 0 && 0 <= begin && begin <= end && end <= dims()[0],
                 errors::OutOfRange("rows %d to %d are outside the shape %s", begin, end, dims()));
  DDim rows = dims();
  rows[0] = end - begin;
  return View(rows, strides(), begin * strides()[0]);
}

std::vector<int64_t> DenseTensor::ReadIntegers() const {
  PADDLE_ENFORCE((dtype() == DataType::INT32 || dtype() == DataType::INT64) && dims().size() <= 1,
                 errors::InvalidArgument("a list of integers must be an int32 or int64 tensor of "
                                         "rank 0 or 1, got %s of shape %s",
                                         dtype(), dims()));
  std::vector<int64_t> values;
  values.reserve(numel());
  for (int64_t index = 0; index < numel(); ++index) {
    values.push_back(ReadElement(index == 0 ? 0 : index * strides()[0]).to<int64_t>());
  }
  return values;
}

Scalar DenseTensor::ReadScalar() const {
  PADDLE_ENFORCE_EQ(numel(), 1,
                    errors::InvalidArgument("a scalar needs one element, got shape %s", dims()));
  return ReadElement(0);
}

Scalar DenseTensor::ReadElement(int64_t offset) const {
  return VisitDataType(dtype(), [&]<typename T>(std::type_identity<T>) {
    const T* address = data<T>() + offset;
    if (!place_.is_gpu()) return Scalar(*address);
    T value{};
    ReadFromDevice(&value, address, sizeof(T), place_);
    return Scalar(value);
  });
}

void DenseTensor::CheckAccess(DataType requested) const {
  PADDLE_ENFORCE(has_memory_, errors::PreconditionNotMet("the tensor has no memory"));
  PADDLE_ENFORCE_EQ(requested, dtype(),
                    errors::InvalidType("the tensor holds %s, not %s", dtype(), requested));
}

}  // namespace phi::inline v1
