// Every formula op, found through its schema: values against a reference that does not come from
// its formula, and gradients against finite differences.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "phi/core/op_schema.h"
#include "tests/harness/elementwise_reference.h"
#include "tests/harness/kernel_test.h"
#include "tests/harness/numbers.h"

namespace phi::test {
namespace {

const OpSchema& SchemaOf(std::string_view name) { return FindOpSchema(name); }

double Epsilon(DataType dtype) {
  return dtype == DataType::BFLOAT16  ? 0x1p-7
         : dtype == DataType::FLOAT16 ? 0x1p-10
         : dtype == DataType::FLOAT32 ? 0x1p-23
                                      : 0x1p-52;
}

// Shapes for the inputs in turn: equal, scalar, row, column, outer, short inner axis, empty,
// rank 7.
const std::vector<std::array<DDim, 2>> kShapes = {
    {{{1043}, {1043}}},  {{{}, {}}},          {{{5, 48}, {}}},
    {{{7, 528}, {528}}}, {{{9, 80}, {9, 1}}}, {{{33, 1}, {1, 17}}},
    {{{3}, {211, 3}}},   {{{0, 3}, {1, 3}}},  {{{2, 1, 2, 1, 2, 1, 2}, {1, 2, 1, 2, 1, 2, 1}}}};

class FormulaTest : public KernelTest {
 protected:
  FormulaTest(const OpSchema& op, Backend backend) : op_(op), backend_(backend) {}
  Backend backend() const override { return backend_; }

  // Inputs in random layouts. Of an op's inputs, only the condition of `where` comes before the
  // typed one.
  std::vector<TestTensor> MakeInputs(DataType dtype, const std::array<DDim, 2>& shapes,
                                     const std::function<Scalar(int64_t)>& value) {
    std::vector<TestTensor> inputs;
    for (int i = 0; i < std::ssize(op_.inputs); ++i) {
      const bool is_condition = i < op_.dtype_input;
      const Array values = is_condition ? Array::Generate(DataType::BOOL, shapes[i % 2],
                                                          [&](int64_t) { return Draw(0, 1); })
                                        : Array::Generate(dtype, shapes[i % 2], value);
      inputs.push_back(
          Make(values, kOutputLayouts[Draw(0, 1) * Draw(0, kOutputLayouts.size() - 1)]));
    }
    return inputs;
  }

  // Calls an op with its default attributes, and with tensors chosen by name.
  void Run(const OpSchema& op, DataType dtype, const std::map<std::string, DenseTensor>& tensors,
           const std::vector<KernelContext::Output>& outputs) {
    std::vector<KernelContext::Input> inputs;
    std::vector<Attribute> attributes;
    inputs.reserve(op.inputs.size());
    attributes.reserve(op.attributes.size());
    for (const InputSchema& input : op.inputs) inputs.emplace_back(&tensors.at(input.name));
    for (const AttributeSchema& attribute : op.attributes)
      attributes.push_back(attribute.prototype);
    Call(op.kernel, dtype, inputs, attributes, outputs);
  }

  std::map<std::string, DenseTensor> ByName(const std::vector<TestTensor>& inputs) const {
    std::map<std::string, DenseTensor> tensors;
    for (size_t i = 0; i < inputs.size(); ++i) tensors[op_.inputs[i].name] = inputs[i].tensor();
    return tensors;
  }

  const OpSchema& op_;
  Backend backend_;
};

class MatchesReference : public FormulaTest {
 public:
  MatchesReference(const OpSchema& op, Backend backend) : FormulaTest(op, backend) {}

  void TestBody() override {
    for (const DataType dtype : DataTypesOf(op_.kernel)) {
      for (const auto& shapes : kShapes) {
        SCOPED_TRACE(Format("%s, shapes %s and %s", dtype, shapes[0], shapes[1]));
        const std::vector<TestTensor> inputs =
            MakeInputs(dtype, shapes, [&](int64_t) { return DrawValue(dtype); });
        DenseTensor out;
        Run(op_, dtype, ByName(inputs), {&out});
        const Array first = Read(out);
        Compare(inputs, dtype, first);
        TestTensor given =
            Make(out.dtype(), out.dims(), kOutputLayouts[Draw(0, kOutputLayouts.size() - 1)]);
        ForEachVariant(std::array<std::string_view, 1>{"table"}, [&] {
          given.Restore();
          Run(op_, dtype, ByName(inputs), {&given.tensor()});
          Compare(inputs, dtype, Read(given.tensor()), &first);
        });
        if (HasFailure()) return;
      }
    }
  }

 private:
  // Integers are small, so that references in double are exact, and never a zero divisor.
  Scalar DrawValue(DataType dtype) {
    if (dtype == DataType::BOOL) return Draw(0, 1);
    if (!IsFloating(dtype))
      return Draw(1, 5) * (dtype == DataType::UINT8 || Draw(0, 1) == 0 ? 1 : -1);
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    constexpr std::array kSpecial = {
        0.0,  -0.0,  1.0,       -1.0,       1e-40,
        25.0, -25.0, kInfinity, -kInfinity, std::numeric_limits<double>::quiet_NaN()};
    return Draw(0, 4) == 0 ? kSpecial[Draw(0, kSpecial.size() - 1)]
                           : static_cast<double>(Draw(-4000, 4000)) / 1024;
  }

  // With `same_as`, the bits must be those, but for which NaN it is.
  void Compare(const std::vector<TestTensor>& inputs, DataType dtype, const Array& found,
               const Array* same_as = nullptr) const {
    if (same_as != nullptr && found == *same_as) return;
    std::vector<std::array<double, 3>> operands(found.numel());
    for (size_t k = 0; k < inputs.size(); ++k) {
      const Array values = inputs[k].values();
      const std::vector<int64_t> indices = BroadcastIndices(values.dims, found.dims);
      for (int64_t i = 0; i < found.numel(); ++i)
        operands[i][k] = values.at(indices[i]).to<double>();
    }
    for (int64_t i = 0; i < found.numel(); ++i) {
      const double exact = same_as != nullptr ? same_as->at(i).to<double>()
                                              : ElementwiseReference(op_.name, dtype, operands[i]);
      const double expected = Rounded(exact, found.dtype);
      const auto value = found.at(i).to<double>();
      if (value == expected || (std::isnan(value) && std::isnan(expected))) continue;
      // Loose enough for gelu's tail, where an error in the argument is multiplied by its square.
      const double allowed =
          std::max(Epsilon(dtype), 32 * Epsilon(SizeOf(dtype) == 8 ? dtype : DataType::FLOAT32));
      const double tolerance =
          same_as != nullptr || !IsFloating(found.dtype)
              ? 0
              : allowed * std::abs(expected) + (dtype == DataType::FLOAT16 ? 0x1p-24 : 1e-37);
      ASSERT_NEAR(value, expected, tolerance) << Format("of %s", operands[i]);
    }
  }

  static double Rounded(double value, DataType dtype) {
    return VisitDataType(dtype, [&]<typename T>(std::type_identity<T>) {
      if constexpr (std::is_integral_v<T>)
        return static_cast<double>(static_cast<T>(static_cast<int64_t>(value)));
      return Scalar(Scalar(value).to<T>()).template to<double>();
    });
  }
};

class GradientMatchesDifferences : public FormulaTest {
 public:
  GradientMatchesDifferences(const OpSchema& op, Backend backend) : FormulaTest(op, backend) {}

  void TestBody() override {
    const OpSchema& gradient = SchemaOf(op_.backward);
    for (const auto& shapes : std::vector<std::array<DDim, 2>>{
             {{{6}, {6}}}, {{{3, 1}, {2, 1, 4}}}, {{{2, 0}, {2, 1}}}}) {
      // Mostly positive, which every op's domain holds, and away from kinks.
      std::vector<TestTensor> inputs = MakeInputs(DataType::FLOAT64, shapes, [&](int64_t) {
        return std::uniform_real_distribution(0.3, 2.5)(random()) * (Draw(0, 3) == 0 ? -1 : 1);
      });
      auto tensors = ByName(inputs);
      Run(op_, DataType::FLOAT64, tensors, {&tensors["out"]});
      const Array weights = Array::Generate(DataType::FLOAT64, tensors["out"].dims(),
                                            [&](int64_t) { return Draw(1, 9); });
      tensors["out_grad"] = Make(weights).tensor();
      std::vector<DenseTensor> grads(gradient.outputs.size());
      std::vector<KernelContext::Output> outputs;
      outputs.reserve(grads.size());
      for (DenseTensor& grad : grads) outputs.emplace_back(&grad);
      Run(gradient, DataType::FLOAT64, tensors, outputs);
      for (size_t k = 0; k < grads.size(); ++k)
        CheckInput(inputs, inputs.size() - grads.size() + k, weights, Read(grads[k]));
      for (const DataType dtype : DataTypesOf(gradient.kernel))
        CheckNarrower(gradient, dtype, tensors);
    }
  }

 private:
  // Against the gradient in float64, which has just been checked, at the same rounded arguments.
  void CheckNarrower(const OpSchema& gradient, DataType dtype,
                     const std::map<std::string, DenseTensor>& tensors) {
    std::map<std::string, DenseTensor> narrow = tensors;
    std::map<std::string, DenseTensor> wide = tensors;
    for (const auto& [name, tensor] : tensors) {
      if (tensor.dtype() == DataType::BOOL) continue;
      narrow[name] = api::cast(context(), tensor, dtype);
      wide[name] = api::cast(context(), narrow[name], DataType::FLOAT64);
    }
    for (size_t k = 0; k < gradient.outputs.size(); ++k) {
      const auto compute = [&](DataType type, const std::map<std::string, DenseTensor>& given) {
        DenseTensor grad;
        std::vector<KernelContext::Output> outputs(gradient.outputs.size(),
                                                   static_cast<DenseTensor*>(nullptr));
        outputs[k] = &grad;
        Run(gradient, type, given, outputs);
        return Read(grad);
      };
      EXPECT_TRUE(IsClose(compute(dtype, narrow), NumbersOf(compute(DataType::FLOAT64, wide)), 20))
          << dtype;
    }
  }

  void CheckInput(std::vector<TestTensor>& inputs, size_t input, const Array& weights,
                  const Array& found) {
    constexpr double kStep = 1e-6;
    const Array values = inputs[input].values();
    ASSERT_EQ(found.dims, values.dims);
    const auto loss = [&](int64_t moved, double step) {
      inputs[input].Assign(Array::Generate(values.dtype, values.dims, [&](int64_t i) {
        return values.at(i).to<double>() + (i == moved ? step : 0);
      }));
      DenseTensor out;
      Run(op_, DataType::FLOAT64, ByName(inputs), {&out});
      return NumbersOf(Read(out));
    };
    for (int64_t i = 0; i < values.numel(); ++i) {
      const Numbers above = loss(i, kStep);
      const Numbers below = loss(i, -kStep);
      double expected = 0;
      bool is_in_domain = true;
      for (int64_t j = 0; j < weights.numel(); ++j) {
        is_in_domain &= !std::isnan(above[j]);
        if (std::isnan(above[j])) continue;
        expected +=
            weights.at(j).to<double>() * static_cast<double>(above[j] - below[j]) / (2 * kStep);
      }
      // Outside the op's domain there is nothing to compare with.
      if (!is_in_domain && (expected == 0 || std::isnan(found.at(i).to<double>()))) continue;
      ASSERT_NEAR(found.at(i).to<double>(), expected, 1e-6 * (1 + std::abs(expected)))
          << op_.inputs[input].name;
    }
    inputs[input].Assign(values);
  }
};

template <typename Test>
void Register(const OpSchema& op, const char* name) {
  for (const Backend backend : {Backend::CPU, Backend::GPU}) {
    testing::RegisterTest(op.name, Format("%s/%s", name, backend).c_str(), nullptr, nullptr,
                          __FILE__, __LINE__,
                          [&op, backend]() -> FormulaTest* { return new Test(op, backend); });
  }
}

// One suite an op. A new entry whose attributes have defaults gets its gradient checked with no
// edit here.
[[maybe_unused]] const bool kRegistered = [] {
  for (const OpSchema* listed : OpSchemas()) {
    const OpSchema& op = *listed;
    if (HasElementwiseReference(op.name)) Register<MatchesReference>(op, "MatchesReference");
    if (*op.formula != '\0' && std::ranges::all_of(op.attributes, &AttributeSchema::has_default) &&
        *op.backward != '\0' && op.outputs.size() == 1 &&
        op.outputs[0].name == std::string_view("out")) {
      Register<GradientMatchesDifferences>(op, "GradientMatchesDifferences");
    }
  }
  return true;
}();

}  // namespace
}  // namespace phi::test
