#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "phi/kernels/cpu/segment.h"
#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/routing.h"

namespace phi::inline v1::cpu {

// Pieces of about equal work: several whole ranges, or some rows of one that is long. They depend
// on the ranges alone, so the bits do not depend on the threads.
struct RangePieces {
  struct Piece {
    int64_t first_range;
    int64_t ranges;
    // For part of a range: its rows, and the place of its partial totals. Otherwise `partial` is
    // -1.
    int64_t begin = 0;
    int64_t end = 0;
    int64_t partial = -1;
  };
  struct LongRange {
    int64_t range;
    int64_t first_partial;
    int64_t partials;
  };

  RangePieces(const funcs::SegmentJob& job, int64_t term_bytes, int64_t total_bytes,
              const funcs::Routing& routing) {
    const int64_t fewest_rows =
        routing.act_large()
            ? 5
            : std::max(kGrainBytes / (job.width * term_bytes), kTermsAPartial * total_bytes);
    const funcs::Ranges& ranges = job.ranges;
    // What a range costs by itself, in rows.
    const int64_t overhead = 1 + kRangeCostInElements / job.width;
    for (int64_t i = 0; i < ranges.count; ++i) {
      const auto range = ranges[i];
      if (range.is_bad) ThrowBadRange(ranges, *job.error, i);
      work += range.end - range.begin + overhead;
    }
    // Ranges that overlap must not multiply the partial totals.
    const int64_t depth = (work - ranges.count * overhead) / std::max<int64_t>(ranges.rows, 1);
    const int64_t each = std::max(fewest_rows * std::max<int64_t>(depth, 1), work / kSegmentPieces);
    int64_t first = 0;
    for (int64_t i = 0, held = 0; i < ranges.count && work > each; ++i) {
      const auto [begin, end, is_bad] = ranges[i];
      const bool is_long = end - begin > each;
      held += end - begin + overhead;
      if (!is_long && held < each) continue;
      if (const int64_t whole = i - first + (is_long ? 0 : 1); whole > 0)
        all.push_back({first, whole});
      if (is_long) long_ranges.push_back({i, partials, funcs::CeilDiv(end - begin, each)});
      for (int64_t row = begin; is_long && row < end; row += each)
        all.push_back({i, 1, row, std::min(row + each, end), partials++});
      first = i + 1;
      held = 0;
    }
    if (first < ranges.count) all.push_back({first, ranges.count - first});
  }

  int64_t work = 0;
  int64_t partials = 0;
  std::vector<Piece> all;
  std::vector<LongRange> long_ranges;
};

}  // namespace phi::inline v1::cpu
