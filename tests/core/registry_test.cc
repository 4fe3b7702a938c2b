#include <gtest/gtest.h>

#include "phi/api.h"
#include "phi/core/kernel_registry.h"
#include "phi/core/op_schema.h"
#include "tests/harness/errors.h"

namespace outside {

template <typename T, typename Context>
void ConstantKernel(const Context& dev_ctx, const phi::Scalar& value, phi::DenseTensor* out) {
  *dev_ctx.template Alloc<T>(&out->Resize({})) = value.to<T>();
}

}  // namespace outside

PD_REGISTER_KERNEL(constant, CPU, ALL_LAYOUT, outside::ConstantKernel, float, int32_t) {}
PD_DECLARE_KERNEL(constant, CPU, ALL_LAYOUT);

namespace phi::test {
namespace {

class Registry : public testing::Test {
 protected:
  static const Kernel& Select(std::string_view name, DataType dtype) {
    return KernelFactory::Instance()
        .SelectKernelOrThrowError(name, KernelKey(Backend::CPU, DataLayout::ALL_LAYOUT, dtype))
        .kernel;
  }

  CPUContext context_;
  DenseTensor out_;
};

TEST_F(Registry, TypedCallsCheckTheSignature) {
  const Kernel& kernel = Select("constant", DataType::INT32);
  kernel.GetVariadicKernelFn<void (*)(const DeviceContext&, const Scalar&, DenseTensor*)>()(
      context_, 7, &out_);
  EXPECT_EQ(*out_.data<int32_t>(), 7);
  using Wrong = void (*)(const DeviceContext&, int, DenseTensor*);
  EXPECT_REFUSED(kernel.GetVariadicKernelFn<Wrong>(), INVALID_TYPE,
                 "constant: the kernel's type is");
}

TEST_F(Registry, BuiltInKernelsTakeTypedCallsToo) {
  using Caffe2Slice = void (*)(const DeviceContext&, const DenseTensor&, const IntArray&,
                               const IntArray&, DenseTensor*);
  const std::array<int32_t, 3> values = {4, 5, 6};
  Select("caffe2_slice", DataType::INT32)
      .GetVariadicKernelFn<Caffe2Slice>()(
          context_, DenseTensor::Borrow(values.data(), {DataType::INT32, {3}}), {1}, {-1}, &out_);
  EXPECT_EQ(out_.ReadIntegers(), std::vector<int64_t>({5, 6}));
}

TEST_F(Registry, BoxedCallsCheckCountsAndTypes) {
  const Kernel& kernel = Select("constant", DataType::FLOAT32);
  KernelContext call(&context_);
  call.EmplaceBackAttr(2.5);
  EXPECT_REFUSED(
      kernel(&call), INVALID_ARGUMENT,
      "constant: the counts of inputs, attributes and outputs must be [0, 1, 1], got [0, 1, 0]");
  call.EmplaceBackOutput(&out_);
  EXPECT_REFUSED(kernel(&call), INVALID_TYPE,
                 "constant: attribute 0 must be phi::v1::Scalar, got double");
  call.Clear();
  call.EmplaceBackAttr(Scalar(2.5));
  call.EmplaceBackOutput(&out_);
  kernel(&call);
  EXPECT_EQ(*out_.data<float>(), 2.5);
}

TEST_F(Registry, AMissingKernelListsWhatThereIs) {
  EXPECT_FALSE(KernelFactory::Instance().HasKernel("constant", {Backend::GPU, DataType::INT32}));
  EXPECT_REFUSED(Select("constant", DataType::INT8), NOT_FOUND,
                 "constant: no kernel for int8 on CPU; there are CPU [int32, float32] and GPU []");
  EXPECT_REFUSED(Select("slise", DataType::INT8), NOT_FOUND, "slice, slice_array");
}

TEST_F(Registry, RefusesASecondKernelForOneKey) {
  EXPECT_REFUSED(KernelFactory::Instance().Register("constant", {Backend::CPU, DataType::INT32},
                                                    Select("constant", DataType::INT32)),
                 ALREADY_EXISTS, "already registered");
}

TEST_F(Registry, EveryOpHasItsKernels) {
  ASSERT_FALSE(OpSchemas().empty());
  for (const OpSchema* op : OpSchemas())
    EXPECT_FALSE(KernelFactory::Instance().SelectKernelSet(op->kernel).keys().empty()) << op->name;
}

}  // namespace
}  // namespace phi::test
