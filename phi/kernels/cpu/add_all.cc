#include "phi/kernels/funcs/add_all.h"

#include <algorithm>

#include "phi/kernels/cpu/block_loop.h"
#include "phi/kernels/cpu/copy_loops.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/cpu/vectorize.h"
#include "phi/kernels/funcs/divisor.h"

namespace phi::inline v1::cpu {
namespace {

using funcs::ComputeType;

// Adds up the arrays after the first, which gets the sums.
template <typename C, typename... Stored>
[[gnu::always_inline]] inline void AddBlocks(Isa isa, void* const* blocks, int64_t count) {
  BlockLoop<funcs::FunctorShape<C, 1, Stored...>>(blocks).Run(
      isa, count, [](int64_t /*i*/, C* out, const C* in) PHI_INLINE_LAMBDA {
        out[0] = in[0];
        funcs::ForEachConstant<1, sizeof...(Stored) - 1>(
            [&](auto k) PHI_INLINE_LAMBDA { out[0] = math::Add(out[0], in[k]); });
      });
}

// The first three take a running sum, or start one; `last` ends it.
struct SumLoops {
  using Loop = void (*)(void* const* blocks, int64_t count);

  template <typename T, typename C = ComputeType<T>>
  static SumLoops Of(Isa isa) {
    return {
        Vectorized<&AddBlocks<C, C, T, T>>::For(isa), Vectorized<&AddBlocks<C, C, C, T>>::For(isa),
        Vectorized<&AddBlocks<C, C, C, C>>::For(isa), Vectorized<&AddBlocks<C, T, C, T>>::For(isa),
        Vectorized<&AddBlocks<C, T, T, T>>::For(isa), sizeof(C)};
  }

  Loop first_two;
  Loop next;
  Loop two_sums;
  Loop last;
  Loop only_two;
  int sum_bytes;
};

// Sums the sources [begin, end), of which there are two or more, halving long lists.
void SumBlock(const SumLoops& loops, const std::byte* const* sources, int64_t arrays,
              int64_t offset, int64_t count, std::byte* sums) {
  const auto at = [&](int64_t i) { return const_cast<std::byte*>(sources[i]) + offset; };
  if (arrays > kLeafRows) {
    alignas(kCacheLine) std::byte others[kStreamedBlockBytes];
    SumBlock(loops, sources, arrays / 2, offset, count, sums);
    SumBlock(loops, sources + arrays / 2, arrays - arrays / 2, offset, count, others);
    return loops.two_sums(std::array<void*, 3>{sums, sums, others}.data(), count);
  }
  loops.first_two(std::array<void*, 3>{sums, at(0), at(1)}.data(), count);
  for (int64_t i = 2; i < arrays; ++i)
    loops.next(std::array<void*, 3>{sums, sums, at(i)}.data(), count);
}

}  // namespace
}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

void RunArraySum(const CPUContext& context, const ArraySum& job) {
  const cpu::SumLoops loops = VisitDataType(job.dtype, [&]<typename T>(std::type_identity<T>) {
    if constexpr (kIsCastable<T>) return cpu::SumLoops::Of<T>(context.isa());
    return cpu::SumLoops();
  });
  const cpu::CopyLoops& copies = cpu::CopyLoopsFor(context.isa());
  const int64_t width = SizeOf(job.dtype);
  const int64_t arrays = std::ssize(job.sources);
  const int64_t traffic = job.count * width * (arrays + 1);
  const bool stream = cpu::ShouldStream(traffic, Routing(context.route_probe()));
  const int64_t block = cpu::kStreamedBlockBytes / loops.sum_bytes;
  cpu::ParallelByTraffic(
      context, CeilDiv(job.count, block), traffic, [&](int64_t begin, int64_t end) {
        alignas(cpu::kCacheLine) std::byte sums[cpu::kStreamedBlockBytes];
        alignas(cpu::kCacheLine) std::byte stage[cpu::kStreamedBlockBytes];
        for (int64_t first = begin * block; first < std::min(end * block, job.count);
             first += block) {
          const int64_t count = std::min(block, job.count - first);
          const int64_t offset = first * width;
          const auto at = [&](int64_t i) {
            return const_cast<std::byte*>(job.sources[i]) + offset;
          };
          if (arrays > 2) cpu::SumBlock(loops, job.sources.data(), arrays - 1, offset, count, sums);
          const std::array<void*, 3> blocks = {stream ? stage : job.destination + offset,
                                               arrays > 2 ? sums : at(0), at(arrays - 1)};
          (arrays > 2 ? loops.last : loops.only_two)(blocks.data(), count);
          if (stream) copies.copy_run(job.destination + offset, stage, count * width, true);
        }
        if (stream) copies.fence();
      });
}

}  // namespace phi::inline v1::funcs
