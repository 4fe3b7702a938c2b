#include <algorithm>

#include "phi/kernels/funcs/gather_job.h"
#include "phi/kernels/funcs/index_walker.h"
#include "phi/kernels/funcs/rank_switch.h"
#include "phi/kernels/gpu/pack_readers.h"
#include "phi/kernels/gpu/runs.cuh"

namespace phi::inline v1::gpu {
namespace {

using funcs::kDst;
using funcs::kIndex;
using funcs::kSrc;

struct PickLaunch {
  // Null for a bad index.
  __device__ const std::byte* Source(const funcs::Offsets<3>& offsets, int64_t index) const {
    if (static_cast<uint64_t>(index) < length)
      return base[kSrc] + offsets.of[kSrc] + index * stride;
    failure.Raise();
    return nullptr;
  }
  __device__ int64_t Index(const funcs::Offsets<3>& offsets) const {
    const funcs::Indices near = {base[kIndex] + offsets.of[kIndex], rising.stride, rising.is_wide};
    const int64_t index = near[0];
    return rising.first != nullptr && near.first != rising.first && near[-1] > index ? -1 : index;
  }

  std::array<std::byte*, 3> base;
  uint32_t count;
  // All the indices; but `first` is null if they may fall.
  funcs::Indices rising;
  uint64_t length;
  int64_t stride;
  // With every bit set, any float is NaN.
  uint32_t filler;
  DataErrorFlag failure;
  funcs::IndexWalker<3> walker;
};

template <int kWord, int D>
__global__ void __launch_bounds__(kBlockThreads)
    PickWordsKernel(const __grid_constant__ PickLaunch launch) {
  using Word = funcs::Word<kWord>;
  constexpr int kLoads = PicksInFlight(kWord);
  const uint32_t first = blockIdx.x * (kBlockThreads * kLoads) + threadIdx.x;
  funcs::Offsets<3> offsets[kLoads];
  int64_t indices[kLoads];
  PHI_UNROLL
  for (int i = 0; i < kLoads; ++i) {
    offsets[i] = launch.walker.At<D>(min(first + i * kBlockThreads, launch.count - 1));
    indices[i] = launch.Index(offsets[i]);
  }
  Word words[kLoads];
  PHI_UNROLL
  for (int i = 0; i < kLoads; ++i) {
    memset(&words[i], static_cast<int>(launch.filler), kWord);
    if (const std::byte* source = launch.Source(offsets[i], indices[i]))
      words[i] = LoadWord<Word>(source);
  }
  PHI_UNROLL
  for (int i = 0; i < kLoads; ++i) {
    if (first + i * kBlockThreads < launch.count)
      *reinterpret_cast<Word*>(launch.base[kDst] + offsets[i].of[kDst]) = words[i];
  }
}

template <int kUnit>
__global__ void __launch_bounds__(kBlockThreads)
    PickRunsKernel(const __grid_constant__ PickLaunch launch, funcs::Divisor run) {
  WriteRuns<kUnit>(launch.base[kDst], launch.count * run.value(), blockIdx.x, launch.filler,
                   [&](uint32_t at) -> Run {
                     const funcs::Offsets<3> offsets = launch.walker.At(run.Split(at));
                     const std::byte* source = launch.Source(offsets, launch.Index(offsets));
                     return {source != nullptr ? source + at : nullptr,
                             static_cast<int>(run.value() - at)};
                   });
}

int WidestWord(const funcs::GatherJob& job) {
  int64_t bits = funcs::kMaxWordBytes | job.run | job.stride;
  for (const int operand : {kDst, kSrc}) {
    bits |= reinterpret_cast<int64_t>(job.loop.base[operand]);
    for (int axis = 0; axis < job.loop.rank; ++axis) bits |= job.loop.axes[axis].stride[operand];
  }
  return static_cast<int>(bits & -bits);
}

template <int kWord>
void PickWords(const GPUContext& context, const PickLaunch& launch, int rank) {
  Launch(context,
         rank == 1   ? PickWordsKernel<kWord, 1>
         : rank == 2 ? PickWordsKernel<kWord, 2>
                     : PickWordsKernel<kWord, funcs::kAnyRank>,
         funcs::CeilDiv(launch.count, kBlockThreads * PicksInFlight(kWord)), launch);
}

}  // namespace
}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

void RunGather(const GPUContext& context, const GatherJob& job) {
  const Routing routing(context.route_probe());
  const int word = gpu::WidestWord(job);
  const auto describe = [&](const StridedLoop<3>& piece) -> gpu::PickLaunch {
    return {piece.base,
            static_cast<uint32_t>(piece.count()),
            {job.picks.must_rise ? job.picks.indices.first : nullptr, job.picks.indices.stride,
             job.picks.indices.is_wide},
            static_cast<uint64_t>(job.picks.length),
            job.stride,
            job.has_nan ? ~0U : 0,
            context.ErrorFlag(*job.picks.error),
            IndexWalker<3>(piece)};
  };
  const int64_t limit = gpu::LaunchSteps(routing);
  if (job.run <= limit && job.loop.IsDense(kDst, job.run) &&
      routing.Wants(copy_route::kRuns,
                    word < kMaxWordBytes && job.run >= gpu::kFewestPickedWords * word)) {
    routing.Record(copy_route::kRuns, job.loop.rank);
    return ForEachPiece(job.loop, limit / job.run, [&](const StridedLoop<3>& piece) {
      gpu::VisitUnit(word, [&](auto unit) {
        gpu::Launch(context, gpu::PickRunsKernel<unit>,
                    gpu::RunsBlocks(piece.base[kDst], piece.count() * job.run), describe(piece),
                    Divisor(job.run));
      });
    });
  }
  routing.Record(copy_route::kWalk, job.loop.rank);
  StridedLoop<3> words = job.loop;
  words.axes[words.rank++] = {job.run / word, {word, word, 0}};
  words.MergeAxes();
  ForEachPiece(words, limit, [&](const StridedLoop<3>& piece) {
    PHI_WIDTH_SWITCH(word, kWord, gpu::PickWords<kWord>(context, describe(piece), piece.rank));
  });
}

}  // namespace phi::inline v1::funcs
