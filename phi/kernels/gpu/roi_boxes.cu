#include "phi/kernels/gpu/roi_boxes.h"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <array>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>
#include <limits>

#include "phi/kernels/funcs/gather_job.h"
#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::gpu {
namespace {

using funcs::PlacedBox;

constexpr int kBinParts = 7;

// An image's count in boxes_num. A bad one becomes too large for the total to be right.
struct CountOf {
  __host__ __device__ int64_t operator()(int image) const {
    const int64_t count = counts[image];
    return count < 0 || count > boxes ? boxes + 1 : count;
  }

  funcs::Indices counts;
  int boxes;
};

// Where each image's boxes end, if there are too many images for a block to find that itself.
std::shared_ptr<void> FindEnds(const GPUContext& context, const funcs::RoiJob& job) {
  if (job.boxes_num.first == nullptr || job.images <= kBlockThreads) return nullptr;
  const DeviceGuard guard(context.GetPlace().GetDeviceId());
  const auto counts = thrust::make_transform_iterator(thrust::make_counting_iterator(0),
                                                      CountOf{job.boxes_num, job.boxes});
  size_t spare_bytes = 0;
  const auto scan = [&](void* spare, int64_t* ends) {
    PADDLE_ENFORCE_GPU_SUCCESS(cub::DeviceScan::InclusiveSum(spare, spare_bytes, counts, ends,
                                                             job.images, context.stream()));
  };
  scan(nullptr, nullptr);
  std::shared_ptr<void> memory = context.Workspace(job.images * sizeof(int64_t) + spare_bytes);
  auto* const ends = static_cast<int64_t*>(memory.get());
  scan(ends + job.images, ends);
  return memory;
}

// The image that boxes_num gives a box, or -1 if the counts are bad.
__device__ int ImageOf(const funcs::RoiJob& job, const int64_t* ends, int box) {
  using Scan = cub::BlockScan<int64_t, kBlockThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan;
  __shared__ int64_t own_ends[kBlockThreads];
  if (ends == nullptr) {
    const int own = threadIdx.x;
    Scan(scan).InclusiveSum(own < job.images ? CountOf{job.boxes_num, job.boxes}(own) : 0,
                            own_ends[own]);
    __syncthreads();
    ends = own_ends;
  }
  if (ends[max(job.images - 1, 0)] != job.boxes) return -1;
  return funcs::PartitionPoint(0, job.images, [&](int image) { return ends[image] <= box; });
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

__device__ uint32_t TileBits(funcs::Interval tiles) {
  const uint32_t run = tiles.count() >= 32 ? ~0U : (1U << tiles.count()) - 1;
  return __funnelshift_l(run, run, tiles.begin);
}

// A whole warp calls it, with neighbouring places in the order. Those past the last have bad boxes.
__device__ void MarkBox(const funcs::RoiJob& job, const BoxIndex& index, int place,
                        const PlacedBox& box) {
  const int word = place / kWarpThreads;
  if (word >= index.words) return;
  const uint32_t bad = __ballot_sync(~0U, place < job.boxes && box.is_bad());
  if (place % kWarpThreads == 0) index.MarksOf(BoxIndex::kBad)[word] = bad;
  Mark(index, BoxIndex::kMaps, word, 1U << BoxIndex::MapNumber(job, box.image, box.level) % 32);
  Mark(index, BoxIndex::kRows, word, TileBits(index.tiling.TilesUnder(job, box, 0)));
  Mark(index, BoxIndex::kColumns, word, TileBits(index.tiling.TilesUnder(job, box, 1)));
}

// Boxes that are to be sorted get `keys`, and their marks later.
__global__ void __launch_bounds__(kBlockThreads)
    PlaceBoxesKernel(const __grid_constant__ funcs::RoiJob job,
                     const __grid_constant__ BoxIndex index, int parts, const int64_t* ends,
                     int* keys, const __grid_constant__ std::array<DataErrorFlag, 3> failures) {
  WaitForKernelAhead();
  LetNextKernelStart();
  // The first part does all but bin_cells, which the others share.
  const auto part = static_cast<int>(blockIdx.x % parts);
  const auto box = static_cast<int>(blockIdx.x / parts * kBlockThreads + threadIdx.x);
  const int image = job.boxes_num.first != nullptr ? ImageOf(job, ends, box) : 0;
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
  if (index.tiling.count() == 0) return;

  if (box == 0) *index.listed = 0;
  if (keys == nullptr) return MarkBox(job, index, box, placed);
  if (exists) keys[box] = static_cast<int>(index.districts.KeyOf(job, index.tiling, placed));
}

__global__ void __launch_bounds__(kBlockThreads)
    MarkBoxesKernel(const __grid_constant__ funcs::RoiJob job,
                    const __grid_constant__ BoxIndex index) {
  const auto place = static_cast<int>(blockIdx.x * kBlockThreads + threadIdx.x);
  MarkBox(job, index, place,
          place < job.boxes ? index.boxes[index.order[place]] : PlacedBox::Bad(funcs::kBadCounts));
}

// How many keys there are to sort the boxes by, or 0 if they stay as they are.
int64_t CountKeys(const funcs::RoiJob& job, const funcs::Routing& routing, BoxIndex* index) {
  const bool are_many =
      job.boxes > MostUnsortedBoxes(job.sampling.kind == funcs::RoiKind::kAverage);
  if (index->tiling.count() == 0 || job.boxes == 0 || !routing.Wants("districts", are_many))
    return 0;
  routing.Record("districts", 4);
  index->districts = funcs::Districts(job, index->tiling);
  const int64_t keys = index->districts.bad_key() + 1;
  return keys < std::numeric_limits<int>::max() ? keys : 0;
}

}  // namespace

std::shared_ptr<void> IndexBoxes(const GPUContext& context, const funcs::RoiJob& job,
                                 BoxIndex* index) {
  const int64_t tiles = index->tiling.count();
  const int64_t words = tiles > 0 ? funcs::CeilDiv(job.boxes, kWarpThreads) : 0;
  const int64_t bins = tiles > 0 && job.sampling.kind != funcs::RoiKind::kAlign
                           ? int64_t{job.boxes} * (job.sampling.pooled[0] + job.sampling.pooled[1])
                           : 0;
  const int64_t key_count = CountKeys(job, funcs::Routing(context.route_probe()), index);
  const int64_t sort_room = key_count > 0 ? int64_t{2} * job.boxes + key_count + 1 : 0;
  std::shared_ptr<void> memory =
      context.Workspace(job.boxes * sizeof(PlacedBox) + bins * sizeof(funcs::Interval) +
                        (words * BoxIndex::kMarkRows + 1 + tiles + sort_room) * sizeof(int));
  index->boxes = static_cast<PlacedBox*>(memory.get());
  index->bin_cells = reinterpret_cast<funcs::Interval*>(index->boxes + job.boxes);
  index->marks = reinterpret_cast<uint32_t*>(index->bin_cells + bins);
  index->words = static_cast<int>(words);
  index->listed = reinterpret_cast<int*>(index->marks + words * BoxIndex::kMarkRows);
  int* const keys = key_count > 0 ? index->listed + 1 + tiles : nullptr;

  const std::shared_ptr<void> ends = FindEnds(context, job);
  const int parts = bins > 0 ? 1 + kBinParts : 1;
  const int64_t blocks = std::max<int64_t>(funcs::CeilDiv(job.boxes, kBlockThreads), 1);
  LaunchEarly(context, PlaceBoxesKernel, parts * blocks, job, *index, parts,
              static_cast<const int64_t*>(ends.get()), keys,
              {context.ErrorFlag(job.errors[0]), context.ErrorFlag(job.errors[1]),
               context.ErrorFlag(job.errors[2])});
  if (keys == nullptr) return memory;

  index->order = keys + job.boxes;
  index->starts = index->order + job.boxes;
  funcs::SortPicks(context, {funcs::Indices::At(keys), job.boxes, key_count, job.errors},
                   index->order, index->starts);
  Launch(context, MarkBoxesKernel, blocks, job, *index);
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
