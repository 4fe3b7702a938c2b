#pragma once

#include <cstdint>

#include "phi/kernels/funcs/functor.h"

// A program as the reduce and segment engines see it: loops over blocks, with no types.
namespace phi::inline v1::cpu {

// A block's terms as [slabs, rows, columns], which add to [slabs, columns] totals.
struct TermShape {
  int64_t slabs;
  int64_t rows;
  int64_t columns;
  // Of the first row.
  int64_t position;
  // Terms from one row to the next, if there is one slab of several columns.
  int64_t pitch = columns;
  bool prefetches = true;
};

struct BlockProgram {
  const void* program;
  const funcs::OperandTypes& types;
  int term_bytes;
  int total_bytes;
  int cost;
  // Null if the first input's elements are the terms.
  void (*terms)(const void* program, void* const* blocks, void* terms, int64_t count);
  void (*clear)(void* totals, int64_t count);
  void (*absorb)(void* totals, const void* terms, const TermShape& shape);
  void (*combine)(void* totals, const void* others, int64_t count);
  // Either this, which fills a block of the results,
  void (*results)(void* block, DataType dtype, const void* totals, int64_t divisor, int64_t count);
  // or these. `spread` takes one total for each element, and `spread_one` the same for all.
  void (*settle)(const void* program, void* totals, int64_t count);
  void (*spread)(const void* program, void* const* blocks, const void* totals, int64_t count);
  void (*spread_one)(const void* program, void* const* blocks, const void* total, int64_t count);
};

}  // namespace phi::inline v1::cpu
