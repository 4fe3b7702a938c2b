#pragma once

#include <cub/block/block_scan.cuh>

#include "phi/kernels/gpu/roi_boxes.h"
#include "phi/kernels/gpu/tuning.h"

namespace phi::inline v1::gpu {

// Some of one box's bins.
struct Patch {
  int box;
  funcs::Interval bins[2];
};

// The most bins in a patch.
struct PatchShape {
  __device__ int Along(const Patch& patch, int axis) const {
    const uint32_t side = axis == 0 ? rows : columns;
    return (patch.bins[axis].count() + side - 1) / side;
  }

  int rows;
  int columns;
};

// In shared memory. Lists the bins that reach a block's tile, box after box, in patches. Every
// thread of the block makes each call.
class PatchWalker {
 public:
  // No fewer than the boxes that touch the tile.
  __device__ int CountBoxes(const funcs::RoiJob& job, const BoxIndex& index,
                            const funcs::RoiTile& tile) {
    int count = 0;
    for (int first = 0, words = 1; first < words; first += kBlockThreads) {
      const BoxIndex::Found found = index.Find(job, tile, first + threadIdx.x);
      count += __popc(found.marks);
      words = found.words;
    }
    return Number(count, box_starts_);
  }

  // Calls visit(first, count) on batches of patches, for At(). Returns whether any box is bad.
  template <int kBatch, typename Visit>
  __device__ bool ForEachBatch(const funcs::RoiJob& job, const BoxIndex& index,
                               const funcs::RoiTile& tile, PatchShape shape, const Visit& visit) {
    bool has_bad_box = false;
    for (int first_word = 0, words = 1; first_word < words; first_word += kBlockThreads) {
      const BoxIndex::Found found = index.Find(job, tile, first_word + threadIdx.x);
      words = found.words;
      has_bad_box |= __syncthreads_or(found.has_bad_box) != 0;
      words_[threadIdx.x] = found.word;
      marks_[threadIdx.x] = found.marks;
      const int boxes = Number(__popc(found.marks), box_starts_);
      for (int first_box = 0; first_box < boxes; first_box += kBlockThreads) {
        Patch whole = {};
        if (const int rank = first_box + threadIdx.x; rank < boxes)
          whole = Meet(job, index, tile, rank);
        wholes_[threadIdx.x] = whole;
        const int patches = Number(shape.Along(whole, 0) * shape.Along(whole, 1), patch_starts_);
        for (int first = 0; first < patches; first += kBatch) {
          visit(first, min(kBatch, patches - first));
          __syncthreads();
        }
      }
    }
    return has_bad_box;
  }

  __device__ Patch At(int number, PatchShape shape) const {
    const int owner = OwnerOf(patch_starts_, number);
    Patch patch = wholes_[owner];
    const auto rank = static_cast<uint32_t>(number - patch_starts_[owner]);
    const uint32_t across = shape.Along(patch, 1);
    patch.bins[0].begin += rank / across * shape.rows;
    patch.bins[1].begin += rank % across * shape.columns;
    patch.bins[0].end = min(patch.bins[0].end, patch.bins[0].begin + shape.rows);
    patch.bins[1].end = min(patch.bins[1].end, patch.bins[1].begin + shape.columns);
    return patch;
  }

 private:
  using Scan = cub::BlockScan<int, kBlockThreads, cub::BLOCK_SCAN_WARP_SCANS>;

  // Gives each thread's items consecutive numbers, and returns how many there are.
  __device__ int Number(int count, int* starts) {
    int start = 0;
    int total = 0;
    Scan(scan_).ExclusiveSum(count, start, total);
    starts[threadIdx.x] = start;
    __syncthreads();
    return total;
  }

  static __device__ int OwnerOf(const int* starts, int number) {
    int owner = 0;
    PHI_UNROLL
    for (int step = kBlockThreads / 2; step > 0; step /= 2)
      owner += starts[owner + step] <= number ? step : 0;
    return owner;
  }

  // All the bins that the `rank`th marked box has in the tile.
  __device__ Patch Meet(const funcs::RoiJob& job, const BoxIndex& index, const funcs::RoiTile& tile,
                        int rank) const {
    const int owner = OwnerOf(box_starts_, rank);
    uint32_t marks = marks_[owner];
    for (int skipped = box_starts_[owner]; skipped < rank; ++skipped) marks &= marks - 1;
    const int box = index.BoxAt(words_[owner], __ffs(marks) - 1);
    const funcs::PlacedBox& placed = index.boxes[box];
    if (placed.image != tile.image || placed.level != tile.level) return {};
    const auto reaching = [&](int axis) {
      // Bins outside the map cost a maximum less than finding them does.
      const bool takes_all = job.sampling.kind == funcs::RoiKind::kMax &&
                             tile.cells[axis].count() == job.levels[0].size[axis];
      return takes_all ? funcs::Interval{0, job.sampling.pooled[axis]}
                       : tile.BinsReaching(job, placed, axis);
    };
    return {box, {reaching(0), reaching(1)}};
  }

  typename Scan::TempStorage scan_;
  int words_[kBlockThreads];
  uint32_t marks_[kBlockThreads];
  int box_starts_[kBlockThreads];
  int patch_starts_[kBlockThreads];
  Patch wholes_[kBlockThreads];
};

// The gradient for RoiKind::kMax.
void ScatterRegions(const GPUContext& context, const funcs::RoiJob& job);

}  // namespace phi::inline v1::gpu
