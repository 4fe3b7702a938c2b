#include "phi/kernels/gpu/roi_sparse.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "phi/kernels/funcs/word.h"
#include "phi/kernels/gpu/addresses.h"
#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::gpu {
namespace {

__host__ __device__ int64_t BytesOf(const funcs::RoiJob& job, const funcs::RoiLevel& level,
                                    int width) {
  return int64_t{width} * job.images * job.channels * level.size[0] * level.size[1];
}

// Whether a level fills the bytes that follow its first. As an output, it does not overlap itself.
bool IsDense(const funcs::RoiJob& job, const funcs::RoiLevel& level) {
  const funcs::Planes& planes = level.planes;
  const std::array reaches = {
      (job.images - 1) * planes.item_stride, (job.channels - 1) * planes.channel_stride,
      (level.size[0] - 1) * planes.stride[0], (level.size[1] - 1) * planes.stride[1]};
  const int64_t bytes = BytesOf(job, level, SizeOf(job.dtype));
  return bytes == 0 || (std::ranges::min(reaches) >= 0 &&
                        std::reduce(reaches.begin(), reaches.end()) + SizeOf(job.dtype) == bytes);
}

__global__ void __launch_bounds__(kBlockThreads)
    ListTilesKernel(const __grid_constant__ funcs::RoiJob job,
                    const __grid_constant__ BoxIndex index) {
  LetNextKernelStart();
  const funcs::RoiTiling& tiling = index.tiling;
  const auto number = static_cast<int>(blockIdx.x * kBlockThreads + threadIdx.x);
  const funcs::RoiTile tile = tiling.At(job, min(int64_t{number}, tiling.count() - 1));
  WaitForKernelAhead();
  // A bad box spoils every tile.
  bool is_touched = false;
  for (int word = 0, words = 1; word < words; ++word) {
    const BoxIndex::Found found = index.Find(job, tile, word);
    is_touched |= found.marks != 0 || found.has_bad_box;
    words = found.words;
  }
  if (is_touched && number < tiling.count()) index.List(number);
}

__global__ void __launch_bounds__(kBlockThreads + kWarpThreads)
    ClearLevelsKernel(const __grid_constant__ funcs::RoiJob job, int width) {
  // A spare warp lets the next kernel start once the list is made.
  if (threadIdx.x >= kBlockThreads) {
    WaitForKernelAhead();
    return LetNextKernelStart();
  }
  using Word = funcs::Word<funcs::kMaxWordBytes>;
  constexpr int kLine = kLinePacks * sizeof(Word);
  const int own = blockIdx.x * kBlockThreads + threadIdx.x;
  const int64_t step = int64_t{gridDim.x} * kBlockThreads;
  for (int i = 0; i < job.level_count; ++i) {
    std::byte* const first = job.levels[i].planes.data;
    const int64_t bytes = BytesOf(job, job.levels[i], width);
    const int64_t head = min(bytes, -reinterpret_cast<int64_t>(first) & (kLine - 1));
    const int64_t words = (bytes - head) / sizeof(Word);
    if (own < head) first[own] = {};
    if (const int64_t at = head + words * sizeof(Word) + own; at < bytes) first[at] = {};
    for (int64_t word = own; word < words; word += step)
      InGlobalMemory<Word>(first + head)[word] = {};
  }
}

}  // namespace

bool IsSparse(const funcs::RoiJob& job, const funcs::Routing& routing) {
  const int64_t bytes = job.cells() * job.channels * SizeOf(job.dtype);
  return routing.Wants("sparse",
                       job.boxes * kSparseCellsABox < job.cells() && bytes >= kFewestSparseBytes) &&
         std::ranges::all_of(std::span(job.levels, job.level_count),
                             [&](const funcs::RoiLevel& level) { return IsDense(job, level); });
}

void ListAndClear(const GPUContext& context, const funcs::RoiJob& job, const BoxIndex& index) {
  LaunchEarly(context, ListTilesKernel, funcs::CeilDiv(index.tiling.count(), kBlockThreads), job,
              index);
  // So few blocks leave room for those of the next kernel.
  const int width = SizeOf(job.dtype);
  Erase(ClearLevelsKernel)(context,
                           {.blocks = context.multiprocessor_count(),
                            .threads = kBlockThreads + kWarpThreads,
                            .start = Grid::kEarly},
                           &job, &width);
}

}  // namespace phi::inline v1::gpu
