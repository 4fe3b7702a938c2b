#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>

#include "phi/kernels/funcs/copy_job.h"
#include "phi/kernels/funcs/word.h"

namespace phi::inline v1::funcs {

// A copy whose two sides are contiguous along different axes, as from a channels-last tensor. It
// goes in square tiles, so that both sides move whole cache lines.
struct Transposition {
  using Axis = StridedLoop<2>::Axis;

  // The other axes. Its bases are the copy's.
  StridedLoop<2> outer;
  Axis written;  // The destination is contiguous along this one,
  Axis read;     // and the source along this one.
  int word;

  // Whether going by rows would fetch a sector for each word.
  bool is_worth_tiling() const {
    return std::abs(written.stride[kSrc]) >= 32 && written.size >= 8 && read.size >= 8;
  }
};

inline std::optional<Transposition> AsTransposition(const CopyJob& job) {
  const int last = job.loop.rank - 1;
  if (job.loop.inner().stride[kDst] != job.run || job.run > kMaxWordBytes ||
      (job.run & (job.run - 1)) != 0)
    return std::nullopt;
  for (int axis = 0; axis < last; ++axis) {
    if (std::abs(job.loop.axes[axis].stride[kSrc]) != job.run) continue;
    StridedLoop<2> loop = job.loop;
    if (loop.axes[axis].stride[kSrc] < 0) loop.Reverse(axis);
    Transposition found = {loop, loop.axes[last], loop.axes[axis], static_cast<int>(job.run)};
    found.outer.axes[last].size = found.outer.axes[axis].size = 1;
    found.outer.MergeAxes();
    if (found.outer.rank == 0) found.outer.axes[found.outer.rank++] = {1, {0, 0}};
    return found;
  }
  return std::nullopt;
}

}  // namespace phi::inline v1::funcs
