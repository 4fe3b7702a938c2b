#include <gtest/gtest.h>

#include <random>

#include "phi/kernels/gpu/roi_gather_plan.h"
#include "phi/kernels/gpu/tuning.h"

namespace phi::test {
namespace {

constexpr int kMultiprocessors = 132;

funcs::RoiJob JobOn(DataType dtype, int channels, int boxes, const funcs::RoiSampling& sampling) {
  funcs::RoiJob job = {};
  job.sampling = sampling;
  job.dtype = dtype;
  job.images = job.level_count = 1;
  job.channels = channels;
  job.boxes = boxes;
  job.levels[0] = {
      funcs::Planes::Of(DenseTensor({dtype, {1, channels, 200, 300}})), {}, {200, 300}, 1, 0};
  return job;
}

TEST(GpuRoiPlan, CopiesTheFeaturesOnlyForManyBoxes) {
  const auto packed_channels = [](int boxes) {
    const funcs::RoiJob job =
        JobOn(DataType::FLOAT32, 256, boxes, {funcs::RoiKind::kAlign, {7, 7}});
    return gpu::PlanGather(job, kMultiprocessors, funcs::Routing()).packed_channels;
  };
  EXPECT_EQ(packed_channels(8), 0);
  EXPECT_EQ(packed_channels(2000), 256);
}

TEST(GpuRoiPlan, EveryBlockFitsAndCoversItsPart) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  const auto draw = [&] { return static_cast<int>(1 + random() % (2U << random() % 11)); };
  for (int turn = 0; turn < 5000; ++turn) {
    const DataType dtype =
        std::array{DataType::FLOAT16, DataType::FLOAT32, DataType::FLOAT64}[turn % 3];
    const funcs::RoiJob job =
        JobOn(dtype, draw(), draw(), {static_cast<funcs::RoiKind>(turn % 2), {draw(), draw()}});
    const gpu::GatherPlan plan = gpu::PlanGather(job, kMultiprocessors, funcs::Routing());
    const gpu::PoolLaunch& launch = plan.launch;
    ASSERT_LE(plan.threads, gpu::kBlockThreads);
    ASSERT_GE(plan.threads, launch.row_step * launch.side[1].value() * launch.packs.value());
    ASSERT_LE(plan.stage_bytes, gpu::kMostSharedBytes / 2 + 1024);
    ASSERT_LE(plan.packed_channels, job.channels);
    for (const int axis : {0, 1}) {
      ASSERT_LE(launch.side[axis].value(), gpu::kWarpThreads);
      ASSERT_GE(launch.side[axis].value() * launch.tiles[axis].value(), job.sampling.pooled[axis]);
    }
  }
}

}  // namespace
}  // namespace phi::test
