#include "phi/kernels/cpu/copy_loops.h"

#include <algorithm>
#include <cstring>

#include "phi/kernels/cpu/copy_pieces.h"
#include "phi/kernels/cpu/dispatch.h"
#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/funcs/index_walker.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/copy_loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "phi/kernels/cpu/line_writer-inl.h"
#include "phi/kernels/cpu/run_moves-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

using funcs::CopyJob;

template <int kChunk>
void CopyRunsBy(std::byte* to, const std::byte* from, Stride stride, int64_t count, int64_t run) {
  if (run == kChunk) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i)
      MoveChunk<kChunk>(to + i * stride[kDst], from + i * stride[kSrc]);
    return;
  }
  for (int64_t i = 0; i < count; ++i, to += stride[kDst], from += stride[kSrc])
    MoveRun<kChunk>(to, from, run);
}

void CopyLongRuns(std::byte* to, const std::byte* from, Stride stride, int64_t count, int64_t run) {
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(to + i * stride[kDst], from + i * stride[kSrc], run);
}

// For a source that stays where it is.
template <int kRun>
void RepeatRun(std::byte* to, const std::byte* from, Stride stride, int64_t count, int64_t run) {
  const hn::CappedTag<hwy::UnsignedFromSize<kRun>, kCacheLine / kRun> tag;
  const auto lanes = static_cast<int64_t>(hn::Lanes(tag));
  if (count < lanes) return CopyRunsBy<kRun>(to, from, stride, count, run);
  hwy::UnsignedFromSize<kRun> element;
  std::memcpy(&element, from, kRun);
  const auto copies = hn::Set(tag, element);
  auto* const elements = reinterpret_cast<decltype(element)*>(to);
  hn::StoreU(copies, tag, elements);
#pragma GCC unroll 4
  for (int64_t i = (-OffsetInLine(to) & (lanes * kRun - 1)) / kRun; i + lanes < count; i += lanes)
    hn::StoreU(copies, tag, elements + i);
  hn::StoreU(copies, tag, elements + count - lanes);
}

// For a source that runs backwards.
template <int kRun>
void ReverseRuns(std::byte* to, const std::byte* from, Stride stride, int64_t count, int64_t run) {
#if HWY_TARGET != HWY_SCALAR
  using Lane = hwy::UnsignedFromSize<kRun == 1 ? 2 : kRun>;
  const hn::CappedTag<Lane, kCacheLine / sizeof(Lane)> tag;
  const auto each = static_cast<int64_t>(hn::Lanes(tag) * sizeof(Lane) / kRun);
  for (int64_t done = 0; count >= each && done < count; done += each) {
    // The last vector overlaps the one before it.
    const int64_t at = std::min(done, count - each);
    auto words = hn::Reverse(
        tag, hn::LoadU(tag, reinterpret_cast<const Lane*>(from - (at + each - 1) * kRun)));
    if constexpr (kRun == 1) words = hn::Or(hn::ShiftLeft<8>(words), hn::ShiftRight<8>(words));
    hn::StoreU(words, tag, reinterpret_cast<Lane*>(to + at * kRun));
  }
  if (count >= each) return;
#endif
  CopyRunsBy<kRun>(to, from, stride, count, run);
}

// Lines of runs. With the loop over them here, a short line costs no call.
struct Plane {
  int64_t lines;
  Stride down;
};

template <auto kCopyLine>
HWY_FLATTEN void CopyLines(std::byte* to, const std::byte* from, Stride stride, int64_t count,
                           int64_t run, const Plane& given) {
  const Plane plane = given;
  for (int64_t line = 0; line < plane.lines; ++line)
    kCopyLine(to + line * plane.down[kDst], from + line * plane.down[kSrc], stride, count, run);
}

template <auto... kCopyLines>
constexpr std::array kPlaneCopiers = {CopyLines<kCopyLines>...};

constexpr Plane kOneLine = {1, {}};

auto RunCopier(int64_t run, Stride stride) {
  constexpr auto kReversing =
      kPlaneCopiers<ReverseRuns<1>, ReverseRuns<2>, ReverseRuns<4>, ReverseRuns<8>>;
  if (IsOfWords(run, stride) && stride[kSrc] == -run) return kReversing[ChunkBits(run)];
  constexpr auto kRepeating = kPlaneCopiers<RepeatRun<1>, RepeatRun<2>, RepeatRun<4>, RepeatRun<8>>;
  if (IsOfWords(run, stride) && stride[kSrc] == 0) return kRepeating[ChunkBits(run)];
  if (run >= kSelfPrefetchingBytes) return CopyLines<CopyLongRuns>;
  return kPlaneCopiers<CopyRunsBy<1>, CopyRunsBy<2>, CopyRunsBy<4>, CopyRunsBy<8>, CopyRunsBy<16>,
                       CopyRunsBy<32>, CopyRunsBy<64>>[ChunkBits(run)];
}

void CopyRuns(std::byte* to, const std::byte* from, Stride stride, int64_t count, int64_t run) {
  RunCopier(run, stride)(to, from, stride, count, run, kOneLine);
}

void WalkLines(const CopyJob& job, int64_t begin, int64_t end) {
  const auto& [length, stride] = job.loop.inner();
  const auto copy_runs = RunCopier(job.run, stride);
  if (job.loop.rank == 1) {
    return copy_runs(job.loop.base[kDst] + begin * stride[kDst],
                     job.loop.base[kSrc] + begin * stride[kSrc], stride, end - begin, job.run,
                     kOneLine);
  }
  const Stride down = job.loop.axes[job.loop.rank - 2].stride;
  funcs::LineWalker<2> line(job.loop, job.loop.rank - 1, begin / length);
  for (int64_t column = begin % length, left = end - begin; left > 0; column = 0) {
    const int64_t count = std::min(left, length - column);
    const int64_t rest = line.left_in_line();
    const int64_t lines = count < length ? 1 : rest * length <= left ? rest : left / length;
    copy_runs(line.address(kDst) + column * stride[kDst],
              line.address(kSrc) + column * stride[kSrc], stride, count, job.run, {lines, down});
    left -= lines * count;
    line.Advance(lines);
  }
}

// A step of `axis` holds few runs. A block of such steps is moved one of those runs at a time.
void WalkColumns(const CopyJob& job, int axis, int64_t begin, int64_t end) {
  const Stride down = job.loop.axes[axis].stride;
  const auto copy_runs = RunCopier(job.run, down);
  funcs::StridedLoop<2> inside = job.loop;
  for (int outer = 0; outer <= axis; ++outer) inside.axes[outer].size = 1;
  const int64_t runs = inside.count();
  std::array<Stride, kShortLine> offsets;
  funcs::LineWalker<2> run(inside, inside.rank, 0);
  for (int64_t i = 0; i < runs; ++i, run.Advance(1))
    offsets[i] = {run.offset(kDst), run.offset(kSrc)};

  // A step belongs to the share in which it ends.
  funcs::LineWalker<2> step(job.loop, axis + 1, begin / runs);
  for (int64_t left = end / runs - begin / runs, count = 0; left > 0;
       left -= count, step.Advance(count)) {
    count = std::min({left, step.left_in_line(), kShortLinesAtOnce});
    for (int64_t i = 0; i < runs; ++i)
      copy_runs(step.address(kDst) + offsets[i][kDst], step.address(kSrc) + offsets[i][kSrc], down,
                count, job.run, kOneLine);
  }
}

void Walk(const CopyJob& job, int64_t begin, int64_t end) {
  const int axis = AxisAboveShortLines(job);
  axis < 0 ? WalkLines(job, begin, end) : WalkColumns(job, axis, begin, end);
}

// The three ways to append `count` steps of one line to a LineWriter, whose cursor is at the first
// step's destination. Each stops at the end of the last step's data.

class LongRunWeaver {
 public:
  explicit LongRunWeaver(const CopyJob& job) : run_(job.run) {}

  static int64_t max_steps() { return 1; }

  // A thread's share may begin and end inside a run.
  void Append(LineWriter& out, const std::byte* to, const std::byte* from,
              int64_t /*count*/) const {
    const int64_t done = out.cursor() - to;
    const int64_t wanted = std::min(run_, out.end() - to);
    if (wanted > done) out.Append(from + done, wanted - done);
  }

 private:
  int64_t run_;
};

class ShortRunWeaver {
 public:
  explicit ShortRunWeaver(const CopyJob& job)
      : stride_(job.loop.inner().stride), run_(job.run), copy_runs_(RunCopier(job.run, stride_)) {}

  int64_t max_steps() const { return (kStageBytes - run_) / stride_[kDst] + 1; }

  void Append(LineWriter& out, const std::byte* /*to*/, const std::byte* from,
              int64_t count) const {
    const int64_t bytes = (count - 1) * stride_[kDst] + run_;
    std::byte* claimed = out.Claim(bytes);
    if (stride_[kDst] != run_) std::memset(claimed, 0, bytes);
    copy_runs_(claimed, from, stride_, count, run_, kOneLine);
  }

 private:
  Stride stride_;
  int64_t run_;
  decltype(RunCopier(0, {})) copy_runs_;
};

template <int kVectors>
class ShuffleWeaver {
 public:
  ShuffleWeaver(const CopyJob& job, const Shuffle& shuffle)
      : shuffle_(shuffle),
        stride_(job.loop.axes[shuffle.axis].stride),
        step_bytes_(job.loop.Reach(kDst, shuffle.axis + 1).high + job.run),
        readable_(job.Extent(kSrc)),
        steps_(shuffle.steps) {
    for (int vector = 0; vector < kVectors; ++vector) {
      for (int byte = 0; byte < kBytes; ++byte) {
        const int index = shuffle.source[byte] - vector * kBytes;
        control_[vector][byte] = index >= 0 && index < kBytes ? index : Shuffle::kZero;
      }
    }
  }

  int64_t max_steps() const {
    return kStageBytes / (shuffle_.steps * stride_[kDst]) * shuffle_.steps;
  }

  void Append(LineWriter& out, const std::byte* /*to*/, const std::byte* from,
              int64_t count) const {
    const int64_t bytes = (count - 1) * stride_[kDst] + step_bytes_;
    std::byte* claimed = out.Claim(bytes);
    const Stride hop = {shuffle_.steps * stride_[kDst], shuffle_.steps * stride_[kSrc]};
    const std::byte* window = from + shuffle_.window_offset;
    auto rounded_up = static_cast<uint32_t>(count + shuffle_.steps - 1);
    const int64_t windows = steps_.Split(rounded_up);
    const auto is_safe = [&](int64_t i) {
      const std::byte* first = window + i * hop[kSrc];
      return first >= readable_.begin && first + kVectors * kBytes <= readable_.end &&
             i * hop[kDst] + kBytes <= bytes + out.slack();
    };
    int64_t done = windows;
    while (done > 0 && !is_safe(done - 1)) --done;
    done = ShuffleWindows(claimed, window, hop, done);
    for (; done < windows; ++done) {
      for (int64_t byte = 0; byte < std::min(hop[kDst], bytes - done * hop[kDst]); ++byte) {
        const int index = shuffle_.source[byte];
        claimed[done * hop[kDst] + byte] =
            index == Shuffle::kZero ? std::byte{0} : window[done * hop[kSrc] + index];
      }
    }
  }

 private:
  static constexpr int kBytes = Shuffle::kBytes;

  // Returns how many windows it did. What a store puts past the claim, later appends overwrite.
  int64_t ShuffleWindows([[maybe_unused]] std::byte* to, [[maybe_unused]] const std::byte* from,
                         [[maybe_unused]] Stride hop, [[maybe_unused]] int64_t windows) const {
#if HWY_TARGET == HWY_SCALAR
    return 0;
#else
    const hn::FixedTag<uint8_t, kBytes> tag;
    hn::Vec<decltype(tag)> control[kVectors];
    for (int vector = 0; vector < kVectors; ++vector)
      control[vector] = hn::LoadU(tag, control_[vector]);
    // A mirror runs a third faster with rising reads. Its stores do not overlap, so any order will
    // do.
    if (hop[kSrc] < 0 && hop[kDst] == kBytes && windows > 0) {
      from += (windows - 1) * hop[kSrc];
      to += (windows - 1) * hop[kDst];
      hop = {-hop[0], -hop[1]};
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < windows; ++i) {
      const auto* window = reinterpret_cast<const uint8_t*>(from + i * hop[kSrc]);
      auto result = hn::Zero(tag);
      for (int vector = 0; vector < kVectors; ++vector) {
        result = hn::Or(result, hn::TableLookupBytesOr0(hn::LoadU(tag, window + vector * kBytes),
                                                        control[vector]));
      }
      hn::StoreU(result, tag, reinterpret_cast<uint8_t*>(to + i * hop[kDst]));
    }
    return windows;
#endif
  }

  Shuffle shuffle_;
  Stride stride_;
  int64_t step_bytes_;
  funcs::ByteSpan readable_;
  funcs::Divisor steps_;
  uint8_t control_[kVectors][kBytes];
};

template <typename Weaver>
void WeaveWith(const Weaver& weaver, const CopyJob& job, int rank, bool stream, std::byte* begin,
               std::byte* end) {
  if constexpr (!std::is_same_v<Weaver, LongRunWeaver>) {
    // A share's edge that falls inside a step moves back to that step's start.
    const int64_t step_bytes = job.loop.Reach(kDst, rank).high + job.run;
    for (std::byte** edge : {&begin, &end}) {
      std::byte* start = StepAt(job.loop, rank, *edge).destination;
      if (*edge > start && *edge < start + step_bytes) *edge = start;
    }
  }
  // A step that starts before the share has been written, unless it is a long run.
  const bool skip_partial = !std::is_same_v<Weaver, LongRunWeaver>;
  Pieces piece(job.loop, rank, weaver.max_steps(), {begin, end}, skip_partial);
  Pieces ahead = piece;
  const SourceShape source = {job.loop.Reach(kSrc, rank), job.run,
                              job.loop.axes[rank - 1].stride[kSrc]};
  int64_t lead = 0;
  LineWriter out(begin, end, stream);
  for (; piece.steps() > 0; piece.Next()) {
    for (; stream && lead < kPrefetchBytes && ahead.steps() > 0; ahead.Next()) {
      source.Prefetch(ahead.from(), ahead.steps());
      lead += source.Bytes(ahead.steps());
    }
    lead -= source.Bytes(piece.steps());
    out.ZeroUpTo(piece.to());
    weaver.Append(out, piece.to(), piece.from(), piece.steps());
  }
  out.ZeroUpTo(end);
  out.Finish();
}

void Weave(const CopyJob& job, const CopyPlan& plan, int64_t begin, int64_t end) {
  std::byte* first = job.written().begin;
  const auto weave = [&](const auto& weaver, int rank) HWY_ATTR {
    WeaveWith(weaver, job, rank, plan.stream, first + begin, first + end);
  };
  if (!plan.shuffle) {
    return job.run >= kLongRunBytes ? weave(LongRunWeaver(job), job.loop.rank)
                                    : weave(ShortRunWeaver(job), job.loop.rank);
  }
  const Shuffle& shuffle = *plan.shuffle;
  switch (shuffle.vectors) {
    PHI_SWITCH_CASE(1, kVectors, weave(ShuffleWeaver<kVectors>(job, shuffle), shuffle.axis + 1))
    PHI_SWITCH_CASE(2, kVectors, weave(ShuffleWeaver<kVectors>(job, shuffle), shuffle.axis + 1))
    PHI_SWITCH_CASE(3, kVectors, weave(ShuffleWeaver<kVectors>(job, shuffle), shuffle.axis + 1))
    default:
      weave(ShuffleWeaver<Shuffle::kMaxVectors>(job, shuffle), shuffle.axis + 1);
  }
}

void Fence() { hwy::FlushStream(); }

constexpr CopyLoops kCopyLoops = {Walk, Weave, CopyRuns, CopyRun, Fence};

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {

const CopyLoops& CopyLoopsFor(Isa isa) { return *PHI_FOR_ISA(isa, kCopyLoops); }

}  // namespace phi::inline v1::cpu
#endif
