#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/harness/kernel_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(Cast, KernelTest);

template <typename To>
To Converted(const Scalar& value) {
  if constexpr (std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    if (value.dtype() != DataType::FLOAT64) return static_cast<To>(value.to<int64_t>());
    if (std::isnan(value.to<double>())) return 0;
    if (!value.fits<To>())
      return value.to<double>() < 0 ? std::numeric_limits<To>::min()
                                    : std::numeric_limits<To>::max();
  }
  return value.to<To>();
}

TEST_P(Cast, EveryPairOfDtypesMatchesScalarConversion) {
  for (const DataType from : kAllDataTypes) {
    if (!IsCastable(from)) continue;
    Array values = Make(from, {3, 211}).values();
    const Array small =
        Array::Generate(from, {300}, [](int64_t i) { return static_cast<double>(i) / 2.5; });
    for (int64_t i = 0; i < small.numel(); ++i) values.CopyElement(i, small, i);
    for (const DataType to : kAllDataTypes) {
      if (!IsCastable(to)) continue;
      const TestTensor x = Make(values, kOutputLayouts[Draw(0, 1) * Draw(0, 5)]);
      const Array expected = Array::Generate(to, values.dims, [&](int64_t i) {
        return VisitDataType(to, [&]<typename T>(std::type_identity<T>) -> Scalar {
          return Converted<T>(values.at(i));
        });
      });
      ForEachVariant({}, [&] {
        const Array found = Read(api::cast(context(), x.tensor(), to));
        for (int64_t i = 0; found != expected && i < found.numel(); ++i) {
          const auto value = found.at(i).to<double>();
          ASSERT_TRUE(std::isnan(value)
                          ? std::isnan(expected.at(i).to<double>())
                          : std::equal(found.element(i), found.element(i + 1), expected.element(i)))
              << Format("%s %s gave %s %s", from, values.at(i), to, found.at(i));
        }
      });
    }
  }
}

TEST_P(Cast, RoundsOnceAndItsGradientCastsBack) {
  const DenseTensor x = Tensor<double>({1}, {1 + 0x1p-11 + 0x1p-40});
  const DenseTensor half = api::cast(context(), x, DataType::FLOAT16);
  EXPECT_EQ(Read(api::cast_grad(context(), x, half)), Array::Of<double>({1}, {1 + 0x1p-10}));
  EXPECT_REFUSED(api::cast(context(), x, DataType::COMPLEX64), INVALID_TYPE,
                 "cast: cannot convert to complex64");
}

}  // namespace
}  // namespace phi::test
