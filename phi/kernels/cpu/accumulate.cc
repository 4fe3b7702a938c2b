#include <algorithm>

#include "phi/kernels/cpu/parallel.h"
#include "phi/kernels/cpu/vectorize.h"
#include "phi/kernels/funcs/accumulate_impl.h"

namespace phi::inline v1::funcs {

template <typename Functor>
[[gnu::always_inline]] inline void RunSteps(const StridedLoop<2>& loop, Functor functor,
                                            int64_t begin, int64_t end) {
  const auto stride = loop.inner().stride;
  LineWalker<2> line(loop, loop.rank, begin);
  for (int64_t left = end - begin; left > 0; line.NextLine()) {
    const int64_t count = std::min(left, line.left_in_line());
    std::byte* to = line.address(0);
    const std::byte* from = line.address(1);
    for (int64_t i = 0; i < count; ++i) functor(to + i * stride[0], from + i * stride[1]);
    left -= count;
  }
}

template <>
struct LoopDriver<CPUContext> {
  static constexpr int kLanes = 64;

  template <typename Functor>
  static void Run(const CPUContext& context, const StridedLoop<2>& loop, Functor functor) {
    if (loop.rank == 0) return functor(loop.base[0], loop.base[1]);
    const auto run_steps = cpu::Vectorized<&RunSteps<Functor>>::For(context.isa());
    cpu::ParallelByTraffic(
        context, loop.count(), loop.count() * functor.traffic(),
        [&](int64_t begin, int64_t end) { run_steps(loop, functor, begin, end); });
  }
};

template void AddInto(const CPUContext&, const TensorView&, const TensorView&);
template void SumTo(const CPUContext&, const TensorView&, const TensorView&);

}  // namespace phi::inline v1::funcs
