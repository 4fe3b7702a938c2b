#include "tests/harness/numbers.h"

#include <cmath>
#include <limits>

namespace phi::test {

Numbers NumbersOf(const Array& array) {
  Numbers numbers(array.numel());
  for (int64_t i = 0; i < array.numel(); ++i) numbers[i] = array.at(i).to<double>();
  return numbers;
}

Numbers Picked(const Numbers& numbers, const std::vector<int64_t>& indices) {
  Numbers picked;
  picked.reserve(indices.size());
  for (const int64_t index : indices) picked.push_back(numbers[index]);
  return picked;
}

testing::AssertionResult IsClose(const Array& found, const Numbers& expected, double scale) {
  if (found.numel() != std::ssize(expected))
    return testing::AssertionFailure() << Format("has the shape %s", found.dims);
  const double compute_error = found.dtype == DataType::FLOAT64 ? 0x1p-47 : 0x1p-19;
  const double rounding = found.dtype == DataType::BFLOAT16  ? 0x1p-8
                          : found.dtype == DataType::FLOAT16 ? 0x1p-11
                                                             : 0;
  for (int64_t i = 0; i < found.numel(); ++i) {
    const auto value = found.at(i).to<double>();
    const auto exact = static_cast<double>(expected[i]);
    const double stored =
        VisitDataType(found.dtype, [&]<typename T>(std::type_identity<T>) -> double {
          if constexpr (std::is_integral_v<T>) {
            if (std::isnan(exact)) return 0;
            if (std::isinf(exact))
              return static_cast<double>(exact < 0 ? std::numeric_limits<T>::min()
                                                   : std::numeric_limits<T>::max());
            return static_cast<T>(static_cast<int64_t>(exact));
          }
          return Scalar(Scalar(exact).to<T>()).template to<double>();
        });
    if (value == stored || (std::isnan(value) && std::isnan(exact))) continue;
    const double allowed = (rounding + 4 * compute_error) * std::abs(exact) +
                           compute_error * scale +
                           (found.dtype == DataType::FLOAT16 ? 0x1p-24 : 1e-37);
    if (!IsFloating(found.dtype) || std::isinf(exact) || !(std::abs(value - exact) <= allowed))
      return testing::AssertionFailure() << "element " << i << " is " << value << ", not " << exact;
  }
  return testing::AssertionSuccess();
}

}  // namespace phi::test
