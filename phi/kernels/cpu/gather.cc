#include <algorithm>
#include <array>

#include "phi/kernels/cpu/copy_loops.h"
#include "phi/kernels/cpu/dispatch.h"
#include "phi/kernels/cpu/picks.h"
#include "phi/kernels/cpu/prefetch.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/funcs/gather_job.h"
#include "phi/kernels/funcs/index_walker.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/gather.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "phi/kernels/cpu/line_writer-inl.h"
#include "phi/kernels/cpu/run_moves-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

using funcs::GatherJob;
using funcs::kDst;
using funcs::kIndex;
using funcs::kSrc;

// The sources along a line of the job's loop.
template <typename Index>
struct Sources {
  const std::byte* operator[](int64_t i) const {
    return first + i * step + *reinterpret_cast<const Index*>(index + i * index_step) * stride;
  }

  const std::byte* first;
  const std::byte* index;
  int64_t step;
  int64_t index_step;
  int64_t stride;
  int64_t count;
};

// Steps [begin, end) of a line, to `to` and on.
template <int kChunk, typename Index>
void PickRuns(std::byte* to, int64_t to_step, const Sources<Index>& given, int64_t begin,
              int64_t end, int64_t run) {
  const Sources<Index> sources = given;
  if (kChunk < kCacheLine / 2 && run == kChunk) {
#pragma GCC unroll 4
    for (int64_t i = begin; i < end; ++i, to += to_step) MoveChunk<kChunk>(to, sources[i]);
    return;
  }
  const int64_t ahead = std::clamp<int64_t>(kPrefetchBytes / run, 1, kPickedAhead);
  for (int64_t i = begin; i < end; ++i, to += to_step) {
    if (i + ahead < sources.count) PrefetchBytes(sources[i + ahead], std::min(run, kPrefetchBytes));
    MoveRun<kChunk>(to, sources[i], run);
  }
}

template <typename Index>
auto RunPicker(int64_t run) {
  constexpr std::array kByChunk = {PickRuns<1, Index>, PickRuns<2, Index>,  PickRuns<4, Index>,
                                   PickRuns<8, Index>, PickRuns<16, Index>, PickRuns<32, Index>,
                                   PickRuns<64, Index>};
  return kByChunk[ChunkBits(run)];
}

// Whole lines [begin, end), which are short, so a block of them is taken column by column.
template <typename Index>
void GatherLines(const GatherJob& job, int64_t begin, int64_t end) {
  const auto pick_runs = RunPicker<Index>(job.run);
  const auto& [length, step] = job.loop.inner();
  const auto& down = job.loop.axes[job.loop.rank - 2].stride;
  funcs::LineWalker<3> line(job.loop, job.loop.rank - 1, begin);
  for (int64_t count = 0; begin < end; begin += count, line.Advance(count)) {
    count = std::min({end - begin, line.left_in_line(), kShortLinesAtOnce});
    for (int64_t i = 0; i < length; ++i) {
      const Sources<Index> sources = {line.address(kSrc) + i * step[kSrc],
                                      line.address(kIndex) + i * step[kIndex],
                                      down[kSrc],
                                      down[kIndex],
                                      job.stride,
                                      count};
      pick_runs(line.address(kDst) + i * step[kDst], down[kDst], sources, 0, count, job.run);
    }
  }
}

template <typename Index>
void GatherSteps(const GatherJob& job, int64_t begin, int64_t end, bool stream) {
  const auto pick_runs = RunPicker<Index>(job.run);
  const auto& step = job.loop.inner().stride;
  funcs::LineWalker<3> line(job.loop, job.loop.rank, begin);
  LineWriter out(line.address(kDst), line.address(kDst) + (end - begin) * job.run, stream);
  const int64_t staged = kStageBytes / job.run;
  for (int64_t left = end - begin; left > 0; line.NextLine()) {
    const Sources<Index> sources = {line.address(kSrc), line.address(kIndex),
                                    step[kSrc],         step[kIndex],
                                    job.stride,         std::min(left, line.left_in_line())};
    left -= sources.count;
    if (!stream) {
      pick_runs(line.address(kDst), step[kDst], sources, 0, sources.count, job.run);
    } else if (staged > 0) {
      for (int64_t i = 0; i < sources.count; i += staged) {
        const int64_t count = std::min(staged, sources.count - i);
        pick_runs(out.Claim(count * job.run), job.run, sources, i, i + count, job.run);
      }
    } else {
      for (int64_t i = 0; i < sources.count; ++i) {
        if (i + 1 < sources.count) PrefetchBytes(sources[i + 1], std::min(job.run, kPrefetchBytes));
        out.Append(sources[i], job.run);
      }
    }
  }
  out.Finish();
}

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {
namespace {

// Threads share the bytes, since there may be fewer runs than threads.
template <typename Index>
void GatherLongRuns(const CPUContext& context, const funcs::GatherJob& job, bool stream) {
  const CopyLoops& loops = CopyLoopsFor(context.isa());
  const int64_t bytes = job.loop.count() * job.run;
  ParallelByTraffic(context, bytes, 2 * bytes, [&](int64_t begin, int64_t end) {
    for (int64_t count = 0; begin < end; begin += count) {
      const funcs::LineWalker<3> at(job.loop, job.loop.rank, begin / job.run);
      const int64_t skipped = begin % job.run;
      const int64_t picked = *reinterpret_cast<const Index*>(at.address(funcs::kIndex));
      count = std::min(job.run - skipped, end - begin);
      loops.copy_run(at.address(funcs::kDst) + skipped,
                     at.address(funcs::kSrc) + picked * job.stride + skipped, count, stream);
    }
    if (stream) loops.fence();
  });
}

template <typename Index>
void GatherOnThreads(const CPUContext& context, const funcs::GatherJob& job) {
  const int64_t steps = job.loop.count();
  const int64_t traffic = steps * (2 * job.run + kPickCostBytes);
  const int64_t length = job.loop.inner().size;
  if (job.loop.rank > 1 && length < kShortLine && job.run < kCacheLine &&
      job.loop.axes[job.loop.rank - 2].size > length) {
    const auto gather = PHI_FOR_ISA(context.isa(), GatherLines<Index>);
    return ParallelByTraffic(context, steps / length, traffic,
                             [&](int64_t begin, int64_t end) { gather(job, begin, end); });
  }
  const bool stream = job.loop.IsDense(funcs::kDst, job.run) &&
                      ShouldStream(2 * steps * job.run, funcs::Routing(context.route_probe()));
  if (job.run >= kGrainBytes) return GatherLongRuns<Index>(context, job, stream);
  const auto gather = PHI_FOR_ISA(context.isa(), GatherSteps<Index>);
  ParallelByTraffic(context, steps, traffic,
                    [&](int64_t begin, int64_t end) { gather(job, begin, end, stream); });
}

}  // namespace
}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

void RunGather(const CPUContext& context, const GatherJob& job) {
  cpu::CheckPicks(context, job.picks);
  job.picks.indices.is_wide != 0 ? cpu::GatherOnThreads<int64_t>(context, job)
                                 : cpu::GatherOnThreads<int32_t>(context, job);
}

}  // namespace phi::inline v1::funcs
#endif
