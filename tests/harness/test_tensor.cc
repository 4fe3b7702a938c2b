#include "tests/harness/test_tensor.h"

#include <algorithm>

namespace phi::test {
namespace {

DDim StridesFor(const DDim& dims, Layout layout) {
  DDim strides = dims;
  int64_t stride = layout == Layout::kSpread ? 2 : 1;
  for (int i = 0; i < dims.size(); ++i) {
    int axis = layout == Layout::kTransposed ? i : dims.size() - 1 - i;
    if (layout == Layout::kChannelsLast && axis > 0) axis = i == 0 ? 1 : axis + 1;
    const bool broadcast = layout == Layout::kBroadcast && axis % 2 == 0;
    strides[axis] = broadcast ? 0 : layout == Layout::kReversed ? -stride : stride;
    if (!broadcast)
      stride = stride * std::max<int64_t>(dims[axis], 1) + (layout == Layout::kPadded ? 3 : 0);
  }
  return strides;
}

}  // namespace

TestTensor::TestTensor(const DeviceContext& context, DataType dtype, const DDim& dims,
                       Layout layout, std::mt19937_64& random)
    : context_(&context), storage_(dtype, {0}) {
  const DDim strides = StridesFor(dims, layout);
  offsets_ = OffsetsOf(dims, strides);
  const int64_t origin =
      offsets_.empty() ? 0 : (layout == Layout::kUnaligned ? 1 : 0) - std::ranges::min(offsets_);
  for (int64_t& offset : offsets_) offset += origin;
  storage_ = Array(dtype, {offsets_.empty() ? 0 : std::ranges::max(offsets_) + 1});
  for (uint8_t& byte : storage_.bytes) byte = random() & (dtype == DataType::BOOL ? 1 : 0xff);
  device_storage_ = context.Empty(dtype, storage_.dims);
  tensor_ = device_storage_.View(dims, strides, origin);
  Restore();
}

Array TestTensor::values() const {
  Array values(tensor_.dtype(), tensor_.dims());
  for (int64_t i = 0; i < values.numel(); ++i) values.CopyElement(i, storage_, offsets_[i]);
  return values;
}

Array TestTensor::StorageWith(const Array& values) const {
  Array storage = storage_;
  for (int64_t i = 0; i < std::ssize(offsets_); ++i) storage.CopyElement(offsets_[i], values, i);
  return storage;
}

void TestTensor::Assign(const Array& values) {
  storage_ = StorageWith(values);
  Restore();
}

void TestTensor::Restore() {
  context_->Memcpy(device_storage_.data(), storage_.bytes.data(), storage_.bytes.size());
}

testing::AssertionResult TestTensor::Holds(const Array& expected) const {
  if (expected.dims != tensor_.dims() || expected.dtype != tensor_.dtype()) {
    return testing::AssertionFailure() << Format("holds %s of shape %s, expected %s",
                                                 tensor_.dtype(), tensor_.dims(), expected);
  }
  const Array wanted = StorageWith(expected);
  const Array found = ReadArray(*context_, device_storage_);
  if (wanted == found) return testing::AssertionSuccess();
  const int64_t at = (std::ranges::mismatch(wanted.bytes, found.bytes).in1 - wanted.bytes.begin()) /
                     SizeOf(wanted.dtype);
  return testing::AssertionFailure() << Format(
             "%s of shape %s, strides %s: storage element %d is %s, expected %s", tensor_.dtype(),
             tensor_.dims(), tensor_.strides(), at, found.at(at), wanted.at(at));
}

Array ReadArray(const DeviceContext& context, const DenseTensor& tensor) {
  Array values(tensor.dtype(), tensor.dims());
  context.Wait();
  if (values.numel() == 0) return values;
  const auto [low, high] = OffsetRangeOf(tensor.dims(), tensor.strides());
  Array span(tensor.dtype(), {high - low + 1});
  context.Memcpy(span.bytes.data(),
                 static_cast<const uint8_t*>(tensor.data()) + low * SizeOf(tensor.dtype()),
                 span.bytes.size());
  context.Wait();
  if (tensor.is_contiguous()) {
    values.bytes = std::move(span.bytes);
    return values;
  }
  const std::vector<int64_t> offsets = OffsetsOf(tensor.dims(), tensor.strides());
  for (int64_t i = 0; i < values.numel(); ++i) values.CopyElement(i, span, offsets[i] - low);
  return values;
}

}  // namespace phi::test
