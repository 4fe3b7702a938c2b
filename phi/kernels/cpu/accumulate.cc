#include <algorithm>

#include "phi/kernels/cpu/dispatch.h"
#include "phi/kernels/cpu/parallel.h"
#include "phi/kernels/funcs/accumulate_impl.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/accumulate.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {

// The functor is inlined here, where the compiler vectorises it for this instruction set.
template <typename Functor>
void RunSteps(const funcs::StridedLoop<2>& loop, Functor functor, int64_t begin, int64_t end) {
  const auto stride = loop.inner().stride;
  funcs::LineWalker<2> line(loop, loop.rank, begin);
  for (int64_t left = end - begin; left > 0; line.NextLine()) {
    const int64_t count = std::min(left, line.left_in_line());
    std::byte* to = line.address(0);
    const std::byte* from = line.address(1);
    for (int64_t i = 0; i < count; ++i) functor(to + i * stride[0], from + i * stride[1]);
    left -= count;
  }
}

}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::funcs {

template <>
struct LoopDriver<CPUContext> {
  static constexpr int kLanes = 64;

  template <typename Functor>
  static void Run(const CPUContext& context, const StridedLoop<2>& loop, Functor functor) {
    using namespace cpu;
    if (loop.rank == 0) return functor(loop.base[0], loop.base[1]);
    const auto run_steps = PHI_FOR_ISA(context.isa(), RunSteps<Functor>);
    ParallelByTraffic(context, loop.count(), loop.count() * functor.traffic(),
                      [&](int64_t begin, int64_t end) { run_steps(loop, functor, begin, end); });
  }
};

template void AddInto(const CPUContext&, const TensorView&, const TensorView&);
template void SumTo(const CPUContext&, const TensorView&, const TensorView&);

}  // namespace phi::inline v1::funcs
#endif
