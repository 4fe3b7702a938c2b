// Builds and runs what the generator makes of the ops.yaml beside this file.
#include <gtest/gtest.h>

#include <cmath>

#include "phi/core/kernel_factory.h"
#include "phi/core/op_schema.h"
#include "phi/packs/sample_ops.h"
#include "tests/codegen/sample/kernels.h"
#include "tests/harness/errors.h"

namespace phi::test {
namespace {

class SampleSpec : public testing::Test {
 protected:
  static void SetUpTestSuite() { RegisterOps(packs::sample_ops()); }

  DenseTensor Filled(const DDim& dims, double value) const {
    DenseTensor tensor = context_.Empty(DataType::FLOAT64, dims);
    funcs::Fill(context_, tensor, &value);
    return tensor;
  }

  CPUContext context_;
  std::array<int32_t, 3> values_ = {4, 5, 6};
  DenseTensor x_ = DenseTensor::Borrow(values_.data(), {DataType::INT32, {3}});
};

TEST_F(SampleSpec, APackIsAddedWholeOrNotAtAll) {
  const size_t count = OpSchemas().size();
  EXPECT_EQ(&LoadOps(PHI_SAMPLE_PACK), &packs::sample_ops());
  OpPack other = packs::sample_ops();
  EXPECT_REFUSED(RegisterOps(other), ALREADY_EXISTS, "defines 'describe', whose name is taken");
  other.version = "0.0.1";
  EXPECT_REFUSED(RegisterOps(other), PRECONDITION_NOT_MET, "was built for version 0.0.1");
  EXPECT_EQ(OpSchemas().size(), count);
}

TEST_F(SampleSpec, DefaultsArriveAsWritten) {
  const auto [out, spare] = api::describe(context_, x_);
  EXPECT_EQ(spare.dims(), x_.dims());
  EXPECT_EQ(described,
            "int32 0 1 -1 9223372036854775807 0.333333 1e-05 a\\b?\?/ [1, 1] [10000] [2] [x, y] 3 "
            "[1, 2.5] undefined CPU");
  EXPECT_STREQ(FindOpSchema("describe").doc, "Quotes \" and */ and a last backslash \\");
  EXPECT_EQ(std::get<std::vector<int64_t>>(FindOpSchema("describe").attributes[7].prototype),
            std::vector<int64_t>{10000});
}

TEST_F(SampleSpec, OnlyTheListedDtypesExist) {
  EXPECT_REFUSED(api::describe(context_, context_.Empty(DataType::INT8, {})), NOT_FOUND,
                 "CPU [int32, float32]");
}

TEST_F(SampleSpec, OneEntryIsAnOpWithAGradient) {
  const DenseTensor x = Filled({}, 2);
  const DenseTensor y = Filled({}, 3);
  const double gate = 1 / (1 + std::exp(-3.0));
  EXPECT_NEAR(*api::sample_gate(context_, x, y).data<double>(), 3 * gate, 1e-14);
  const auto [x_grad, y_grad] = api::sample_gate_grad(context_, x, y, x);
  EXPECT_NEAR(*x_grad.data<double>(), 2 * 3 * 1.5 * gate * (1 - gate), 1e-14);
  EXPECT_NEAR(*y_grad.data<double>(), 2 * gate, 1e-14);
}

TEST_F(SampleSpec, SeveralOutputsAddUpTheirGradients) {
  const auto [sum, product] = api::sum_and_product(context_, Filled({2}, 2), Filled({}, 5));
  EXPECT_EQ(sum.data<double>()[1], 7);
  EXPECT_EQ(product.data<double>()[1], 10);
  const auto [x_grad, y_grad] = api::sum_and_product_grad(context_, Filled({2}, 2), Filled({}, 5),
                                                          Filled({2}, 100), Filled({2}, 1));
  EXPECT_EQ(x_grad.data<double>()[1], 105);
  EXPECT_EQ(*y_grad.data<double>(), 204);
}

TEST_F(SampleSpec, AFormulaRunsInsideAReduction) {
  const DenseTensor x = Filled({2, 4}, 3);
  const DenseTensor y = Filled({4}, 5);
  EXPECT_EQ(api::mean_product(context_, x, y, {1}).data<double>()[1], 15);
  EXPECT_EQ(*api::largest_gap(context_, x, 10).data<double>(), 7);
  const auto [x_grad, y_grad] =
      api::mean_product_grad(context_, x, y, Filled({2, 1}, 8), {1}, true);
  EXPECT_EQ(x_grad.data<double>()[7], 10);
  EXPECT_EQ(y_grad.data<double>()[3], 12);
  EXPECT_REFUSED(api::largest_gap(context_, Filled({0}, 0), 1), INVALID_ARGUMENT,
                 "must not be empty");
}

TEST_F(SampleSpec, ListOutputsAreSized) {
  const DenseTensor last = x_.Slice(2, 3);
  const std::vector<DenseTensor> out = api::reverse_list(context_, {&x_, &last});
  ASSERT_EQ(out.size(), 2);
  EXPECT_EQ(out[0].ReadIntegers(), std::vector<int64_t>{6});
  EXPECT_EQ(out[1].ReadIntegers(), std::vector<int64_t>({4, 5, 6}));
}

}  // namespace
}  // namespace phi::test
