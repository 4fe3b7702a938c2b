#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/copy_job.h"
#include "phi/kernels/funcs/rank_switch.h"

namespace phi::inline v1::funcs {

// A copy in Eigen's terms: one side is a stridedSlice of a dense parent tensor, the other is dense.
// The parent is made up from the strides, so any view of this form will do, at its merged rank.
struct EigenSlice {
  struct Axis {
    int64_t parent_size;
    int64_t start;
    int64_t step;
    int64_t count;
  };

  int64_t count() const;
  int64_t parent_count() const;

  std::byte* parent;
  // Null stands for zeros to scatter.
  std::byte* dense;
  // Bytes in an element of the parent.
  int word;
  // Bytes that move for each element of the slice.
  int64_t run;
  // The dense side is the source, as in a gradient.
  bool scatters;
  int rank;
  std::array<Axis, kMaxSwitchedRank> axes;
};

// Empty if the job has no such form. `word` divides every stride.
PHI_API std::optional<EigenSlice> AsEigenSlice(const CopyJob& job, int word);

}  // namespace phi::inline v1::funcs
