#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "phi/api.h"
#include "phi/core/overlap.h"
#include "phi/kernels/slice_kernel.h"
#include "tests/harness/array.h"
#include "tests/harness/errors.h"

namespace phi::test {
namespace {

TEST(DenseTensor, RefusesShapesPastItsLimits) {
  const CPUContext context;
  EXPECT_REFUSED(DDim::Filled(13, 1), INVALID_ARGUMENT, "the rank must be at most 12, got 13");
  EXPECT_REFUSED(context.Empty(DataType::FLOAT32, {2, -1}), INVALID_ARGUMENT, "negative size");
  EXPECT_REFUSED(context.Empty(DataType::FLOAT32, {int64_t{1} << 32, int64_t{1} << 32}),
                 INVALID_ARGUMENT, "more than 2^58 bytes");
  EXPECT_REFUSED(DenseTensor({DataType::FLOAT32, {3}, {INT64_MAX / 2}}), INVALID_ARGUMENT,
                 "spans more than 2^58 bytes");
  EXPECT_REFUSED(context.Empty(DataType::FLOAT32, {4}).View({3}, {2}), OUT_OF_RANGE,
                 "leaves the tensor");
  EXPECT_REFUSED(context.Empty(DataType::FLOAT32, {4}).data<int32_t>(), INVALID_TYPE,
                 "holds float32, not int32");
}

TEST(DenseTensor, BorrowsAnyStrideOnAUnitAxis) {
  const std::array<int32_t, 3> values = {1, 2, 3};
  const DenseTensor x = DenseTensor::Borrow(&values[2], {DataType::INT32, {1, 3}, {INT64_MIN, -1}});
  EXPECT_EQ(api::slice(CPUContext(), x, {0, 1}, {0, 1}, {1, 3}, {}, {0}).ReadIntegers(),
            std::vector<int64_t>({2, 1}));
  EXPECT_REFUSED(
      DenseTensor::Borrow(reinterpret_cast<const char*>(values.data()) + 1, {DataType::INT32, {1}}),
      INVALID_ARGUMENT, "must be aligned to 4 bytes");
}

TEST(DefaultCPUAllocator, ReusesALargeBlockOnlyAfterItIsFreed) {
  Allocator& allocator = *DefaultCPUAllocator();
  constexpr size_t kLarge = size_t{200} << 20;
  std::array<std::shared_ptr<void>, 12> blocks;
  std::set<void*> addresses;
  for (auto& block : blocks) addresses.insert((block = allocator.Allocate(kLarge)).get());
  EXPECT_EQ(addresses.size(), blocks.size());
  const void* newest = blocks.back().get();
  for (auto& block : blocks) block.reset();
  EXPECT_EQ(allocator.Allocate(kLarge).get(), newest);
}

TEST(Overlap, AgreesWithListingEveryElement) {
  const DenseTensor storage = CPUContext().Empty(DataType::INT16, {400});
  std::mt19937_64 random;
  const auto draw = [&](int64_t low, int64_t high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  const auto draw_view = [&](std::multiset<int64_t>* elements) {
    const DDim dims = {draw(1, 4), draw(0, 4), draw(1, 3)};
    const DDim strides = {draw(-20, 20), draw(-9, 9), draw(-4, 4)};
    const int64_t origin = draw(150, 250);
    for (const int64_t offset : OffsetsOf(dims, strides)) elements->insert(origin + offset);
    return storage.View(dims, strides, origin);
  };
  for (int trial = 0; trial < 5000; ++trial) {
    std::multiset<int64_t> in_a;
    std::multiset<int64_t> in_b;
    const DenseTensor a = draw_view(&in_a);
    const DenseTensor b = draw_view(&in_b);
    ASSERT_EQ(Overlaps(a, b),
              std::ranges::any_of(in_a, [&](int64_t element) { return in_b.contains(element); }));
    ASSERT_EQ(OverlapsItself(a), std::ranges::adjacent_find(in_a) != in_a.end());
  }
}

class Outputs : public testing::Test {
 protected:
  void FirstTwo(DenseTensor* out) { SliceKernel<float>(context_, x_, {0}, {0}, {2}, {}, {}, out); }

  CPUContext context_;
  std::array<float, 4> values_ = {1, 2, 3, 4};
  DenseTensor x_ = DenseTensor::Borrow(values_.data(), {DataType::FLOAT32, {2}, {2}});
};

TEST_F(Outputs, OwnMemoryOfAnotherShapeIsReplacedButSharedMemoryIsNot) {
  DenseTensor out = context_.Empty(DataType::INT8, {9});
  DenseTensor view = out.Slice(0, 3);
  EXPECT_REFUSED(FirstTwo(&view), INVALID_ARGUMENT,
                 "slice: out must be float32 of shape [2] on CPU, got int8 of shape [3] on CPU");
  view = {};
  FirstTwo(&out);
  EXPECT_EQ(out.data<float>()[1], 3);
}

TEST_F(Outputs, MayInterleaveWithAnInputButNotOverlapIt) {
  DenseTensor between = DenseTensor::Borrow(&values_[1], x_.meta());
  FirstTwo(&between);
  EXPECT_EQ(values_, (std::array<float, 4>{1, 1, 3, 3}));
  DenseTensor across = DenseTensor::Borrow(&values_[1], {DataType::FLOAT32, {2}});
  EXPECT_REFUSED(FirstTwo(&across), INVALID_ARGUMENT, "slice: out must not overlap input");
  EXPECT_REFUSED(FirstTwo(&x_), INVALID_ARGUMENT, "slice: out must not overlap input");
}

TEST_F(Outputs, MustBeWritableAndWhole) {
  const std::array<float, 2> constant = {};
  DenseTensor read_only = DenseTensor::Borrow(constant.data(), {DataType::FLOAT32, {2}});
  EXPECT_REFUSED(FirstTwo(&read_only), INVALID_ARGUMENT, "slice: out must be writable");
  DenseTensor folded = context_.Empty(DataType::FLOAT32, {1}).View({2}, {0});
  EXPECT_REFUSED(FirstTwo(&folded), INVALID_ARGUMENT, "slice: out must not overlap itself");
  EXPECT_REFUSED(FirstTwo(nullptr), INVALID_ARGUMENT, "slice: out must not be null");
}

TEST_F(Outputs, StayUntouchedWhenAnInputOrTheAllocatorFails) {
  struct Empty : Allocator {
    std::shared_ptr<void> Allocate(size_t /*bytes*/) override { return nullptr; }
  };
  DenseTensor out;
  EXPECT_REFUSED(SliceKernel<double>(context_, x_, {}, {}, {}, {}, {}, &out), INVALID_TYPE,
                 "slice: input must be float64 for this kernel, got float32");
  EXPECT_REFUSED(SliceKernel<float>(context_, DenseTensor(x_.meta()), {}, {}, {}, {}, {}, &out),
                 PRECONDITION_NOT_MET, "slice: input has no memory");
  context_.SetAllocator(std::make_shared<Empty>());
  EXPECT_REFUSED(FirstTwo(&out), RESOURCE_EXHAUSTED, "slice: the allocator gave no memory");
  EXPECT_EQ(out.dtype(), DataType::UNDEFINED);
}

}  // namespace
}  // namespace phi::test
