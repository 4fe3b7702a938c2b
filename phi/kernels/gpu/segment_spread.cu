#include <algorithm>
#include <memory>
#include <utility>

#include "phi/kernels/gpu/range_kernels.h"
#include "phi/kernels/gpu/segment_launch.h"

namespace phi::inline v1::gpu {
namespace {

using funcs::CeilDiv;
using funcs::Divisor;
using funcs::OperandLoop;

// Calls visit(piece, first outer index) on pieces of a loop that hold whole slabs,
// and have at most `limit` steps unless they are one slab.
template <typename Visit>
void ForEachSlabs(const OperandLoop& loop, int64_t slab, int64_t limit, int64_t first,
                  const Visit& visit) {
  if (loop.count() <= std::max(limit, slab)) return visit(loop, first);
  int cut = 0;
  while (loop.axes[cut].size == 1) ++cut;
  const int64_t size = loop.axes[cut].size;
  for (const auto& [begin, end] : {std::pair(int64_t{0}, size / 2), std::pair(size / 2, size)}) {
    OperandLoop half = loop;
    half.Narrow(cut, begin, end);
    ForEachSlabs(half, slab, limit, first + begin * (loop.count() / size / slab), visit);
  }
}

}  // namespace

void SpreadOverRows(const GPUContext& context, const funcs::SegmentJob& job,
                    const SegmentKernels& kernels, const void* settled, const void* program) {
  const funcs::Routing routing(context.route_probe());
  const int lanes = kernels.lanes;
  const int element_bytes = kernels.row_types.widest();
  const auto* per_range =
      static_cast<const std::byte*>(job.per_range != nullptr ? job.per_range->data() : nullptr);
  const int64_t rows_each = std::max<int64_t>(LaunchSteps(routing) / job.width, 1);
  for (int64_t first_row = 0; first_row < job.ranges.rows; first_row += rows_each) {
    const int64_t rows = std::min(rows_each, job.ranges.rows - first_row);
    const int64_t slab = rows * job.width;
    const int turns =
        job.outer * slab >= kMapTurnsFromPacks * lanes || routing.act_large() ? kSpreadTurns : 1;
    const int steps_each = turns * kBlockThreads * lanes;
    const RowTiles tiles = {first_row,
                            static_cast<int>(rows),
                            static_cast<int>(job.width),
                            static_cast<int>(CeilDiv(slab + lanes - 1, steps_each)),
                            steps_each,
                            lanes};
    SpreadLaunch launch = {.tiles = Divisor(tiles.count),
                           .turns = turns,
                           .slab = static_cast<int>(slab),
                           .width = Divisor(job.width),
                           .is_mean = job.is_mean,
                           .ranges = job.ranges};
    const std::shared_ptr<void> index = IndexRanges(context, job, tiles, &launch);
    OperandLoop loop = job.loop;
    loop.Narrow(job.axis, first_row, first_row + rows);
    ForEachSlabs(
        loop, slab, LaunchSteps(routing), 0, [&](const OperandLoop& piece, int64_t first_outer) {
          const auto operands = DescribeOperands(piece, kernels.row_types, lanes);
          const int64_t skipped = first_outer * job.ranges.count * job.width;
          launch.per_range = per_range != nullptr ? per_range + skipped * element_bytes : nullptr;
          launch.settled = settled != nullptr ? static_cast<const std::byte*>(settled) +
                                                    skipped * kernels.total_bytes
                                              : nullptr;
          launch.packs_fit_rows =
              job.width % lanes == 0 && operands.skew % lanes == 0 &&
              reinterpret_cast<uintptr_t>(per_range) % (lanes * element_bytes) == 0;
          kernels.spread(context, {piece.count() / slab * tiles.count}, &operands, &launch,
                         program);
        });
  }
}

}  // namespace phi::inline v1::gpu
