#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "phi/kernels/cpu/block_stream.h"
#include "phi/kernels/cpu/segment.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/funcs/divisor.h"

namespace phi::inline v1::cpu {
namespace {

using funcs::RangeIndex;

// Owns what a RangeIndex points at.
class IndexedRanges {
 public:
  IndexedRanges(const funcs::SegmentJob& job, int64_t first_row, int rows)
      : spans_(job.ranges.count) {
    bool overlaps = false;
    for (int64_t i = 0; i < job.ranges.count; ++i) {
      const auto range = job.ranges[i];
      if (range.is_bad) ThrowBadRange(job.ranges, *job.error, i);
      spans_[i] = RangeIndex::SpanOf(range, first_row, rows);
      overlaps |= i > 0 && spans_[i].begin < spans_[i - 1].end;
    }
    if (!overlaps) return;
    order_.resize(spans_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](int range) { return std::pair(spans_[range].begin, range); });
    reaches_.resize(spans_.size());
    for (size_t count = 1; count <= spans_.size(); ++count) {
      const int reach = reaches_[count - 1] =
          std::max(reaches_[count - 1], spans_[order_[count - 1]].reach());
      if (const size_t parent = count + (count & -count); parent <= spans_.size())
        reaches_[parent - 1] = std::max(reaches_[parent - 1], reach);
    }
  }

  RangeIndex index() const {
    return {spans_.data(), order_.empty() ? nullptr : order_.data(),
            order_.empty() ? nullptr : reaches_.data()};
  }

 private:
  std::vector<RangeIndex::Span> spans_;
  std::vector<int> order_;
  std::vector<int> reaches_;
};

// Whole rows, or part of one, that fit in a block.
struct Block {
  int64_t outer;
  int first;
  int rows;
  int64_t column;
  int64_t columns;
};

// Neighbouring rows of one range, or of none.
struct Run {
  static constexpr int kUncovered = -1;

  int range;
  int rows;
};

// Lays out what is given for each range as an array with one entry for each element of a block.
class Repeater {
 public:
  // If `values` is null they are the ranges' shares.
  Repeater(const funcs::SegmentJob& job, const SpreadLoops& loops, const void* values, int bytes,
           Isa isa)
      : job_(job),
        loops_(loops),
        values_(static_cast<std::byte*>(const_cast<void*>(values))),
        bytes_(bytes),
        mover_(GatherFor(bytes, isa)) {}

  std::byte* Over(const Block& block, std::span<const Run> runs) {
    const bool is_one_range = runs.size() == 1 && runs[0].range != Run::kUncovered;
    const int64_t start = is_one_range ? StartOf(block, runs[0].range) : -1;
    const int64_t count = runs[0].rows * block.columns;
    if (is_one_range && runs[0].rows == 1 && values_ != nullptr) return values_ + start * bytes_;
    if (is_one_range && start == held_start_ && count <= held_count_) return buffer_;
    held_start_ = start;
    held_count_ = count;
    std::byte* to = buffer_;
    for (const Run& run : runs) {
      Fill(to, block, run);
      to += run.rows * block.columns * bytes_;
    }
    return buffer_;
  }

 private:
  int64_t StartOf(const Block& block, int range) const {
    if (values_ == nullptr) return job_.is_mean ? range : 0;
    return (block.outer * job_.ranges.count + range) * job_.width + block.column;
  }

  void Fill(std::byte* to, const Block& block, Run run) const {
    alignas(double) std::byte same[kMostTotalBytes] = {};
    Lines lines = {same, run.rows * block.columns, 0, 1, 0};
    if (run.range != Run::kUncovered && values_ == nullptr) {
      loops_.share(job_, run.range, same);
    } else if (run.range != Run::kUncovered) {
      lines.first = values_ + StartOf(block, run.range) * bytes_;
      if (block.columns > 1) lines = {lines.first, block.columns, bytes_, run.rows, 0};
    }
    mover_(to, lines);
  }

  const funcs::SegmentJob& job_;
  const SpreadLoops& loops_;
  std::byte* values_;
  int bytes_;
  Mover mover_;
  int64_t held_start_ = -1;
  int64_t held_count_ = 0;
  alignas(kCacheLine) std::byte buffer_[2 * kBlockBytes + kCacheLine];
};

// One thread's part.
class Spreader {
 public:
  Spreader(const funcs::SegmentJob& job, const SpreadLoops& loops, const std::byte* settled,
           const RangeIndex& index, int64_t first_row, bool is_large, Isa isa)
      : job_(job),
        loops_(loops),
        index_(index),
        range_count_(static_cast<int>(job.ranges.count)),
        first_row_(first_row),
        element_bytes_(loops.row_types.widest()),
        given_(job, loops, job.per_range != nullptr ? job.per_range->data() : nullptr,
               element_bytes_, isa),
        totals_(job, loops, settled, loops.total_bytes, isa),
        blocks_(job.loop, loops.row_types, BlockOf(loops), is_large, isa) {}

  static int64_t BlockOf(const SpreadLoops& loops) {
    return std::min(kBlockBytes / loops.sum_bytes, kMostTerms);
  }

  void Spread(const Block& block) {
    const int64_t count = block.rows * block.columns;
    void* const* arrays = blocks_.Open(
        (block.outer * job_.ranges.rows + first_row_ + block.first) * job_.width + block.column,
        count);
    if (index_.reaches != nullptr) {
      AddOverlapping(block, arrays);
      return blocks_.Close(count);
    }
    // A row has one range at most, so there is nothing to add up.
    if (block.column == 0) FindRuns(block.first, block.first + block.rows);
    const std::span<const Run> runs(runs_, run_count_);
    if (loops_.share != nullptr && !job_.is_mean)
      return blocks_.CloseWith(given_.Over(block, runs), count);
    SpreadRuns(block, arrays, runs);
    blocks_.Close(count);
  }

 private:
  using Operands = std::array<void*, funcs::kMaxOperands>;

  Operands OperandsOf(const Block& block, void* const* arrays, int64_t skipped,
                      std::span<const Run> runs) {
    Operands operands = {};
    for (int k = 0; k < loops_.row_types.count; ++k)
      operands[k] = static_cast<std::byte*>(arrays[k]) + skipped * element_bytes_;
    if (job_.per_range != nullptr) operands[loops_.row_types.count] = given_.Over(block, runs);
    return operands;
  }

  void SpreadRuns(const Block& block, void* const* arrays, std::span<const Run> runs) {
    auto* out = static_cast<std::byte*>(arrays[0]);
    const int64_t row_bytes = block.columns * element_bytes_;
    loops_.spread(loops_.program, OperandsOf(block, arrays, 0, runs).data(),
                  totals_.Over(block, runs), block.rows * block.columns);
    for (const auto [range, rows] : runs) {
      if (range == Run::kUncovered) std::fill_n(out, rows * row_bytes, std::byte{0});
      out += rows * row_bytes;
    }
  }

  void FindRuns(int row, int end) {
    if (row != next_row_) {
      next_range_ = funcs::PartitionPoint(
          0, range_count_, [&](int range) { return index_.spans[range].end <= row; });
    }
    next_row_ = end;
    int range = next_range_;
    int count = 0;
    while (row < end) {
      while (range < range_count_ && index_.spans[range].reach() <= row) ++range;
      const auto span = range < range_count_ ? index_.spans[range] : RangeIndex::Span{end, end};
      const bool is_covered = span.begin <= row;
      const int stop = std::min(is_covered ? span.end : span.begin, end);
      runs_[count++] = {is_covered ? range : Run::kUncovered, stop - row};
      row = stop;
    }
    next_range_ = range;
    run_count_ = count;
  }

  void AddOverlapping(const Block& block, void* const* arrays) {
    const int64_t count = block.rows * block.columns;
    for (std::byte* array : {sums_, lost_})
      std::fill_n(array, count * loops_.sum_bytes, std::byte{0});
    const int end = block.first + block.rows;
    index_.ForEachCovering(
        block.first, end - 1, 0, range_count_, [&](int range, RangeIndex::Span span) {
          const int begin = std::max(span.begin, block.first);
          const int64_t skipped = (begin - block.first) * block.columns;
          const Run run[] = {{range, std::min(span.end, end) - begin}};
          loops_.add(loops_.program, OperandsOf(block, arrays, skipped, run).data(),
                     totals_.Over(block, run), sums_ + skipped * loops_.sum_bytes,
                     lost_ + skipped * loops_.sum_bytes, run[0].rows * block.columns);
        });
    loops_.store(arrays[0], sums_, count);
  }

  const funcs::SegmentJob& job_;
  const SpreadLoops& loops_;
  RangeIndex index_;
  int range_count_;
  int64_t first_row_;
  int element_bytes_;
  int next_row_ = -1;
  int next_range_ = 0;
  int run_count_ = 0;
  Run runs_[kMostTerms];
  Repeater given_;
  Repeater totals_;
  Blocks blocks_;
  alignas(kCacheLine) std::byte sums_[kBlockBytes];
  alignas(kCacheLine) std::byte lost_[kBlockBytes];
};

}  // namespace

void SpreadRanges(const CPUContext& context, const funcs::SegmentJob& job, const SpreadLoops& loops,
                  const std::byte* settled) {
  const funcs::Routing routing(context.route_probe());
  const int64_t traffic = Footprint(job.loop, loops.row_types);
  const int64_t block = Spreader::BlockOf(loops);
  const int64_t rows_each = std::max<int64_t>(block / job.width, 1);
  // An index counts rows in 32 bits.
  const int64_t indexed = routing.act_large() ? 777 : int64_t{1} << 30;
  for (int64_t first_row = 0; first_row < job.ranges.rows; first_row += indexed) {
    const int64_t rows = std::min(indexed, job.ranges.rows - first_row);
    const IndexedRanges ranges(job, first_row, static_cast<int>(rows));
    const int64_t groups = funcs::CeilDiv(rows, rows_each);
    ParallelByTraffic(context, job.outer * groups, traffic, [&](int64_t begin, int64_t end) {
      Spreader spreader(job, loops, settled, ranges.index(), first_row,
                        ShouldStream(traffic, routing), context.isa());
      for (int64_t item = begin; item < end; ++item) {
        const int64_t first = item % groups * rows_each;
        for (int64_t column = 0; column < job.width; column += block) {
          spreader.Spread({item / groups, static_cast<int>(first),
                           static_cast<int>(std::min(rows_each, rows - first)), column,
                           std::min(block, job.width - column)});
        }
      }
    });
  }
}

}  // namespace phi::inline v1::cpu
