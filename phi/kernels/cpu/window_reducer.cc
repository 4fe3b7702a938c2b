#include "phi/kernels/cpu/window_reducer.h"

#include <algorithm>
#include <bit>

#include "phi/kernels/funcs/divisor.h"

namespace phi::inline v1::cpu {

WindowReducer::WindowReducer(const funcs::OperandLoop& loop, const BlockProgram& program,
                             bool is_ordered, bool is_large, Isa isa)
    : program_(program),
      is_ordered_(is_ordered),
      prefetches_(loop.count() * program.term_bytes > kCachedBytes),
      isa_(isa),
      block_(BlockOf(program)),
      run_(ReadsInPlace(loop, program) ? kDirectBlocks * block_ : block_),
      line_(loop.rank > 1 && loop.inner().size >= block_ / 4 ? loop.inner().size : 0),
      blocks_(loop, program.types, block_, is_large, isa) {}

const void* WindowReducer::Terms(int64_t start, int64_t count) {
  const bool stores = program_.spread == nullptr;
  void* const* arrays = blocks_.Open(start, count, stores);
  if (program_.terms == nullptr) return arrays[program_.types.outputs];
  program_.terms(program_.program, arrays, terms_, count);
  if (stores) blocks_.Close(count);
  return terms_;
}

void WindowReducer::GatherSlabs(int64_t start, TermShape shape, std::byte* totals) {
  shape.prefetches = prefetches_;
  program_.clear(totals, shape.slabs * shape.columns);
  program_.absorb(totals, Terms(start, shape.slabs * shape.rows * shape.columns), shape);
}

void WindowReducer::GatherLeaf(const Window& window, std::byte* totals) {
  program_.clear(totals, window.columns);
  if (window.rows == 0) return;
  if (run_ > block_ && window.columns > 1) {
    return program_.absorb(totals, Terms(window.start, 1),
                           {1, window.rows, window.columns, window.position, window.pitch});
  }
  const int64_t together =
      window.columns == window.pitch ? std::max<int64_t>(run_ / window.pitch, 1) : 1;
  for (int64_t row = 0, rows = 0; row < window.rows; row += rows) {
    rows = std::min(together, window.rows - row);
    if (window.pitch == 1 && line_ > 0) rows = std::min(rows, line_ - (window.start + row) % line_);
    for (int64_t column = 0; column < window.columns; column += run_) {
      const int64_t columns = std::min(run_, window.columns - column);
      program_.absorb(totals + column * program_.total_bytes,
                      Terms(window.start + row * window.pitch + column, rows * columns),
                      {1, rows, columns, window.position + row, columns, prefetches_});
    }
  }
}

void WindowReducer::GatherPairwise(const Window& window, int64_t leaf_rows, std::byte* totals,
                                   std::byte* spare) {
  if (window.rows <= leaf_rows) return GatherLeaf(window, totals);
  const int64_t half = funcs::RoundUp(window.rows / 2, leaf_rows);
  GatherPairwise(window.Rows(0, half), leaf_rows, totals, spare);
  GatherPairwise(window.Rows(half, window.rows), leaf_rows, spare,
                 spare + window.columns * program_.total_bytes);
  program_.combine(totals, spare, window.columns);
}

void WindowReducer::Gather(const Window& window, std::byte* totals) {
  const int64_t columns = window.columns;
  // Narrow rows are taken several at a time, as one row that fills the vectors.
  const int64_t copies =
      columns > 1 && columns == window.pitch && !is_ordered_ && columns % 64 != 0
          ? std::min(block_ / columns, window.rows / (columns < 32 ? 8 : 2 * kLeafRows))
          : 1;
  if (copies > 1) {
    const int64_t whole = window.rows / copies;
    const int64_t left = (window.rows - whole * copies) * columns;
    const Window wide = {window.start, whole, copies * columns, copies * columns};
    GatherPairwise(wide, kLeafRows, each_,
                   Spare(whole > kLeafRows ? std::bit_width<uint64_t>(whole) * wide.columns : 0));
    if (left > 0)
      program_.absorb(each_, Terms(window.start + whole * wide.pitch, left), {1, 1, left, 0});
    CombineRows(program_, each_, copies, columns);
    std::copy_n(each_, columns * program_.total_bytes, totals);
    return;
  }
  const int64_t leaf_rows = window.pitch == 1 ? kLeafRows / 4 * run_ : kLeafRows;
  GatherPairwise(
      window, leaf_rows, totals,
      Spare(window.rows > leaf_rows ? std::bit_width<uint64_t>(window.rows / leaf_rows) * columns
                                    : 0));
}

void WindowReducer::Fold(std::byte* totals, int64_t count, int64_t folded) {
  const int64_t bytes = program_.total_bytes;
  GatherFor(program_.total_bytes, isa_)(each_,
                                        {totals, count / folded, folded * bytes, folded, bytes});
  CombineRows(program_, each_, folded, count / folded);
  std::copy_n(each_, count / folded * bytes, totals);
}

void WindowReducer::Unfold(std::byte* settled, int64_t count, int64_t folded) {
  const int64_t bytes = program_.total_bytes;
  GatherFor(program_.total_bytes, isa_)(each_, {settled, folded, 0, count / folded, bytes});
  std::copy_n(each_, count * bytes, settled);
}

std::byte* WindowReducer::Spare(int64_t totals) {
  const int64_t bytes = totals * program_.total_bytes;
  if (bytes > spare_bytes_)
    spare_ = std::make_unique_for_overwrite<std::byte[]>(spare_bytes_ = bytes);
  return spare_.get();
}

void WindowReducer::SpreadBlock(int64_t start, int64_t count, const std::byte* settled) {
  program_.spread(program_.program, blocks_.Open(start, count), settled, count);
  blocks_.Close(count);
}

// The rows fit in one block.
void WindowReducer::SpreadRows(int64_t start, int64_t rows, int64_t length,
                               const std::byte* settled) {
  std::array<void*, funcs::kMaxOperands> arrays;
  std::copy_n(blocks_.Open(start, rows * length), program_.types.count, arrays.begin());
  for (int64_t row = 0; row < rows; ++row) {
    program_.spread_one(program_.program, arrays.data(), settled + row * program_.total_bytes,
                        length);
    for (int k = 0; k < program_.types.count; ++k)
      arrays[k] = static_cast<std::byte*>(arrays[k]) + length * program_.types.width(k);
  }
  blocks_.Close(rows * length);
}

void WindowReducer::SpreadSlabs(int64_t start, const TermShape& shape, const std::byte* settled) {
  if (shape.columns == 1 && shape.rows >= kFewestUniformTerms)
    return SpreadRows(start, shape.slabs, shape.rows, settled);
  const int64_t bytes = program_.total_bytes;
  const Mover gather = GatherFor(program_.total_bytes, isa_);
  auto* const first = const_cast<std::byte*>(settled);
  if (shape.columns == 1) gather(each_, {first, shape.rows, 0, shape.slabs, bytes});
  for (int64_t slab = 0; shape.columns > 1 && slab < shape.slabs; ++slab) {
    gather(each_ + slab * shape.rows * shape.columns * bytes,
           {first + slab * shape.columns * bytes, shape.columns, bytes, shape.rows, 0});
  }
  SpreadBlock(start, shape.slabs * shape.rows * shape.columns, each_);
}

void WindowReducer::Spread(const Window& window, const std::byte* settled) {
  if (window.pitch == 1) {
    for (int64_t row = 0; row < window.rows; row += block_)
      SpreadRows(window.start + row, 1, std::min(block_, window.rows - row), settled);
    return;
  }
  const int64_t together =
      window.columns == window.pitch ? std::min(block_ / window.pitch, window.rows) : 1;
  if (together > 1) {
    SpreadSlabs(window.start, {1, together, window.columns, 0}, settled);
    for (int64_t row = together; row < window.rows; row += together) {
      SpreadBlock(window.start + row * window.pitch,
                  std::min(together, window.rows - row) * window.pitch, each_);
    }
    return;
  }
  for (int64_t row = 0; row < window.rows; ++row) {
    for (int64_t column = 0; column < window.columns; column += block_) {
      SpreadBlock(window.start + row * window.pitch + column,
                  std::min(block_, window.columns - column),
                  settled + column * program_.total_bytes);
    }
  }
}

void CombineRows(const BlockProgram& program, std::byte* totals, int64_t rows, int64_t columns) {
  while (rows > 1) {
    const int64_t kept = (rows + 1) / 2;
    program.combine(totals, totals + kept * columns * program.total_bytes, (rows - kept) * columns);
    rows = kept;
  }
}

void CombineRows(const BlockProgram& program, std::byte* totals, int64_t rows, int64_t columns,
                 int64_t pitch) {
  if (columns == pitch) return CombineRows(program, totals, rows, columns);
  const int64_t row_bytes = pitch * program.total_bytes;
  for (; rows > 1; rows = (rows + 1) / 2) {
    for (int64_t row = 0; row < rows / 2; ++row)
      program.combine(totals + row * row_bytes, totals + (row + (rows + 1) / 2) * row_bytes,
                      columns);
  }
}

}  // namespace phi::inline v1::cpu
