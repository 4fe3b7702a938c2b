#include <cmath>

#include "tests/harness/reduce_test.h"

namespace phi::test {
namespace {

class SoftmaxTest : public ReduceTest {
 protected:
  void CheckValues(std::string_view op) {
    ForEachCase(op, true, [&](const ReduceCase& shape, DataType dtype) {
      const TestTensor x =
          Make(DrawTerms("logsumexp", dtype, shape.dims, Draw(0, 1) == 0, random()), DrawLayout());
      Numbers expected = NumbersOf(x.values());
      for (const auto& group : shape.Groups()) {
        long double total = Reduced("logsumexp", Picked(expected, group));
        if (std::isinf(total)) total = NAN;
        for (const int64_t i : group)
          expected[i] = op == "softmax" ? std::exp(expected[i] - total) : expected[i] - total;
      }
      ExpectEveryRouteGives(
          dtype, shape.dims, expected, op == "softmax" ? 0 : 1, [&](DenseTensor* out) {
            Call(op, dtype, {&x.tensor()}, {static_cast<int>(shape.axes[0])}, {out});
          });
    });
  }

  void CheckGradient(std::string_view op) {
    const bool is_log = op == "log_softmax_grad";
    ForEachCase(op, true, [&](const ReduceCase& shape, DataType dtype) {
      const auto axis = static_cast<int>(shape.axes[0]);
      const DenseTensor x = Make(DrawTerms("sum", dtype, shape.dims, false, random())).tensor();
      const DenseTensor out = (is_log ? api::log_softmax : api::softmax)(context(), x, axis);
      const TestTensor out_grad =
          Make(DrawTerms("sum", dtype, shape.dims, false, random()), DrawLayout());
      const Numbers y = NumbersOf(Read(out));
      Numbers expected = NumbersOf(out_grad.values());
      for (const auto& group : shape.Groups()) {
        long double total = 0;
        for (const int64_t i : group) total += expected[i] * (is_log ? 1 : y[i]);
        for (const int64_t i : group)
          expected[i] =
              is_log ? expected[i] - std::exp(y[i]) * total : y[i] * (expected[i] - total);
      }
      ExpectEveryRouteGives(dtype, shape.dims, expected, 8, [&](DenseTensor* x_grad) {
        Call(op, dtype, {&out, &out_grad.tensor()}, {axis}, {x_grad});
      });
    });
  }
};
PHI_KERNEL_SUITE(Softmax, SoftmaxTest);
PHI_KERNEL_SUITE(LogSoftmax, SoftmaxTest);

TEST_P(Softmax, MatchesReference) { CheckValues("softmax"); }
TEST_P(Softmax, GradientMatchesReference) { CheckGradient("softmax_grad"); }
TEST_P(LogSoftmax, MatchesReference) { CheckValues("log_softmax"); }
TEST_P(LogSoftmax, GradientMatchesReference) { CheckGradient("log_softmax_grad"); }

TEST_P(Softmax, WorksInPlace) {
  for (const int axis : {0, 1}) {
    TestTensor x = Make(DrawTerms("sum", DataType::FLOAT32, {37, 1031}, false, random()));
    ForEachVariant({}, [&] {
      x.Restore();
      const Array expected = Read(api::softmax(context(), x.tensor(), axis));
      api::softmax_(context(), x.tensor(), axis);
      EXPECT_TRUE(x.Holds(expected));
    });
  }
}

}  // namespace
}  // namespace phi::test
