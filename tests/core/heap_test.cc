#include <gtest/gtest.h>

#include "phi/api.h"
#include "phi/kernels/add_kernel.h"
#include "phi/kernels/strided_slice_kernel.h"
#include "phi/kernels/sum_kernel.h"
#include "tests/harness/heap.h"

namespace phi::test {
namespace {

TEST(Heap, ASmallCallWithItsOutputGivenAllocatesNothing) {
  const CPUContext context;
  const DenseTensor x = api::full(context, {32, 32}, 1);
  DenseTensor square = api::full(context, {32, 32}, 0);
  DenseTensor half = api::full(context, {32, 16}, 0);
  DenseTensor row = api::full(context, {32}, 0);
  const std::vector<int> axes = {1};
  const int64_t before = Heap().allocations;
  AddKernel<float>(context, x, row, &square);
  SumKernel<float>(context, x, {1}, DataType::UNDEFINED, false, &row);
  StridedSliceKernel<float>(context, x, axes, {1}, {32}, {2}, &half);
  EXPECT_EQ(Heap().allocations, before);
  api::add(context, x, row);
  EXPECT_GT(Heap().allocations, before);
}

}  // namespace
}  // namespace phi::test
