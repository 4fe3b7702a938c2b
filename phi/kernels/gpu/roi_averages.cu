// The gradient of averages whose bins have channels of their own. A warp holds a tile of one plane
// in shared memory, and adds one rectangle of each box to it, in order.
#include <cub/warp/warp_scan.cuh>
#include <limits>

#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/gpu/addresses.h"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/roi_boxes.h"

namespace phi::inline v1::gpu {
namespace {

using funcs::Interval;

constexpr int kWarps = 4;
// A warp lies over a rectangle in patches this wide.
constexpr int kLanesAcross = 8;

// The part of a bin that lies in the tile, from the tile's corner.
struct alignas(16) Piece {
  int first;
  int16_t rows;
  int16_t columns;
  double each;
};

// The boxes in a warp's words of marks, numbered so that all its threads have one even if the marks
// are sparse. The whole warp makes each call.
class MarkedBoxes {
 public:
  __device__ explicit MarkedBoxes(const BoxIndex::Found& found) : found_(found) {
    __shared__ cub::WarpScan<int>::TempStorage scans[kWarps];
    cub::WarpScan<int>(scans[threadIdx.x / kWarpThreads])
        .ExclusiveSum(__popc(found.marks), start_, count_);
  }

  __device__ int count() const { return count_; }

  // Past the last, -1.
  __device__ int At(const BoxIndex& index, int rank) const {
    int owner = 0;
    PHI_UNROLL
    for (int step = kWarpThreads / 2; step > 0; step /= 2)
      owner += __shfl_sync(~0U, start_, owner + step) <= rank ? step : 0;
    const int word = __shfl_sync(~0U, found_.word, owner);
    const uint32_t marks = __shfl_sync(~0U, found_.marks, owner);
    const int skipped = rank - __shfl_sync(~0U, start_, owner);
    return skipped < __popc(marks) ? index.BoxAt(word, __fns(marks, 0, skipped + 1)) : -1;
  }

 private:
  BoxIndex::Found found_;
  int start_;
  int count_;
};

template <typename T>
__device__ Piece PieceOf(const funcs::RoiJob& job, const BoxIndex& index,
                         const funcs::RoiTile& tile, int box, int channel, int bin) {
  const int* const pooled = job.sampling.pooled;
  const int row = bin / pooled[1];
  const int column = bin % pooled[1];
  const Interval* const cells = index.bin_cells + int64_t{box} * (pooled[0] + pooled[1]);
  const Interval all_rows = cells[row];
  const Interval all_columns = cells[pooled[0] + column];
  const T given = *reinterpret_cast<const T*>(job.pooled.At(box, channel, row, column));
  const Interval rows = all_rows.Within(tile.cells[0]);
  const Interval columns = all_columns.Within(tile.cells[1]);
  if (index.boxes[box].image != tile.image || rows.count() == 0 || columns.count() == 0) return {};
  using C = funcs::ComputeType<T>;
  return {(rows.begin - tile.cells[0].begin) * tile.cells[1].count() + columns.begin -
              tile.cells[1].begin,
          static_cast<int16_t>(rows.count()), static_cast<int16_t>(columns.count()),
          static_cast<C>(given) / static_cast<C>(all_rows.count() * all_columns.count())};
}

template <typename T>
__global__ void __launch_bounds__(kWarps* kWarpThreads)
    SpreadAveragesKernel(const __grid_constant__ funcs::RoiJob job,
                         const __grid_constant__ BoxIndex index) {
  __shared__ Piece all_pieces[kWarps][kWarpThreads];
  const int warp = threadIdx.x / kWarpThreads;
  const int lane = threadIdx.x % kWarpThreads;
  const funcs::RoiTiling& tiling = index.tiling;
  Piece* const pieces = all_pieces[warp];
  double* const sums = SharedMemory<double>() + warp * tiling.most_cells();
  const int planes = job.channels * job.bins();
  const int64_t item = int64_t{blockIdx.x} * kWarps + warp;
  const bool exists = item < tiling.count() * planes;
  const funcs::RoiTile tile = tiling.At(job, exists ? item / planes : 0);
  const auto plane = static_cast<int>(item % planes);
  const int channel = plane / job.bins();
  const int bin = plane % job.bins();
  const int width = tile.cells[1].count();
  for (int cell = lane; cell < tile.cell_count(); cell += kWarpThreads) sums[cell] = 0;
  WaitForKernelAhead();
  if (!exists) return;

  bool has_bad_box = false;
  for (int first = 0, words = 1; first < words; first += kWarpThreads) {
    const BoxIndex::Found found = index.Find(job, tile, first + lane);
    words = found.words;
    has_bad_box |= __any_sync(~0U, found.has_bad_box) != 0;
    const MarkedBoxes marked(found);
    for (int rank = lane; rank - lane < marked.count(); rank += kWarpThreads) {
      const int box = marked.At(index, rank);
      const Piece own = box >= 0 ? PieceOf<T>(job, index, tile, box, channel, bin) : Piece{};
      pieces[lane] = own;
      __syncwarp();
      for (uint32_t left = __ballot_sync(~0U, own.rows > 0); left != 0; left &= left - 1) {
        const Piece piece = pieces[__ffs(left) - 1];
#pragma unroll 1
        for (int y = lane / kLanesAcross; y < piece.rows; y += kWarpThreads / kLanesAcross) {
#pragma unroll 1
          for (int x = lane % kLanesAcross; x < piece.columns; x += kLanesAcross)
            sums[piece.first + y * width + x] += piece.each;
        }
        __syncwarp();
      }
    }
  }

  __syncwarp();
  using C = funcs::ComputeType<T>;
  const C start = has_bad_box ? std::numeric_limits<C>::quiet_NaN() : 0;
  const funcs::Planes map = job.MapOf(bin);
  std::byte* const corner = map.At(tile.image, channel, tile.cells[0].begin, tile.cells[1].begin);
  const int rows_a_turn = kWarpThreads / width;
  const int columns_a_turn = kWarpThreads % width;
#pragma unroll 4
  for (int cell = lane, y = lane / width, x = lane % width; cell < tile.cell_count();
       cell += kWarpThreads) {
    *InGlobalMemory<T>(corner + y * map.stride[0] + x * map.stride[1]) =
        static_cast<T>(start + static_cast<C>(sums[cell]));
    x += columns_a_turn;
    y += rows_a_turn + (x >= width ? 1 : 0);
    x -= x >= width ? width : 0;
  }
}

}  // namespace
}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

void SpreadAverages(const GPUContext& context, const RoiJob& job, const DenseTensor& x_grad) {
  // Smaller tiles share the boxes among more warps.
  const int64_t fair =
      x_grad.numel() / (int64_t{context.multiprocessor_count()} * gpu::kAveragingWarps);
  const auto tiling = RoiTiling::InBands(
      job, Routing(context.route_probe()).act_large()
               ? kProbeTileCells
               : std::clamp<int64_t>(fair, gpu::kFewestTileCells, gpu::kMostAveragedCells));
  gpu::BoxIndex index = {tiling};
  const std::shared_ptr<void> memory = gpu::IndexBoxes(context, job, &index);
  if (x_grad.numel() == 0) return;
  const gpu::Grid grid = {
      .blocks =
          gpu::CheckedBlocks(CeilDiv(tiling.count() * job.channels * job.bins(), gpu::kWarps)),
      .threads = gpu::kWarps * gpu::kWarpThreads,
      .shared_bytes = static_cast<int>(sizeof(double) * gpu::kWarps * tiling.most_cells()),
      .start = gpu::Grid::kEarly};
  VisitFloating(job.dtype, [&]<typename T>(std::type_identity<T>) {
    gpu::Erase(gpu::SpreadAveragesKernel<T>)(context, grid, &job, &index);
  });
}

}  // namespace phi::inline v1::funcs
