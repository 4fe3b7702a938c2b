#include <algorithm>
#include <memory>

#include "phi/kernels/cpu/picks.h"
#include "phi/kernels/cpu/result_writer.h"
#include "phi/kernels/cpu/segment.h"
#include "phi/kernels/cpu/segment_pieces.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/cpu/window_reducer.h"
#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/operands.h"

namespace phi::inline v1::cpu {
namespace {

// One thread's part.
class RangeReducer {
 public:
  RangeReducer(const funcs::SegmentJob& job, const BlockProgram& program, std::byte* settled,
               const funcs::StridedLoop<1>& results, bool is_large, Isa isa)
      : job_(job),
        program_(program),
        settled_(settled),
        block_(WindowReducer::BlockOf(program)),
        strip_(std::min(job.width, kStripBytes / program.total_bytes)),
        reducer_(job.loop, program, false, is_large, isa),
        writer_(results, program.types.dtypes[0], program, isa) {}

  void GatherPart(int64_t outer, int64_t begin, int64_t end, std::byte* totals) {
    cached_rows_ = 0;
    for (int64_t column = 0; column < job_.width; column += strip_)
      reducer_.Gather(WindowOf(outer, begin, end, column), totals + column * program_.total_bytes);
  }

  void GatherWhole(int64_t outer, int64_t first, int64_t count) {
    cached_rows_ = 0;
    if (job_.width > block_) {
      for (int64_t i = first; i < first + count; ++i) GatherWide(outer, i);
      return;
    }
    // Short ranges share each block of terms, and their totals are finished together.
    const int64_t row_bytes = job_.width * program_.total_bytes;
    for (const int64_t end = first + count, together = block_ / job_.width; first < end;
         first += together) {
      const int64_t batch = std::min(together, end - first);
      program_.clear(totals_, batch * job_.width);
      for (int64_t i = 0; i < batch; ++i)
        GatherNarrow(outer, job_.ranges[first + i], totals_ + i * row_bytes);
      Finish(outer, first, batch, 0, job_.width, totals_);
    }
  }

  // Takes the totals of neighbouring ranges, or of a strip of one.
  void Finish(int64_t outer, int64_t first, int64_t ranges, int64_t column, int64_t columns,
              std::byte* totals) {
    const int64_t output = (outer * job_.ranges.count + first) * job_.width + column;
    const int64_t row_bytes = columns * program_.total_bytes;
    if (settled_ != nullptr) {
      program_.settle(program_.program, totals, ranges * columns);
      std::copy_n(totals, ranges * row_bytes, settled_ + output * program_.total_bytes);
      return;
    }
    for (int64_t i = 0; (job_.is_mean || job_.empty_gives_zero) && i < ranges; ++i) {
      const auto [begin, end, is_bad] = job_.ranges[first + i];
      if (begin == end) std::fill_n(totals + i * row_bytes, row_bytes, std::byte{0});
      if (job_.is_mean)
        writer_.Write(output + i * columns, columns, totals + i * row_bytes,
                      std::max<int64_t>(end - begin, 1));
    }
    if (!job_.is_mean) writer_.Write(output, ranges * columns, totals, 1);
  }

 private:
  Window WindowOf(int64_t outer, int64_t begin, int64_t end, int64_t column) const {
    return {(outer * job_.ranges.rows + begin) * job_.width + column, end - begin,
            std::min(strip_, job_.width - column), job_.width};
  }

  void GatherWide(int64_t outer, int64_t i) {
    const auto range = job_.ranges[i];
    for (int64_t column = 0; column < job_.width; column += strip_) {
      const Window window = WindowOf(outer, range.begin, range.end, column);
      reducer_.Gather(window, totals_);
      Finish(outer, i, 1, column, window.columns, totals_);
    }
  }

  void GatherNarrow(int64_t outer, const funcs::Ranges::Range& range, std::byte* totals) {
    const int64_t rows = range.end - range.begin;
    if (rows == 0) return;
    if (rows * job_.width > block_ / 4) return GatherPart(outer, range.begin, range.end, totals);
    if (range.begin < cached_first_ || range.end > cached_first_ + cached_rows_) {
      const bool goes_on =
          range.begin >= cached_first_ && range.begin <= cached_first_ + cached_rows_ + rows;
      cached_rows_ = goes_on || cached_rows_ == 0
                         ? std::min(block_ / 2 / job_.width, job_.ranges.rows - range.begin)
                         : rows;
      cached_first_ = range.begin;
      cached_ = static_cast<const std::byte*>(reducer_.Terms(
          WindowOf(outer, range.begin, range.end, 0).start, cached_rows_ * job_.width));
    }
    program_.absorb(totals,
                    cached_ + (range.begin - cached_first_) * job_.width * program_.term_bytes,
                    {1, rows, job_.width, 0});
  }

  const funcs::SegmentJob& job_;
  const BlockProgram& program_;
  std::byte* settled_;
  int64_t block_;
  int64_t strip_;
  WindowReducer reducer_;
  ResultWriter writer_;
  const std::byte* cached_ = nullptr;
  int64_t cached_first_ = 0;
  int64_t cached_rows_ = 0;
  alignas(kCacheLine) std::byte totals_[kMostTerms * kMostTotalBytes];
};

}  // namespace

void ThrowBadRange(const funcs::Ranges& ranges, const DataError& error, int64_t range) {
  PADDLE_THROW(EnforceNotMet(error.code, Format("%s, got %d to %d for range %d", error.without_op(),
                                                ranges.begins[range], ranges.ends[range], range)));
}

void GatherRanges(const CPUContext& context, const funcs::SegmentJob& job,
                  const BlockProgram& program, std::byte* settled) {
  if (job.ranges.count == 0) return;
  const funcs::Routing routing(context.route_probe());
  const int64_t row_traffic = job.width * program.types.widest();
  const RangePieces pieces(job, program.types.widest(), program.total_bytes, routing);
  const bool is_large = ShouldStream(Footprint(job.loop, program.types), routing);
  const auto results = funcs::LoopOf(
      settled != nullptr ? funcs::OperandLoop()
                         : funcs::LoopOver(job.per_range->dims(), {job.per_range}, {}),
      0);
  const int64_t row_bytes = job.width * program.total_bytes;
  const std::shared_ptr<void> workspace =
      pieces.partials > 0 ? context.Workspace(job.outer * pieces.partials * row_bytes) : nullptr;
  const auto partial_at = [&](int64_t outer, int64_t partial) {
    return static_cast<std::byte*>(workspace.get()) +
           (outer * pieces.partials + partial) * row_bytes;
  };

  const int64_t count = std::ssize(pieces.all);
  ParallelByTraffic(context, job.outer * count, job.outer * pieces.work * row_traffic,
                    [&](int64_t begin, int64_t end) {
                      RangeReducer reducer(job, program, settled, results, is_large, context.isa());
                      for (int64_t item = begin; item < end; ++item) {
                        const int64_t outer = item / count;
                        const RangePieces::Piece& piece = pieces.all[item % count];
                        piece.partial < 0
                            ? reducer.GatherWhole(outer, piece.first_range, piece.ranges)
                            : reducer.GatherPart(outer, piece.begin, piece.end,
                                                 partial_at(outer, piece.partial));
                      }
                    });
  if (pieces.partials == 0) return;
  RangeReducer reducer(job, program, settled, results, false, context.isa());
  for (int64_t outer = 0; outer < job.outer; ++outer) {
    for (const auto& [range, first, partials] : pieces.long_ranges) {
      CombineRows(program, partial_at(outer, first), partials, job.width);
      reducer.Finish(outer, range, 1, 0, job.width, partial_at(outer, first));
    }
  }
}

}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

void FindBoundaries(const CPUContext& context, const Indices& ids, int64_t rows, int64_t segments,
                    const DataError& error, int64_t* boundaries) {
  cpu::CheckPicks(context, {ids, rows, segments, &error, true});
  cpu::ParallelByTraffic(context, rows, rows * 4 * cpu::kPickCostBytes,
                         [&, ids](int64_t begin, int64_t end) {
                           int64_t next = begin > 0 ? ids[begin - 1] + 1 : 0;
                           for (int64_t row = begin; row < end; ++row) {
                             for (const int64_t id = ids[row]; next <= id; ++next)
                               boundaries[next] = row;
                           }
                         });
  std::fill(boundaries + (rows > 0 ? ids[rows - 1] + 1 : 0), boundaries + segments + 1, rows);
}

}  // namespace phi::inline v1::funcs
