#include "phi/kernels/gpu/map_plan.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace phi::inline v1::gpu {
namespace {

using AnySmallLoop = SmallLoop<funcs::kMaxOperands>;

std::optional<AnySmallLoop> AsSmallLoop(const funcs::OperandLoop& loop, int operands) {
  if (loop.rank > AnySmallLoop::kRank || loop.count() > kMostSmallLoopSteps) return std::nullopt;
  AnySmallLoop small = {static_cast<uint32_t>(loop.count()), {}, {}};
  for (int axis = 0; axis + 1 < AnySmallLoop::kRank; ++axis)
    small.sizes[axis] = funcs::Divisor(axis < loop.rank ? loop.axes[loop.rank - 1 - axis].size : 1);
  for (int k = 0; k < operands; ++k) {
    if (const OffsetRange reach = loop.Reach(k); reach.high - reach.low > INT32_MAX)
      return std::nullopt;
    small.of[k].base = loop.base[k];
    for (int axis = 0; axis < loop.rank; ++axis)
      small.of[k].strides[axis] = static_cast<int>(loop.axes[loop.rank - 1 - axis].stride[k]);
  }
  return small;
}

}  // namespace

MapPlan PlanMap(const funcs::OperandLoop& loop, const funcs::OperandTypes& types,
                const Operands<funcs::kMaxOperands>& operands, const funcs::Routing& routing) {
  const int lanes = LanesOf(types);
  const int64_t packs = funcs::CeilDiv(operands.count + operands.skew, lanes);
  const bool is_large = packs >= kMapTurnsFromPacks || routing.act_large();
  MapPlan plan = {};
  for (int k = types.outputs; k < types.count; ++k) {
    const int axis = funcs::TransposedAxis(loop, k, types.width(k));
    if (axis < 0) continue;
    int pitch = 1;
    for (int inner = axis + 1; inner < loop.rank; ++inner) pitch *= loop.axes[inner].size;
    if (pitch < kLinePacks * lanes / 2) continue;
    // Rows that start inside a pack have one more, and so may the last.
    const bool is_ragged = pitch % lanes != 0 || operands.skew % lanes != 0;
    const int64_t across = funcs::CeilDiv(pitch / lanes + (is_ragged ? 2 : 0), kLinePacks);
    plan.order = {1, pitch, operands.count / pitch, funcs::Divisor(across), nullptr, 0};
    plan.blocks = across * funcs::CeilDiv(plan.order.rows, kBlockThreads / kLinePacks);
    routing.Record("tile", loop.rank);
    return plan;
  }
  int streams = 0;
  bool has_short_lines = false;
  for (int k = types.outputs; k < types.count; ++k) {
    has_short_lines |= operands.of[k].repeats &&
                       std::cmp_less(operands.of[k].columns.value(), kWarpThreads * lanes);
    if (!operands.of[k].is_contiguous) continue;
    ++streams;
    plan.order.prefetched = operands.of[k].base;
    plan.order.prefetched_width = types.width(k);
  }
  const bool is_plain = streams == types.count - types.outputs;
  plan.order.turns = !is_large || is_plain ? 1 : MapTurns(streams, has_short_lines);
  if (streams != 1) plan.order.prefetched = nullptr;
  plan.blocks = funcs::CeilDiv(packs, plan.order.turns * kBlockThreads);
  routing.Record("packs", loop.rank);
  return plan;
}

void RunMapKernel(const GPUContext& context, const funcs::OperandLoop& loop,
                  const funcs::OperandTypes& types, const MapKernels& kernels, const void* functor,
                  const DataError& failure) {
  const funcs::Routing routing(context.route_probe());
  const DataErrorFlag flag = context.ErrorFlag(failure);
  if (kernels.elements.entry != nullptr && !routing.act_large()) {
    if (const auto small = AsSmallLoop(loop, types.count)) {
      routing.Record("elements", loop.rank);
      return kernels.elements(context,
                              {funcs::CeilDiv(small->count, kSmallLoopThreads), kSmallLoopThreads},
                              &*small, functor, &flag);
    }
  }
  funcs::ForEachPiece(loop, LaunchSteps(routing), [&](const funcs::OperandLoop& piece) {
    const auto operands = DescribeOperands(piece, types, LanesOf(types));
    const MapPlan plan = PlanMap(piece, types, operands, routing);
    kernels.packs(context, {plan.blocks}, &operands, &plan.order, functor, &flag);
  });
}

}  // namespace phi::inline v1::gpu
