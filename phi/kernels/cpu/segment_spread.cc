#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "phi/kernels/cpu/block_stream.h"
#include "phi/kernels/cpu/copy_plan.h"
#include "phi/kernels/cpu/parallel.h"
#include "phi/kernels/cpu/segment.h"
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
      if (range.is_bad) ThrowBadRange(job, i);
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

// One thread's part.
class Spreader {
 public:
  Spreader(const funcs::SegmentJob& job, const SpreadLoops& loops, const std::byte* settled,
           const RangeIndex& index, int64_t first_row, bool is_large, Isa isa)
      : job_(job),
        loops_(loops),
        settled_(settled),
        index_(index),
        first_row_(first_row),
        element_bytes_(loops.row_types.widest()),
        repeat_given_(GatherFor(element_bytes_, isa)),
        repeat_totals_(GatherFor(loops.total_bytes, isa)),
        blocks_(job.loop, loops.row_types, BlockOf(loops), is_large, isa) {}

  static int64_t BlockOf(const SpreadLoops& loops) {
    return std::min(kBlockBytes / loops.sum_bytes, kMostTerms);
  }

  // For whole rows, or part of one, that fit in a block.
  void Run(int64_t outer, int first, int rows, int64_t column, int64_t columns) {
    const int64_t count = rows * columns;
    void* const* arrays =
        blocks_.Open((outer * job_.ranges.rows + first_row_ + first) * job_.width + column, count);
    if (loops_.share != nullptr && !job_.is_mean && index_.reaches == nullptr) {
      CopyValues(static_cast<std::byte*>(arrays[0]), outer, first, rows, column, columns);
      return blocks_.Close(count);
    }
    for (std::byte* array : {sums_, lost_})
      std::fill_n(array, count * loops_.sum_bytes, std::byte{0});
    index_.ForEachCovering(
        first, first + rows - 1, 0, static_cast<int>(job_.ranges.count),
        [&](int range, RangeIndex::Span span) {
          const int64_t skipped = (std::max(span.begin, first) - first) * columns;
          const int64_t covered = std::min(span.end, first + rows) - std::max(span.begin, first);
          const int64_t own = (outer * job_.ranges.count + range) * job_.width + column;
          // One row of the range's values for each row that it covers.
          const auto repeat = [&](Mover mover, std::byte* buffer, const void* tensor,
                                  int64_t bytes) {
            auto* row = static_cast<std::byte*>(const_cast<void*>(tensor)) + own * bytes;
            if (covered == 1) return row;
            mover(buffer, columns == 1 ? Lines{row, covered, 0, 1, 0}
                                       : Lines{row, columns, bytes, covered, 0});
            return buffer;
          };
          std::array<void*, funcs::kMaxOperands> operands = {};
          for (int k = 1; k < loops_.row_types.count; ++k)
            operands[k] = static_cast<std::byte*>(arrays[k]) + skipped * element_bytes_;
          if (job_.per_range != nullptr)
            operands[loops_.row_types.count] =
                repeat(repeat_given_, given_, job_.per_range->data(), element_bytes_);
          const std::byte* totals =
              settled_ != nullptr ? repeat(repeat_totals_, totals_, settled_, loops_.total_bytes)
                                  : Shares(range, covered * columns);
          loops_.add(loops_.program, operands.data(), totals, sums_ + skipped * loops_.sum_bytes,
                     lost_ + skipped * loops_.sum_bytes, covered * columns);
        });
    loops_.store(arrays[0], sums_, count);
    blocks_.Close(count);
  }

 private:
  // Where a row gets one range's value unchanged, there is nothing to add up.
  void CopyValues(std::byte* block, int64_t outer, int first, int rows, int64_t column,
                  int64_t columns) {
    const int64_t row_bytes = columns * element_bytes_;
    int64_t filled_from = rows;
    index_.ForEachCovering(
        first, first + rows - 1, 0, static_cast<int>(job_.ranges.count),
        [&](int range, RangeIndex::Span span) {
          const int64_t begin = std::max(span.begin - first, 0);
          const int64_t end = std::min(span.end - first, rows);
          std::fill(block + end * row_bytes, block + filled_from * row_bytes, std::byte{0});
          filled_from = begin;
          const auto* values =
              static_cast<const std::byte*>(job_.per_range->data()) +
              ((outer * job_.ranges.count + range) * job_.width + column) * element_bytes_;
          if (columns == 1) {
            repeat_given_(given_, {const_cast<std::byte*>(values), end - begin, 0, 1, 0});
            std::copy_n(given_, (end - begin) * row_bytes, block + begin * row_bytes);
          } else {
            repeat_given_(block + begin * row_bytes, {const_cast<std::byte*>(values), columns,
                                                      element_bytes_, end - begin, 0});
          }
        });
    std::fill(block, block + filled_from * row_bytes, std::byte{0});
  }

  const std::byte* Shares(int range, int64_t count) {
    if (job_.is_mean || count > shares_) {
      alignas(double) std::byte share[sizeof(double)];
      loops_.share(job_, range, share);
      repeat_totals_(totals_, {share, shares_ = count, 0, 1, 0});
    }
    return totals_;
  }

  const funcs::SegmentJob& job_;
  const SpreadLoops& loops_;
  const std::byte* settled_;
  RangeIndex index_;
  int64_t first_row_;
  int element_bytes_;
  Mover repeat_given_;
  Mover repeat_totals_;
  Blocks blocks_;
  int64_t shares_ = 0;
  alignas(kCacheLine) std::byte sums_[kBlockBytes];
  alignas(kCacheLine) std::byte lost_[kBlockBytes];
  alignas(kCacheLine) std::byte given_[kBlockBytes + kCacheLine];
  alignas(kCacheLine) std::byte totals_[2 * kBlockBytes + kCacheLine];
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
          spreader.Run(item / groups, static_cast<int>(first),
                       static_cast<int>(std::min(rows_each, rows - first)), column,
                       std::min(block, job.width - column));
        }
      }
    });
  }
}

}  // namespace phi::inline v1::cpu
