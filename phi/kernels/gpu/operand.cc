#include "phi/kernels/gpu/operand.h"

#include "phi/kernels/gpu/tuning.h"

namespace phi::inline v1::gpu {

Operands<funcs::kMaxOperands> DescribeOperands(const funcs::OperandLoop& loop,
                                               const funcs::OperandTypes& types, int lanes) {
  Operands<funcs::kMaxOperands> operands;
  operands.count = static_cast<int>(loop.count());
  operands.skew = 0;
  bool has_skew = false;
  for (int k = 0; k < types.count; ++k) {
    const int width = types.width(k);
    Operand& operand = operands.of[k] = Operand(funcs::LoopOf(loop, k), width);
    const auto first =
        static_cast<int>(reinterpret_cast<uintptr_t>(operand.base) / width % (kLinePacks * lanes));
    if (operand.is_contiguous && !std::exchange(has_skew, true)) operands.skew = first;
    if ((first - operands.skew) % std::min(lanes, funcs::kMaxWordBytes / width) != 0)
      operand.is_dense = 0;
  }
  return operands;
}

}  // namespace phi::inline v1::gpu
