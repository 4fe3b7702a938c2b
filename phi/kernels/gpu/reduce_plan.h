#pragma once

#include <cstdint>
#include <string_view>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/reduce_job.h"
#include "phi/kernels/gpu/kernel.h"
#include "phi/kernels/gpu/operand.h"

namespace phi::inline v1::gpu {

namespace route {
// A group of threads shares a row, or one row from each of several planes.
inline constexpr std::string_view kRows = "rows";
// A thread keeps a total for each lane of a pack, and goes down the columns.
inline constexpr std::string_view kColumns = "columns";
// A block lays many small reductions out in shared memory.
inline constexpr std::string_view kSlabs = "slabs";
}  // namespace route

// What the planner needs to know of a program.
struct ReduceTraits {
  funcs::OperandTypes types;
  int lanes;
  int term_bytes;
  int total_bytes;
  bool spreads;
};

// Each kernel's geometry. A split is one of the parts in which an output's terms are taken, each
// with a partial total of its own.
struct RowsGeometry {
  int lines;
  int length;
  funcs::Divisor kept;
  // A group is 2^across_bits threads along a line, on each of several lines at once.
  int across_bits;
  int group_bits;
  int groups;
  // A group's part of a line, and of the lines.
  int length_each;
  int lines_each;
  funcs::Divisor length_splits;
  funcs::Divisor line_splits;
  int cluster;
  // A group starts at a multiple of this many packs, so that its stores fill whole sectors.
  int alignment;
  // Whether a program that spreads keeps its inputs in shared memory between its passes.
  int stashes;
};

struct ColumnsGeometry {
  int slab;
  funcs::Divisor columns;
  // Steps after which packs meet the same columns again: one or more whole rows.
  int period;
  // Steps. Packs start at the same place in a run of this many, in every period. 1 if they do not.
  int alignment;
  // A block is `across` packs wide, and covers `down` periods in each of its turns.
  funcs::Divisor across;
  int down;
  int turns;
  funcs::Divisor strips;
  funcs::Divisor splits;
  // Neighbouring columns of one output. Each counts as a split.
  funcs::Divisor folded;
};

struct SlabsGeometry {
  int rows;
  funcs::Divisor columns;
  funcs::Divisor slab;
  int slabs_each;
  // Threads that share an output.
  int group_bits;
  // Where the totals lie in shared memory, after the terms.
  int totals_offset;
};

struct ReducePlan {
  std::string_view route;
  Grid grid;
  // Partial totals for each output. With one, no second kernel has to combine them.
  int splits = 1;
  union {
    RowsGeometry rows;
    ColumnsGeometry columns;
    SlabsGeometry slabs;
  } geometry;
};

// For a loop of `steps` whose terms may be taken in any order, or 0 if they may not.
PHI_API funcs::LineLimits LimitsOfLines(int64_t steps, const ReduceTraits& traits,
                                        const funcs::Routing& routing);

// `max_cluster` is 1 where the device or the binary has no clusters, and 0 if the shape is only
// part of each row.
PHI_API ReducePlan PlanReduce(const funcs::ReduceShape& shape, const ReduceTraits& traits,
                              int multiprocessors, int max_cluster, const funcs::Routing& routing);

}  // namespace phi::inline v1::gpu
