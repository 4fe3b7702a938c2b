#include "phi/kernels/funcs/eigen_slice.h"

#include <cstdlib>
#include <numeric>

namespace phi::inline v1::funcs {
namespace {

std::optional<EigenSlice> Describe(const StridedLoop<2>& loop, int strided, int word, int64_t run) {
  if (loop.rank > kMaxSwitchedRank || !loop.IsDense(1 - strided, run)) return std::nullopt;
  EigenSlice slice = {
      loop.base[strided], loop.base[1 - strided], word, run, strided == kDst, loop.rank, {}};
  // An axis's pitch in the parent must divide its own stride and every outer one.
  int64_t outer_pitch = 0;
  for (int axis = 0; axis < loop.rank; ++axis) {
    const int64_t count = loop.axes[axis].size;
    const int64_t stride = loop.axes[axis].stride[strided];
    if (stride == 0) return std::nullopt;
    const int64_t pitch = axis + 1 == loop.rank ? word : std::gcd(outer_pitch, stride);
    const int64_t step = stride / pitch;
    const int64_t reach = (count - 1) * std::abs(step);
    const int64_t parent_size = axis == 0 ? reach + 1 : outer_pitch / pitch;
    if (reach >= parent_size) return std::nullopt;
    slice.axes[axis] = {parent_size, step < 0 ? reach : 0, count == 1 ? 1 : step, count};
    slice.parent -= slice.axes[axis].start * pitch;
    outer_pitch = pitch;
  }
  return slice;
}

}  // namespace

int64_t EigenSlice::count() const {
  int64_t total = 1;
  for (int axis = 0; axis < rank; ++axis) total *= axes[axis].count;
  return total;
}

int64_t EigenSlice::parent_count() const {
  int64_t total = 1;
  for (int axis = 0; axis < rank; ++axis) total *= axes[axis].parent_size;
  return total;
}

std::optional<EigenSlice> AsEigenSlice(const CopyJob& job, int word) {
  if (!job.has_holes()) {
    if (auto gather = Describe(job.loop, kSrc, word, job.run)) return gather;
  }
  StridedLoop<2> by_source = job.loop;
  if (by_source.count() > 1) by_source.FollowMemoryOf(kSrc);
  return Describe(by_source, kDst, word, job.run);
}

}  // namespace phi::inline v1::funcs
