#include "phi/kernels/cpu/map.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "phi/kernels/cpu/block_stream.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/cpu/transpose.h"
#include "phi/kernels/funcs/index_walker.h"

namespace phi::inline v1::cpu {
namespace {

using funcs::CeilDiv;
using funcs::OperandLoop;

class MapRun {
 public:
  MapRun(const CPUContext& context, const OperandLoop& loop, const BlockFunctor& functor)
      : context_(context),
        loop_(loop),
        functor_(functor),
        types_(functor.types),
        routing_(context.route_probe()),
        traffic_(loop.count() * types_.count * types_.widest()),
        work_(traffic_ + loop.count() * functor.cost),
        prefetches_(traffic_ > kCachedBytes &&
                    traffic_ > kCachedBytes * context.executor().num_threads()),
        is_large_(ShouldStream(traffic_, routing_) &&
                  ShouldStream(Footprint(loop, types_), routing_)),
        block_((is_large_ ? kStreamedBlockBytes : kBlockBytes) / types_.widest()) {}

  void Run() const {
    for (int k = types_.outputs; k < types_.count; ++k) {
      const int axis = funcs::TransposedAxis(loop_, k, types_.width(k));
      if (axis >= 0 && (traffic_ >= kMinTiledBytes || routing_.act_large())) return RunPanels(axis);
    }
    routing_.Record("blocks", loop_.rank);
    const int64_t count = loop_.count();
    const bool is_direct = !is_large_ && IsAllArrays();
    // A costly functor's shares may be shorter than a block.
    const int64_t unit = functor_.cost > 0 && !is_large_ ? kCacheLine : block_;
    ParallelByTraffic(context_, CeilDiv(count, unit), work_, [&](int64_t begin, int64_t end) {
      end = std::min(end * unit, count);
      is_direct ? RunArrays(begin * unit, end) : RunSteps(loop_, begin * unit, end);
    });
  }

 private:
  bool IsAllArrays() const {
    for (int k = 0; k < types_.count; ++k) {
      if (loop_.base[k] == nullptr || loop_.inner().stride[k] != types_.width(k)) return false;
    }
    return loop_.rank == 1;
  }

  // Whether an operand has contiguous lines that a block across them would have to copy.
  bool HasLinesApart(const OperandLoop& loop) const {
    for (int k = 0; k < types_.count; ++k) {
      const bool is_one_line = loop.rank == 2 && loop.axes[0].stride[k] == 0;
      if (loop.inner().stride[k] == types_.width(k) && !is_one_line &&
          !loop.IsDense(k, types_.width(k)))
        return true;
    }
    return false;
  }

  void Apply(void* const* arrays, int64_t count) const {
    PADDLE_ENFORCE(!functor_.apply(functor_.functor, arrays, count, prefetches_ || is_large_),
                   errors::InvalidArgument("an integer was divided by zero"));
  }

  void RunArrays(int64_t begin, int64_t end) const {
    std::array<void*, funcs::kMaxOperands> arrays;
    for (int k = 0; k < types_.count; ++k) arrays[k] = loop_.base[k] + begin * types_.width(k);
    Apply(arrays.data(), end - begin);
  }

  void RunSteps(const OperandLoop& loop, int64_t begin, int64_t end) const {
    Blocks blocks(loop, types_, block_, is_large_, context_.isa());
    // Blocks end with a long line, so that it is read in place, or else at the edge of a streamed
    // output's cache line.
    const int64_t length = loop.inner().size;
    const bool by_lines = is_large_ ? length >= block_ && !loop.IsDense(0, types_.width(0))
                                    : length >= block_ / 4 && HasLinesApart(loop);
    const int64_t skew = is_large_ ? OffsetInLine(loop.base[0]) / types_.width(0) : 0;
    for (int64_t count = 0; begin < end; begin += count) {
      count = by_lines ? std::min(block_, length - begin % length)
                       : block_ - ((begin + skew) & (block_ - 1));
      count = std::min(count, end - begin);
      Apply(blocks.Open(begin, count), count);
      blocks.Close(count);
    }
  }

  // A panel is a piece of the last axis by a piece of `axis`. The inputs that are contiguous along
  // `axis` are transposed into a buffer that stays in cache.
  void RunPanels(int axis) const {
    routing_.Record("tile", loop_.rank);
    const int last = loop_.rank - 1;
    const int64_t columns =
        std::min(loop_.axes[last].size, routing_.act_large() ? 24 : kPanelBytes / types_.widest());
    const int64_t rows =
        std::min(loop_.axes[axis].size, std::max(kPanelRows, kPanelRows * block_ / columns));
    OperandLoop corners = loop_;
    for (const auto& [which, size] : {std::pair(axis, rows), std::pair(last, columns)}) {
      corners.axes[which].size = CeilDiv(corners.axes[which].size, size);
      for (int64_t& stride : corners.axes[which].stride) stride *= size;
    }
    const int64_t panel_bytes = rows * columns * types_.widest();
    ParallelByTraffic(context_, corners.count(), work_, [&](int64_t begin, int64_t end) {
      const auto buffers = std::make_unique_for_overwrite<std::byte[]>(types_.count * panel_bytes);
      funcs::LineWalker corner(corners, corners.rank, begin);
      for (; begin < end; ++begin, corner.Advance(1)) {
        OperandLoop panel;
        panel.rank = 2;
        panel.axes[0] = {std::min(rows, loop_.axes[axis].size - corner.index(axis) * rows),
                         loop_.axes[axis].stride};
        panel.axes[1] = {std::min(columns, loop_.axes[last].size - corner.index(last) * columns),
                         loop_.axes[last].stride};
        for (int k = 0; k < types_.count; ++k) {
          panel.base[k] = corner.address(k);
          if (k >= types_.outputs && funcs::TransposedAxis(loop_, k, types_.width(k)) == axis)
            TransposeInto(&buffers[k * panel_bytes], k, &panel);
        }
        RunSteps(panel, 0, panel.count());
      }
    });
  }

  void TransposeInto(std::byte* buffer, int operand, OperandLoop* panel) const {
    const int width = types_.width(operand);
    auto& down = panel->axes[0];
    auto& across = panel->axes[1];
    funcs::Transposition job = {{},
                                {across.size, {width, across.stride[operand]}},
                                {down.size, {across.size * width, width}},
                                width};
    job.outer.base = {buffer, panel->base[operand]};
    job.outer.axes[job.outer.rank++] = {1, {}};
    TransposeOnThisThread(context_.isa(), job);
    panel->base[operand] = buffer;
    across.stride[operand] = width;
    down.stride[operand] = across.size * width;
  }

  const CPUContext& context_;
  const OperandLoop& loop_;
  const BlockFunctor& functor_;
  const funcs::OperandTypes& types_;
  funcs::Routing routing_;
  int64_t traffic_;
  int64_t work_;
  bool prefetches_;
  bool is_large_;
  int64_t block_;
};

constexpr int64_t kHalfValues = 1 << 16;

bool LookUp(const void* table, void* const* blocks, int64_t count, bool /*prefetches*/) {
  const auto* from = static_cast<const uint16_t*>(blocks[1]);
  ForEachChunk<kChunkBytes / 2>(count, [&](int64_t begin, int64_t end) {
    PrefetchAhead<kChunkBytes / 2>(from + begin);
#pragma GCC unroll 8
    for (int64_t i = begin; i < end; ++i)
      static_cast<uint16_t*>(blocks[0])[i] = static_cast<const uint16_t*>(table)[from[i]];
  });
  return false;
}

// Computes a function of one half once for each value that a half has.
void RunByTable(const CPUContext& context, const OperandLoop& loop, const BlockFunctor& functor) {
  funcs::Routing(context.route_probe()).Record("table", loop.rank);
  const std::shared_ptr<void> memory = context.Workspace(kHalfValues * sizeof(uint16_t));
  auto* const table = static_cast<uint16_t*>(memory.get());
  std::iota(table, table + kHalfValues, 0);
  OperandLoop every_value;
  every_value.base[0] = every_value.base[1] = reinterpret_cast<std::byte*>(table);
  every_value.axes[every_value.rank++] = {kHalfValues, {sizeof(uint16_t), sizeof(uint16_t)}};
  MapRun(context, every_value, functor).Run();
  static constexpr funcs::OperandTypes kBits = {1, 2, {DataType::UINT16, DataType::UINT16}};
  MapRun(context, loop, {&LookUp, table, kBits}).Run();
}

}  // namespace

void RunBlocks(const CPUContext& context, const OperandLoop& loop, const BlockFunctor& functor) {
  const funcs::OperandTypes& types = functor.types;
  const auto is_worth_a_table = [&] {
    return functor.cost * (context.isa() == Isa::kAvx512 ? 1 : 2) >= kTableFromCost &&
           loop.count() >= kTableFromElements &&
           loop.count() >= kTableFromElements * context.executor().num_threads();
  };
  if (functor.cost > 0 && types.count == 2 && types.outputs == 1 && types.width(0) == 2 &&
      types.width(1) == 2 &&
      funcs::Routing(context.route_probe()).Wants("table", is_worth_a_table())) {
    return RunByTable(context, loop, functor);
  }
  MapRun(context, loop, functor).Run();
}

}  // namespace phi::inline v1::cpu
