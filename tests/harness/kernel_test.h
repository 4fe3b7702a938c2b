#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "phi/api.h"
#include "tests/harness/errors.h"
#include "tests/harness/test_tensor.h"

namespace phi::test {

// One dtype of each element width.
inline constexpr std::array kOneOfEachWidth = {
    DataType::UINT8, DataType::FLOAT16, DataType::FLOAT32, DataType::INT64, DataType::COMPLEX128};

// The base of every kernel's suite. Each test runs once on the CPU and once on the GPU, with an
// allocator that poisons what it gives out.
class KernelTest : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;

  const DeviceContext& context() const { return *context_; }
  virtual Backend backend() const { return GetParam(); }
  bool on_gpu() const { return backend() == Backend::GPU; }
  RouteProbe& probe() { return probe_; }
  std::mt19937_64& random() { return random_; }
  int64_t Draw(int64_t low, int64_t high) {
    return std::uniform_int_distribution(low, high)(random_);
  }
  // Most often contiguous.
  Layout DrawLayout(bool is_output = false);

  // Random bits, in the given layout.
  TestTensor Make(DataType dtype, const DDim& dims, Layout layout = Layout::kContiguous);
  TestTensor Make(const Array& values, Layout layout = Layout::kContiguous);
  template <typename T>
  DenseTensor Tensor(const DDim& dims, const std::vector<T>& values) {
    return Make(Array::Of(dims, values)).tensor();
  }
  Array Read(const DenseTensor& tensor) const { return ReadArray(context(), tensor); }

  // Runs `check` with default routing and with each of `routes` forced; on small inputs as they are
  // and as if they were huge; and on the CPU with each instruction set.
  void ForEachVariant(std::span<const std::string_view> routes, const std::function<void()>& check);

  // Calls body(context) with the context's own type, for calling a kernel template directly.
  template <typename Body>
  void WithContext(Body body) const {
#ifdef PHI_WITH_CUDA
    if (on_gpu()) return body(static_cast<const GPUContext&>(context()));
#endif
    body(static_cast<const CPUContext&>(context()));
  }

  std::vector<DataType> DataTypesOf(std::string_view kernel) const;

  // A boxed call through the registry.
  void Call(std::string_view kernel, DataType dtype,
            const std::vector<KernelContext::Input>& inputs,
            const std::vector<Attribute>& attributes,
            const std::vector<KernelContext::Output>& outputs) const;

 private:
  std::unique_ptr<DeviceContext> context_;
  RouteProbe probe_;
  std::mt19937_64 random_;
};

}  // namespace phi::test

#define PHI_KERNEL_SUITE(Suite, Base)                                                          \
  class Suite : public Base {};                                                                \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(::phi::Backend::CPU, ::phi::Backend::GPU), \
                           testing::PrintToStringParamName())
