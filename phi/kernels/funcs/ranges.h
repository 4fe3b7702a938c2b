#pragma once

#include <cstddef>
#include <cstdint>

#include "phi/common/macros.h"

namespace phi::inline v1::funcs {

// Integers of either index dtype, in a device's memory.
struct Indices {
  static Indices At(const int32_t* list) {
    return {reinterpret_cast<const std::byte*>(list), sizeof(int32_t), 0};
  }

  PHI_INLINE int64_t operator[](int64_t i) const {
    const std::byte* address = first + i * stride;
    return is_wide ? *reinterpret_cast<const int64_t*>(address)
                   : *reinterpret_cast<const int32_t*>(address);
  }

  const std::byte* first;
  int64_t stride;
  int is_wide;
};

// Half-open ranges of rows, as a user gave them.
struct Ranges {
  // Clipped to the rows. A bad one is empty.
  struct Range {
    int64_t begin;
    int64_t end;
    bool is_bad;
  };

  // From `count` + 1 boundaries.
  static Ranges Between(const int32_t* boundaries, int64_t count, int64_t rows) {
    return {Indices::At(boundaries), Indices::At(boundaries + 1), count, rows, 1};
  }

  PHI_INLINE Range operator[](int64_t i) const {
    const int64_t begin = begins[i];
    const int64_t end = ends[i];
    if (begin < 0 || (must_rise && end < begin)) return {0, 0, true};
    const int64_t first = begin < rows ? begin : rows;
    return {first, end < first ? first : end < rows ? end : rows, false};
  }

  Indices begins;
  Indices ends;
  int64_t count;
  int64_t rows;
  // They are boundaries that must not fall, so no two overlap.
  int must_rise;
};

// The first index in [low, high) that does not pass a test which holds for a prefix of them.
template <typename Index, typename Test>
PHI_INLINE Index PartitionPoint(Index low, Index high, const Test& test) {
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    const bool passes = test(middle);
    low = passes ? middle + 1 : low;
    high = passes ? high : middle;
  }
  return low;
}

// Finds the ranges that cover some rows, among fewer than 2^31 rows and ranges.
struct RangeIndex {
  struct alignas(8) Span {
    PHI_INLINE int reach() const { return begin < end ? end : 0; }

    int begin;
    int end;
  };

  // A range, as far as it lies in `rows` rows from `first_row`.
  static PHI_INLINE Span SpanOf(const Ranges::Range& range, int64_t first_row, int rows) {
    const auto clip = [&](int64_t row) {
      return static_cast<int>(row < 0 ? 0 : row < rows ? row : rows);
    };
    return {clip(range.begin - first_row), clip(range.end - first_row)};
  }

  PHI_INLINE int RangeAt(int place) const { return order != nullptr ? order[place] : place; }

  // How many begin at or before `row`, which is known to be `low` to `high`.
  PHI_INLINE int CountUpTo(int row, int low, int high) const {
    return PartitionPoint(low, high, [&](int place) { return spans[RangeAt(place)].begin <= row; });
  }

  // Calls visit(range, span), from the last to begin to the first, for those that meet the rows
  // `first` to `last`. CountUpTo() of those rows is `low` to `high`.
  template <typename Visit>
  PHI_INLINE void ForEachCovering(int first, int last, int low, int high,
                                  const Visit& visit) const {
    for (int count = CountUpTo(last, low, high); count > 0;) {
      if (reaches != nullptr && reaches[count - 1] <= first) {
        count &= count - 1;
        continue;
      }
      const int range = RangeAt(--count);
      const Span span = spans[range];
      if (span.reach() > first) visit(range, span);
      if (reaches != nullptr) continue;
      if (span.begin <= first) return;
      // Any number of empty ones may lie between.
      if (count > 0 && spans[count - 1].begin == span.begin)
        count = CountUpTo(span.begin - 1, low, count);
    }
  }

  const Span* spans;
  // The ranges by their beginnings, or null if they come that way.
  const int* order;
  // Null if each begins after the one before it has ended. Otherwise a Fenwick tree: for c ranges
  // in that order, reaches[c - 1] is the highest reach of the last c & -c of them.
  const int* reaches;
};

}  // namespace phi::inline v1::funcs
