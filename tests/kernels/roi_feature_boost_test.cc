#include "tests/harness/kernel_test.h"

namespace phi::test {
namespace {

PHI_KERNEL_SUITE(RoiFeatureBoost, KernelTest);

TEST_P(RoiFeatureBoost, ScalesEachRowInEveryFloatType) {
  for (const DataType dtype :
       {DataType::FLOAT16, DataType::BFLOAT16, DataType::FLOAT32, DataType::FLOAT64}) {
    for (const DDim& score_dims : {DDim({3}), DDim({3, 1})}) {
      TestTensor x = Make(Array::Iota(dtype, {3, 2, 7}), Layout::kUnaligned);
      api::roi_feature_boost_(context(), x.tensor(), Make(Array::Iota(dtype, score_dims)).tensor());
      EXPECT_TRUE(
          x.Holds(Array::Generate(dtype, {3, 2, 7}, [](int64_t i) { return i * (i / 14); })));
    }
  }
}

TEST_P(RoiFeatureBoost, AVectorStaysAVectorAndOtherScoresAreRefused) {
  const DenseTensor x = Tensor<float>({2}, {3, 4});
  EXPECT_EQ(Read(api::roi_feature_boost(context(), x, Tensor<float>({2, 1}, {2, 5}))),
            Array::Of<float>({2}, {6, 20}));
  EXPECT_REFUSED(api::roi_feature_boost(context(), x, Tensor<float>({1}, {2})), INVALID_ARGUMENT,
                 "roi_feature_boost: scores must have the shape [2] or [2, 1], got [1]");
}

PHI_KERNEL_SUITE(RoiFeatureBoostGrad, KernelTest);

TEST_P(RoiFeatureBoostGrad, GivesBothGradientsAndNeedsXOnlyForTheScores) {
  const DenseTensor x = Tensor<float>({2, 2}, {1, 2, 3, 4});
  const DenseTensor scores = Tensor<float>({2, 1}, {10, 20});
  const DenseTensor out_grad = Tensor<float>({2, 2}, {1, 1, 2, -1});
  const auto [x_grad, scores_grad] = api::roi_feature_boost_grad(context(), x, scores, out_grad);
  EXPECT_EQ(Read(x_grad), Array::Of<float>({2, 2}, {10, 10, 40, -20}));
  EXPECT_EQ(Read(scores_grad), Array::Of<float>({2, 1}, {3, 2}));

  const DenseTensor* no_x = nullptr;
  DenseTensor alone;
  Call("roi_feature_boost_grad", DataType::FLOAT32, {no_x, &scores, &out_grad}, {},
       {&alone, static_cast<DenseTensor*>(nullptr)});
  EXPECT_EQ(Read(alone), Read(x_grad));
}

}  // namespace
}  // namespace phi::test
