#include "phi/kernels/gpu/roi_boxes.h"

#include <array>
#include <cub/block/block_scan.cuh>
#include <limits>

#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::gpu {
namespace {

using funcs::PlacedBox;

constexpr int kBinParts = 7;

// The image that boxes_num gives a box, or -1 if the counts are bad.
__device__ int ImageOf(const funcs::RoiJob& job, int box) {
  using Scan = cub::BlockScan<int64_t, kBlockThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan;
  __shared__ int64_t ends[kBlockThreads];
  int image = 0;
  int64_t total = 0;
  for (int first = 0; first < job.images; first += kBlockThreads) {
    const int own = first + static_cast<int>(threadIdx.x);
    int64_t count = own < job.images ? job.boxes_num[own] : 0;
    if (count < 0 || count > job.boxes) count = job.boxes + 1;
    Scan(scan).InclusiveSum(count, ends[threadIdx.x]);
    __syncthreads();
    image += funcs::PartitionPoint(0, kBlockThreads, [&](int i) { return total + ends[i] <= box; });
    total += ends[kBlockThreads - 1];
    __syncthreads();
  }
  return total == job.boxes ? image : -1;
}

// Lane i stores the warp's bits i.
__device__ void Mark(const BoxIndex& index, BoxIndex::Marks kind, int word, uint32_t bits) {
  const uint32_t lane = threadIdx.x % kWarpThreads;
  uint32_t own = 0;
  PHI_UNROLL
  for (uint32_t row = 0; row < kWarpThreads; ++row) {
    const uint32_t marks = __ballot_sync(~0U, (bits >> row & 1) != 0);
    if (row == lane) own = marks;
  }
  index.MarksOf(kind, lane)[word] = own;
}

__device__ uint32_t TileBits(funcs::Interval cells, int side) {
  if (cells.count() == 0) return 0;
  const int first = cells.begin / side;
  const int count = (cells.end - 1) / side - first + 1;
  const uint32_t run = count >= 32 ? ~0U : (1U << count) - 1;
  return __funnelshift_l(run, run, first);
}

__global__ void __launch_bounds__(kBlockThreads)
    PlaceBoxesKernel(const __grid_constant__ funcs::RoiJob job, BoxIndex index, int parts,
                     int tile_height, int tile_width,
                     const __grid_constant__ std::array<DataErrorFlag, 3> failures) {
  WaitForKernelAhead();
  LetNextKernelStart();
  // The first part does all but bin_cells, which the others share.
  const auto part = static_cast<int>(blockIdx.x % parts);
  const auto box = static_cast<int>(blockIdx.x / parts * kBlockThreads + threadIdx.x);
  const int image = job.boxes_num.first != nullptr ? ImageOf(job, box) : 0;
  const bool exists = box < job.boxes;
  const PlacedBox placed =
      exists && image >= 0 ? job.Place(box, image) : PlacedBox::Bad(funcs::kBadCounts);
  if (part > 0) {
    const int* const pooled = job.sampling.pooled;
    funcs::Interval* const cells = index.bin_cells + int64_t{box} * (pooled[0] + pooled[1]);
    for (int bin = part - 1; exists && bin < pooled[0] + pooled[1]; bin += kBinParts) {
      cells[bin] = (bin < pooled[0] ? job.BinsOf(placed, 0) : job.BinsOf(placed, 1))
                       .WholeCells(bin < pooled[0] ? bin : bin - pooled[0]);
    }
    return;
  }
  if (exists) index.boxes[box] = placed;
  if (exists ? placed.is_bad() : image < 0) failures[placed.fault()].Raise();
  if (index.listed == nullptr) return;

  if (box == 0) *index.listed = 0;
  const int word = box / kWarpThreads;
  if (word >= index.words) return;
  const uint32_t bad = __ballot_sync(~0U, exists && placed.is_bad());
  if (box % kWarpThreads == 0) index.MarksOf(BoxIndex::kBad)[word] = bad;
  Mark(index, BoxIndex::kMaps, word,
       1U << BoxIndex::MapNumber(job, placed.image, placed.level) % 32);
  Mark(index, BoxIndex::kRows, word, TileBits(job.BinsOf(placed, 0).Footprint(), tile_height));
  Mark(index, BoxIndex::kColumns, word, TileBits(job.BinsOf(placed, 1).Footprint(), tile_width));
}

}  // namespace

std::shared_ptr<void> IndexBoxes(const GPUContext& context, const funcs::RoiJob& job,
                                 const funcs::RoiTiling* tiling, BoxIndex* index) {
  const bool has_whole_cells = job.sampling.kind != funcs::RoiKind::kAlign;
  const int64_t words = tiling != nullptr ? funcs::CeilDiv(job.boxes, kWarpThreads) : 0;
  const int64_t bins = tiling != nullptr && has_whole_cells
                           ? int64_t{job.boxes} * (job.sampling.pooled[0] + job.sampling.pooled[1])
                           : 0;
  const int64_t tiles = tiling != nullptr ? tiling->count() : 0;
  std::shared_ptr<void> memory =
      context.Workspace(job.boxes * sizeof(PlacedBox) + bins * sizeof(funcs::Interval) +
                        (words * BoxIndex::kMarkRows + 1 + tiles) * sizeof(int));
  index->boxes = static_cast<PlacedBox*>(memory.get());
  index->bin_cells = reinterpret_cast<funcs::Interval*>(index->boxes + job.boxes);
  index->marks = reinterpret_cast<uint32_t*>(index->bin_cells + bins);
  index->words = static_cast<int>(words);
  index->listed = tiling != nullptr
                      ? reinterpret_cast<int*>(index->marks + words * BoxIndex::kMarkRows)
                      : nullptr;
  const int parts = bins > 0 ? 1 + kBinParts : 1;
  LaunchEarly(context, PlaceBoxesKernel,
              parts * std::max<int64_t>(funcs::CeilDiv(job.boxes, kBlockThreads), 1), job, *index,
              parts, tiling != nullptr ? tiling->side(0) : 0,
              tiling != nullptr ? tiling->side(1) : 0,
              {context.ErrorFlag(job.errors[0]), context.ErrorFlag(job.errors[1]),
               context.ErrorFlag(job.errors[2])});
  return memory;
}

int64_t CheckedBlocks(int64_t blocks) {
  PADDLE_ENFORCE_LE(
      blocks, std::numeric_limits<int>::max(),
      errors::InvalidArgument(
          "the call needs %d blocks of threads, and a GPU takes fewer than 2^31", blocks));
  return blocks;
}

}  // namespace phi::inline v1::gpu
