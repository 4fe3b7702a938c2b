// Segments of width 1 against CUB.
#include <benchmark/benchmark.h>

#include <cmath>
#include <cub/device/device_segmented_reduce.cuh>
#include <random>
#include <vector>

#include "phi/api.h"

namespace phi {
namespace {

// Boundaries whose gaps follow a Pareto law with exponent 1.1, or are all alike.
std::vector<int64_t> Boundaries(int64_t rows, int64_t segments, bool is_skewed) {
  std::mt19937_64 random;
  std::vector<double> ends(segments + 1);
  for (int64_t i = 1; i <= segments; ++i) {
    const double draw = 1 - std::uniform_real_distribution()(random);
    ends[i] = ends[i - 1] + (is_skewed ? std::pow(draw, -1 / 1.1) : 1);
  }
  std::vector<int64_t> boundaries(segments + 1);
  for (int64_t i = 0; i <= segments; ++i)
    boundaries[i] = std::llround(ends[i] / ends.back() * static_cast<double>(rows));
  return boundaries;
}

template <bool kIsCub>
void SegmentSum(benchmark::State& state) {
  if (GetGPUDeviceCount() == 0) return state.SkipWithError("no GPU");
  constexpr int64_t kRows = 1 << 26;
  constexpr int64_t kSegments = 1 << 20;
  const GPUContext context;
  const DenseTensor x = api::full(context, {kRows}, 1);
  DenseTensor boundaries = context.Empty(DataType::INT64, {kSegments + 1});
  context.Memcpy(boundaries.data(), Boundaries(kRows, kSegments, state.range(0) != 0).data(),
                 boundaries.numel() * sizeof(int64_t));
  DenseTensor out = api::reduce_slice_sum(context, x, boundaries);

  size_t bytes = 0;
  const auto with_cub = [&](void* workspace) {
    const int64_t* offsets = boundaries.data<int64_t>();
    cub::DeviceSegmentedReduce::Sum(workspace, bytes, x.data<float>(), out.data<float>(), kSegments,
                                    offsets, offsets + 1);
  };
  with_cub(nullptr);
  const std::shared_ptr<void> workspace = context.Workspace(bytes);
  constexpr int kCalls = 10;
  while (state.KeepRunningBatch(kCalls)) {
    for (int call = 0; call < kCalls; ++call)
      kIsCub ? with_cub(workspace.get()) : void(api::reduce_slice_sum(context, x, boundaries));
    context.Wait();
  }
}
BENCHMARK(SegmentSum<false>)
    ->Name("SegmentSum/phi")
    ->ArgName("skewed")
    ->DenseRange(0, 1)
    ->UseRealTime();
BENCHMARK(SegmentSum<true>)
    ->Name("SegmentSum/CUB")
    ->ArgName("skewed")
    ->DenseRange(0, 1)
    ->UseRealTime();

}  // namespace
}  // namespace phi
