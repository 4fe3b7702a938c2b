// The GPU's reduce planner is plain C++, so its promises are checked where there is no GPU.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "phi/kernels/gpu/reduce_plan.h"

namespace phi::test {
namespace {

TEST(GpuReducePlan, KeepsWithinTheDeviceAndFivePercentOfTheInput) {
  std::mt19937_64 random(GTEST_FLAG_GET(random_seed));
  for (int drawn = 0; drawn < 100'000; ++drawn) {
    // One input of 1 to 8 bytes, with the largest total that a reducer has; or two that spread.
    const DataType dtype = std::array{DataType::INT8, DataType::FLOAT16, DataType::FLOAT32,
                                      DataType::FLOAT64}[drawn % 4];
    const int width = SizeOf(dtype);
    const bool spreads = width > 1 && drawn / 4 % 2 == 0;
    const gpu::ReduceTraits traits = {{spreads ? 1 : 0, spreads ? 3 : 1, {dtype, dtype, dtype}},
                                      std::min(16 / width, 8),
                                      std::max(width, 4),
                                      spreads ? 2 * std::max(width, 4) : 16,
                                      spreads};
    funcs::OperandLoop loop;
    double room = std::exp2(std::uniform_real_distribution(1.0, 30.0)(random));
    for (int64_t stride = 1; loop.rank < 4; ++loop.rank) {
      const auto size =
          static_cast<int64_t>(std::pow(room, std::uniform_real_distribution()(random)));
      room /= static_cast<double>(size);
      loop.axes[loop.rank] = {size, {}};
      if (random() % 2 == 0) loop.axes[loop.rank].stride[funcs::kTotals] = ++stride;
    }
    const funcs::ReduceShape shape =
        funcs::Regroup(&loop, gpu::LimitsOfLines(loop.count(), traits, funcs::Routing()));
    const gpu::ReducePlan plan =
        gpu::PlanReduce(shape, traits, 132, gpu::kPortableCluster, funcs::Routing());
    SCOPED_TRACE(Format("%s, %s, [%d, %d, %d, %d]", plan.route, dtype, shape.outer, shape.lines,
                        shape.kept, shape.length));
    ASSERT_LE(plan.grid.threads, gpu::kMaxBlockThreads);
    ASSERT_LE(plan.grid.shared_bytes, gpu::kMostSharedBytes);
    ASSERT_LE(plan.grid.blocks, INT32_MAX);
    ASSERT_EQ(plan.grid.blocks % plan.grid.cluster, 0);
    ASSERT_LE(plan.splits > 1 ? 20 * int64_t{plan.splits} * traits.total_bytes : 0,
              shape.terms() * width);
  }
}

}  // namespace
}  // namespace phi::test
