// Every reduction over axes and its gradient, against a reference in long double.
#include "tests/harness/reduce_test.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "phi/core/op_schema.h"

namespace phi::test {
namespace {

// Each op, and the kind of reduction that it is.
const std::map<std::string, std::string> kKinds = {
    {"sum", "sum"},       {"sum_raw", "sum"},   {"mean", "mean"},
    {"prod", "prod"},     {"max", "max"},       {"max_raw", "max"},
    {"amax", "max"},      {"min", "min"},       {"min_raw", "min"},
    {"amin", "min"},      {"all", "all"},       {"any", "any"},
    {"argmax", "argmax"}, {"argmin", "argmin"}, {"logsumexp", "logsumexp"}};

class Reduction : public ReduceTest {
 public:
  Reduction(const OpSchema& op, std::string kind, Backend backend)
      : op_(op), kind_(std::move(kind)), backend_(backend) {}
  Backend backend() const override { return backend_; }

  void TestBody() override {
    ForEachCase(op_.kernel, false, [&](const ReduceCase& shape, DataType dtype) {
      if (kind_.starts_with("arg") && shape.axes.size() > 1) return;
      const TestTensor x =
          Make(DrawTerms(kind_, dtype, shape.dims, Draw(0, 1) == 0, random()), DrawLayout());
      const bool keepdim = Draw(0, 1) == 0;
      op_.inputs.size() == 1 ? CheckValues(shape, x, keepdim) : CheckGradient(shape, x, keepdim);
    });
  }

 private:
  std::vector<Attribute> Attributes(const ReduceCase& shape, bool keepdim) const {
    std::vector<Attribute> attributes;
    for (const AttributeSchema& schema : op_.attributes) {
      const std::string_view name = schema.name;
      Attribute& value = attributes.emplace_back(schema.prototype);
      if (name.starts_with("keepdim")) value = keepdim;
      if (name == "flatten") value = shape.axes.empty();
      if (name != "axis") continue;
      if (std::holds_alternative<IntArray>(value)) value = IntArray(shape.axes);
      if (std::holds_alternative<std::vector<int64_t>>(value)) value = shape.axes;
      if (std::holds_alternative<std::vector<int>>(value))
        value = std::vector<int>(shape.axes.begin(), shape.axes.end());
      if (std::holds_alternative<Scalar>(value))
        value = Scalar(shape.axes.empty() ? 0 : shape.axes[0]);
    }
    return attributes;
  }

  void CheckValues(const ReduceCase& shape, const TestTensor& x, bool keepdim) {
    const Numbers values = NumbersOf(x.values());
    Numbers expected;
    for (const auto& group : shape.Groups())
      expected.push_back(Reduced(kind_, Picked(values, group)));
    DataType dtype = x.tensor().dtype();
    if (kind_ == "all" || kind_ == "any") dtype = DataType::BOOL;
    if (kind_.starts_with("arg") || ((kind_ == "sum" || kind_ == "prod") && !IsFloating(dtype)))
      dtype = DataType::INT64;
    ExpectEveryRouteGives(dtype, shape.ResultShape(keepdim), expected, 1, [&](DenseTensor* out) {
      Call(op_.kernel, x.tensor().dtype(), {&x.tensor()}, Attributes(shape, keepdim), {out});
    });
  }

  void CheckGradient(const ReduceCase& shape, const TestTensor& x, bool keepdim) {
    const DataType dtype = x.tensor().dtype();
    const TestTensor out_grad =
        Make(DrawTerms("sum", dtype, shape.ResultShape(keepdim), false, random()), DrawLayout());
    const Numbers values = NumbersOf(x.values());
    const Numbers weights = NumbersOf(out_grad.values());
    Numbers expected(values.size());
    size_t result = 0;
    for (const auto& group : shape.Groups()) {
      const Numbers derivatives = Derivatives(kind_, Picked(values, group));
      for (size_t i = 0; i < group.size(); ++i)
        expected[group[i]] = derivatives[i] * weights[result];
      ++result;
    }
    std::vector<KernelContext::Input> inputs(op_.inputs.size(), &out_grad.tensor());
    inputs[0] = &x.tensor();
    ExpectEveryRouteGives(dtype, shape.dims, expected, 0, [&](DenseTensor* x_grad) {
      Call(op_.kernel, dtype, inputs, Attributes(shape, keepdim), {x_grad});
    });
  }

  const OpSchema& op_;
  std::string kind_;
  Backend backend_;
};

[[maybe_unused]] const bool kRegistered = [] {
  for (const OpSchema* listed : OpSchemas()) {
    const OpSchema& op = *listed;
    const std::string name = op.name;
    const auto kind = kKinds.find(name.substr(0, name.rfind("_grad")));
    if (kind == kKinds.end()) continue;
    for (const Backend backend : {Backend::CPU, Backend::GPU}) {
      testing::RegisterTest(op.name, Format("MatchesReference/%s", backend).c_str(), nullptr,
                            nullptr, __FILE__, __LINE__, [&op, kind, backend]() -> ReduceTest* {
                              return new Reduction(op, kind->second, backend);
                            });
    }
  }
  return true;
}();

}  // namespace
}  // namespace phi::test
