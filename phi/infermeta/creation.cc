#include "phi/infermeta/creation.h"

#include <algorithm>
#include <cmath>

#include "phi/infermeta/expect.h"

namespace phi::inline v1 {

void FullInferMeta(const IntArray& shape, const Scalar& value, DataType dtype, MetaTensor* out) {
  ExpectFits("value", value, dtype);
  out->set(dtype, DDim(std::span(shape.begin(), shape.end())));
}

void ArangeInferMeta(const Scalar& start, const Scalar& end, const Scalar& step, DataType dtype,
                     MetaTensor* out) {
  // It holds every int64, and the difference of any two.
  const auto exactly = [](const char* name, const Scalar& number) -> long double {
    ExpectFits(name, number, DataType::FLOAT64);
    return number.dtype() == DataType::INT64 ? static_cast<long double>(number.to<int64_t>())
                                             : number.to<double>();
  };
  const long double first = exactly("start", start);
  const long double distance = exactly("end", end) - first;
  const long double stride = exactly("step", step);
  PADDLE_ENFORCE(std::isfinite(distance) && std::isfinite(stride) && stride != 0,
                 errors::InvalidArgument(
                     "start, end and step must be finite, and step not 0, got %s, %s and %s", start,
                     end, step));
  // Floats are divided in float64, as NumPy does.
  const long double steps = IsFloating(dtype)
                                ? static_cast<double>(distance) / static_cast<double>(stride)
                                : distance / stride;
  const auto count = static_cast<int64_t>(std::clamp(std::ceil(steps), 0.0L, 0x1p62L));
  out->set(dtype, {count});
  if (IsFloating(dtype)) return;
  WholeNumber("start", start);
  WholeNumber("step", step);
  if (count == 0) return;
  const long double last = first + static_cast<long double>(count - 1) * stride;
  const long double beyond =
      std::ldexp(1.0L, 8 * SizeOf(dtype) - (dtype == DataType::UINT8 ? 0 : 1));
  const long double lowest = dtype == DataType::UINT8 ? 0 : -beyond;
  PADDLE_ENFORCE(
      std::min(first, last) >= lowest && std::max(first, last) < beyond,
      errors::InvalidArgument("the values from %s to %s must fit in %s", start, end, dtype));
}

}  // namespace phi::inline v1
