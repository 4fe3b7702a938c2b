// The error bounds that docs/semantics.md states, over each dtype's whole range: every exponent,
// subnormals, infinities and NaN, and for the half types every value.
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>

#include "tests/harness/kernel_test.h"

namespace phi::test {
namespace {

using Real = long double;
using Context = const DeviceContext&;
using Input = const DenseTensor&;

struct Bound {
  const char* name;
  DenseTensor (*op)(Context, Input);
  Real (*exact)(Real);
  // For float32 and float64. A half type's is 0.51.
  double ulps;
  // Rounding a function's inner argument costs it this many more for each unit of `magnifier(x)`.
  Real (*magnifier)(Real) = [](Real) -> Real { return 0; };
};

Real Logistic(Real x) { return 1 / (1 + std::exp(-x)); }
Real Fitted(Real x) {
  return 2 * std::sqrt(2 / std::numbers::pi_v<Real>) * (x + 0.044715L * x * x * x);
}

const std::vector<Bound> kBounds = {
    {"exp", api::exp, std::exp, 2},
    {"log", api::log, std::log, 1.5},
    {"sqrt", api::sqrt, std::sqrt, 0.501},
    {"rsqrt", api::rsqrt, [](Real x) { return 1 / std::sqrt(x); }, 1.5},
    {"tanh", api::tanh, std::tanh, 3},
    {"sigmoid", api::sigmoid, Logistic, 4},
    {"pow 3", [](Context c, Input x) { return api::pow(c, x, 3); },
     [](Real x) { return std::pow(x, 3); }, 4},
    {"pow -1.25", [](Context c, Input x) { return api::pow(c, x, -1.25); },
     [](Real x) { return std::pow(x, -1.25L); }, 4},
    {"-2 to x", [](Context c, Input x) { return api::elementwise_pow(c, -2, x); },
     [](Real x) { return std::pow(-2.0L, x); }, 4},
    {"1.5 to x", [](Context c, Input x) { return api::elementwise_pow(c, 1.5, x); },
     [](Real x) { return std::pow(1.5L, x); }, 4},
    {"1.41 to 2x",
     [](Context c, Input x) { return api::elementwise_pow(c, 1.40625, api::scale(c, x, 2)); },
     [](Real x) { return std::pow(1.40625L, 2 * x); }, 4},
    {"silu", api::silu, [](Real x) { return x * Logistic(x); }, 5},
    {"softplus", [](Context c, Input x) { return api::softplus(c, x); },
     [](Real x) { return x > 20 ? x : std::log1p(std::exp(x)); }, 4},
    {"gelu", [](Context c, Input x) { return api::gelu(c, x); },
     [](Real x) { return x * std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2; }, 8,
     [](Real x) { return x < 0 ? 2 * x * x : 0; }},
    {"approximate gelu", [](Context c, Input x) { return api::gelu(c, x, true); },
     [](Real x) { return x * Logistic(Fitted(x)); }, 8,
     [](Real x) { return x < 0 ? -4 * Fitted(x) : 0; }}};

struct FloatFormat {
  DataType dtype;
  int mantissa_bits;
  int lowest_exponent;
};

class AccuracyTest : public KernelTest {
 protected:
  // The leading 16 bits take every value. The rest are drawn, or zero. Ordinary sizes are added,
  // since few of float64's exponents are.
  Array WholeRange(DataType dtype) {
    Array values = Array::Generate(dtype, {SizeOf(dtype) == 2 ? 1 << 16 : 3 << 15}, [&](int64_t i) {
      return std::uniform_real_distribution(-1.0, 1.0)(random()) * (i % 8 == 0 ? 800 : 12);
    });
    for (uint64_t i = 0; i < 1 << 16; ++i) {
      const uint64_t bits =
          (i << 48 | (i % 16 == 0 ? 0 : random()() >> 16)) >> (64 - 8 * SizeOf(dtype));
      std::memcpy(values.element(static_cast<int64_t>(i)), &bits, SizeOf(dtype));
    }
    return values;
  }

  void Check(const FloatFormat& format) {
    const Array x = WholeRange(format.dtype);
    const TestTensor input = Make(x);
    const bool is_half = SizeOf(format.dtype) == 2;
    for (const Bound& bound : kBounds) {
      const Array found = Read(bound.op(context(), input.tensor()));
      double worst = 0;
      int64_t worst_at = 0;
      for (int64_t i = 0; i < x.numel(); ++i) {
        const Real argument = x.at(i).to<double>();
        const Real exact = bound.exact(argument);
        const auto value = found.at(i).to<double>();
        if (std::isnan(value) && std::isnan(exact)) continue;
        if (!std::isfinite(value) &&
            Array::Generate(format.dtype, {}, [&](int64_t) { return static_cast<double>(exact); })
                    .at(0)
                    .to<double>() == value)
          continue;
        // A factor that is subnormal has lost bits that x times it would have had.
        const bool has_factor =
            std::strstr(bound.name, "lu") != nullptr && format.dtype != DataType::FLOAT16;
        const int exponent =
            std::max(std::ilogb(exact), format.lowest_exponent + (has_factor ? 8 : 0));
        const Real error =
            std::abs(value - exact) / std::ldexp(1.0L, exponent - format.mantissa_bits);
        const auto excess = static_cast<double>(error - (is_half ? 0 : bound.magnifier(argument)));
        if (excess <= worst) continue;
        worst = std::isnan(excess) ? INFINITY : excess;
        worst_at = i;
      }
      EXPECT_LE(worst, is_half ? 0.51 : bound.ulps) << bound.name << " of " << x.at(worst_at);
    }
  }
};
PHI_KERNEL_SUITE(Accuracy, AccuracyTest);

TEST_P(Accuracy, Float16) { Check({DataType::FLOAT16, 10, -14}); }
TEST_P(Accuracy, BFloat16) { Check({DataType::BFLOAT16, 7, -126}); }
TEST_P(Accuracy, Float32) { Check({DataType::FLOAT32, 23, -126}); }
TEST_P(Accuracy, Float64) { Check({DataType::FLOAT64, 52, -1022}); }

}  // namespace
}  // namespace phi::test
