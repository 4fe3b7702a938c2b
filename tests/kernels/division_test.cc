// The CPU divides through floats of its own choosing, so every range of operands is compared.
#include <cmath>
#include <limits>

#include "tests/harness/kernel_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(Division, KernelTest);

TEST_P(Division, FloatRemaindersAreExactAtAnyExponents) {
  for (const DataType dtype : {DataType::FLOAT32, DataType::FLOAT64}) {
    constexpr int64_t kCount = 40000;
    const TestTensor x = Make(dtype, {kCount});
    const Array a = x.values();
    const Array any = Make(dtype, {kCount}).values();
    // Random bits; a divisor up to 2^60 times smaller; one that nearly divides.
    const TestTensor y = Make(Array::Generate(dtype, {kCount}, [&](int64_t i) {
      const auto near = a.at(i).to<double>();
      return i % 3 == 0   ? any.at(i).to<double>()
             : i % 3 == 1 ? std::ldexp(near * static_cast<double>(Draw(1, 1 << 30)),
                                       -static_cast<int>(Draw(28, 90)))
                          : near / static_cast<double>(Draw(-1000, 1000));
    }));
    const Array b = y.values();
    const Array found = Read(api::remainder(context(), x.tensor(), y.tensor()));
    const Array expected = Array::Generate(dtype, {kCount}, [&](int64_t i) {
      const auto divisor = b.at(i).to<double>();
      const double rest = std::fmod(a.at(i).to<double>(), divisor);
      return rest != 0 && std::signbit(rest) != std::signbit(divisor) ? rest + divisor : rest;
    });
    for (int64_t i = 0; i < kCount; ++i) {
      if (std::isnan(expected.at(i).to<double>()) && std::isnan(found.at(i).to<double>())) continue;
      ASSERT_EQ(found.at(i).to<double>(), expected.at(i).to<double>())
          << a.at(i) << " % " << b.at(i);
    }
  }
}

TEST_P(Division, IntegerQuotientsAreExactUpToTheLimits) {
  for (const DataType dtype :
       {DataType::UINT8, DataType::INT8, DataType::INT16, DataType::INT32, DataType::INT64}) {
    const int64_t top = INT64_MAX >> (64 - 8 * SizeOf(dtype) - (dtype == DataType::UINT8 ? 1 : 0));
    std::vector<int64_t> values = {top, top - 1, top / 2, top / 2 + 1, top / 3, 1, 2, 3, 7};
    while (values.size() < 40)
      values.push_back(std::max<int64_t>(Draw(1, top) >> Draw(0, 4 * SizeOf(dtype)), 1));
    for (int i = 0; i < 40 && dtype != DataType::UINT8; ++i)
      values.push_back(-values[i] - (i == 0 ? 1 : 0));
    const int64_t count = std::ssize(values);
    const auto operand = [&](const DDim& dims) {
      return Make(Array::Generate(dtype, dims, [&](int64_t i) { return values[i]; })).tensor();
    };
    const DenseTensor x = operand({count, 1});
    const DenseTensor y = operand({count});
    const Array truncated = Read(api::divide(context(), x, y));
    const Array floored = Read(api::floor_divide(context(), x, y));
    const Array rests = Read(api::remainder(context(), x, y));
    for (int64_t i = 0; i < count * count; ++i) {
      const int64_t a = values[i / count];
      const int64_t b = values[i % count];
      const bool wraps = a == -top - 1 && b == -1;
      const int64_t quotient = wraps ? a : a / b;
      const int64_t rest = wraps ? 0 : a % b;
      const bool steps_down = rest != 0 && (rest < 0) != (b < 0);
      ASSERT_EQ(truncated.at(i).to<int64_t>(), quotient) << a << " / " << b;
      ASSERT_EQ(floored.at(i).to<int64_t>(), quotient - (steps_down ? 1 : 0)) << a << " // " << b;
      ASSERT_EQ(rests.at(i).to<int64_t>(), rest + (steps_down ? b : 0)) << a << " % " << b;
    }
  }
}

}  // namespace
}  // namespace phi::test
