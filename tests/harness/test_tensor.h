#pragma once

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <vector>

#include "phi/core/device_context.h"
#include "tests/harness/array.h"

namespace phi::test {

enum class Layout : char {
  kContiguous,
  kUnaligned,     // Contiguous, one element past an aligned address.
  kPadded,        // Every axis has spare room after it.
  kSpread,        // Every other element of the last axis.
  kTransposed,    // First axis fastest.
  kReversed,      // Negative strides.
  kChannelsLast,  // Second axis fastest.
  kBroadcast,     // Stride 0 on every other axis. For inputs only.
};

inline constexpr std::array kOutputLayouts = {Layout::kContiguous, Layout::kUnaligned,
                                              Layout::kPadded,     Layout::kSpread,
                                              Layout::kTransposed, Layout::kReversed};
inline constexpr std::array kInputLayouts = {
    Layout::kContiguous, Layout::kUnaligned, Layout::kPadded,   Layout::kSpread,
    Layout::kTransposed, Layout::kReversed,  Layout::kBroadcast};

// A tensor on a device, in storage that starts out as random bits and ends with the tensor, so that
// a sanitizer sees any overrun.
class TestTensor {
 public:
  TestTensor(const DeviceContext& context, DataType dtype, const DDim& dims, Layout layout,
             std::mt19937_64& random);

  DenseTensor& tensor() { return tensor_; }
  const DenseTensor& tensor() const { return tensor_; }

  // As last assigned; not read from the device.
  Array values() const;
  void Assign(const Array& values);
  // Puts the storage back as it was last assigned.
  void Restore();

  // Whether the tensor now holds `expected`, with the storage between its elements as it was.
  testing::AssertionResult Holds(const Array& expected) const;
  testing::AssertionResult IsUnchanged() const { return Holds(values()); }

 private:
  Array StorageWith(const Array& values) const;

  const DeviceContext* context_;
  Array storage_;
  std::vector<int64_t> offsets_;
  DenseTensor device_storage_;
  DenseTensor tensor_;
};

// Waits for the device, and reads a tensor of any layout.
Array ReadArray(const DeviceContext& context, const DenseTensor& tensor);

}  // namespace phi::test
