#include "phi/kernels/funcs/progression.h"

#include <algorithm>

#include "phi/kernels/cpu/block_stream.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/cpu/vectorize.h"
#include "phi/kernels/funcs/operands.h"

namespace phi::inline v1::funcs {
namespace {

template <typename T>
[[gnu::always_inline]] inline void WriteBlock(Isa /*isa*/, Progression<T> numbers, int64_t first,
                                              int count, T* block) {
  using C = typename Progression<T>::C;
  for (int i = 0; i < count; ++i) block[i] = numbers.At(static_cast<C>(first) + static_cast<C>(i));
}

}  // namespace

template <typename T>
void WriteProgression(const CPUContext& context, const Progression<T>& numbers, DenseTensor* out) {
  constexpr int64_t kBlock = cpu::kBlockBytes / sizeof(T);
  const OperandLoop loop = LoopOver(out->dims(), {out}, {});
  const auto write = cpu::Vectorized<&WriteBlock<T>>::For(context.isa());
  const int64_t bytes = out->numel() * sizeof(T);
  const bool stream = cpu::ShouldStream(bytes, Routing(context.route_probe()));
  cpu::ParallelByTraffic(context, out->numel(), bytes, [&](int64_t begin, int64_t end) {
    cpu::Blocks blocks(loop, FunctorShape<T, 1, T>::kTypes, kBlock, stream, context.isa());
    for (; begin < end; begin += kBlock) {
      const int64_t count = std::min(kBlock, end - begin);
      write(numbers, begin, static_cast<int>(count), static_cast<T*>(blocks.Open(begin, count)[0]));
      blocks.Close(count);
    }
  });
}

#define PHI_OF_NUMBERS(NAME, T) PHI_INSTANTIATE_PROGRESSION(CPUContext, T)
PHI_FOR_EACH_NUMERIC_TYPE(PHI_OF_NUMBERS)

}  // namespace phi::inline v1::funcs
