#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include "phi/api.h"
#include "phi/kernels/add_kernel.h"
#include "phi/kernels/strided_slice_kernel.h"
#include "phi/kernels/sum_kernel.h"

namespace {
thread_local int64_t allocations = 0;
}  // namespace

void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(bytes);
}
void* operator new(size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { operator delete(memory); }

namespace phi::test {
namespace {

TEST(Heap, ASmallCallWithItsOutputGivenAllocatesNothing) {
  const CPUContext context;
  const DenseTensor x = api::full(context, {32, 32}, 1);
  DenseTensor square = api::full(context, {32, 32}, 0);
  DenseTensor half = api::full(context, {32, 16}, 0);
  DenseTensor row = api::full(context, {32}, 0);
  const std::vector<int> axes = {1};
  const int64_t before = allocations;
  AddKernel<float>(context, x, row, &square);
  SumKernel<float>(context, x, {1}, DataType::UNDEFINED, false, &row);
  StridedSliceKernel<float>(context, x, axes, {1}, {32}, {2}, &half);
  EXPECT_EQ(allocations, before);
  api::add(context, x, row);
  EXPECT_GT(allocations, before);
}

}  // namespace
}  // namespace phi::test
