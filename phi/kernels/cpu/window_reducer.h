#pragma once

#include <cstdint>
#include <memory>

#include "phi/kernels/cpu/block_program.h"
#include "phi/kernels/cpu/block_stream.h"

namespace phi::inline v1::cpu {

// Rows of a loop's steps, which reduce to one total for each column.
struct Window {
  int64_t start;
  int64_t rows;
  int64_t columns;
  // Steps from one row to the next.
  int64_t pitch;
  // Of the first row.
  int64_t position = 0;

  Window Rows(int64_t begin, int64_t end) const {
    return {start + begin * pitch, end - begin, columns, pitch, position + begin};
  }
};

// One thread's means to run a program over any part of a loop.
class WindowReducer {
 public:
  // `is_ordered` is whether the program needs positions.
  WindowReducer(const funcs::OperandLoop& loop, const BlockProgram& program, bool is_ordered,
                bool is_large, Isa isa);

  static int64_t BlockOf(const BlockProgram& program) {
    return std::min(
        {kBlockBytes / program.types.widest(), 2 * kBlockBytes / program.term_bytes, kMostTerms});
  }

  // Whether the terms are one array in memory, of which any amount can be taken at once.
  static bool ReadsInPlace(const funcs::OperandLoop& loop, const BlockProgram& program) {
    return program.terms == nullptr && program.types.count == 1 &&
           loop.IsDense(0, program.term_bytes);
  }

  // Long windows are halved, so that a sum's error does not grow with their length.
  void Gather(const Window& window, std::byte* totals);
  void Spread(const Window& window, const std::byte* settled);

  // The same for many whole slabs: a block of them, or a few blocks if their terms are in place.
  void GatherSlabs(int64_t start, TermShape shape, std::byte* totals);
  void SpreadSlabs(int64_t start, const TermShape& shape, const std::byte* settled);

  // Combines each `folded` neighbours among `count` totals, and the reverse for settled ones. Both
  // work in place.
  void Fold(std::byte* totals, int64_t count, int64_t folded);
  void Unfold(std::byte* settled, int64_t count, int64_t folded);

  // The terms of up to one block of steps.
  const void* Terms(int64_t start, int64_t count);

 private:
  void GatherPairwise(const Window& window, int64_t leaf_rows, std::byte* totals, std::byte* spare);
  void GatherLeaf(const Window& window, std::byte* totals);
  void SpreadBlock(int64_t start, int64_t count, const std::byte* settled);
  void SpreadRows(int64_t start, int64_t rows, int64_t length, const std::byte* settled);
  std::byte* Spare(int64_t totals);

  const BlockProgram& program_;
  bool is_ordered_;
  bool prefetches_;
  Isa isa_;
  int64_t block_;
  // Steps that a leaf takes at once: more than a block if no buffer is involved.
  int64_t run_;
  // If not 0, the lines of a row lie apart, and a run stops at the end of each.
  int64_t line_;
  Blocks blocks_;
  std::unique_ptr<std::byte[]> spare_;
  int64_t spare_bytes_ = 0;
  alignas(kCacheLine) std::byte terms_[2 * kBlockBytes];
  // One total for each element of a block.
  alignas(kCacheLine) std::byte each_[kMostTerms * kMostTotalBytes + kCacheLine];
};

// Leaves each column's total in the first of `rows` rows of totals.
void CombineRows(const BlockProgram& program, std::byte* totals, int64_t rows, int64_t columns);
// The same for rows that are `pitch` totals apart.
void CombineRows(const BlockProgram& program, std::byte* totals, int64_t rows, int64_t columns,
                 int64_t pitch);

}  // namespace phi::inline v1::cpu
