#include "tests/harness/kernel_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(Full, KernelTest);

TEST_P(Full, FillsEveryDtypeAndShape) {
  for (const DataType dtype : kAllDataTypes) {
    for (const DDim& dims : {DDim(), DDim({0, 2}), DDim({3, 1031})}) {
      EXPECT_EQ(Read(api::full(context(), dims, 7, dtype)),
                Array::Generate(dtype, dims, [](int64_t) { return 7; }));
    }
  }
}

TEST_P(Full, RefusesAValueOrShapeThatCannotBe) {
  EXPECT_REFUSED(api::full(context(), {2}, -1, DataType::UINT8), INVALID_ARGUMENT,
                 "full: value must fit in uint8, got -1");
  EXPECT_REFUSED(api::full(context(), {-2}, 1), INVALID_ARGUMENT,
                 "full: the shape [-2] has a negative size");
}

}  // namespace
}  // namespace phi::test
