#include "phi/kernels/funcs/nms.h"

#include <algorithm>
#include <array>
#include <vector>

#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/cpu/vectorize.h"

namespace phi::inline v1::cpu {
namespace {

// Each corner's values lie side by side. Spare lanes are NaN, and suppress nothing.
template <typename C>
using KeptBoxes = std::array<std::array<C, kNmsLanes>, 4>;

template <typename C>
[[gnu::always_inline]] inline bool AnySuppresses(Isa /*isa*/, const KeptBoxes<C>* begin,
                                                 const KeptBoxes<C>* end, funcs::Corners<C> box,
                                                 float threshold) {
  for (const KeptBoxes<C>* kept = begin; kept != end; ++kept) {
    int found = 0;
#pragma GCC unroll 1
    for (int i = 0; i < kNmsLanes; ++i)
      found |= funcs::Suppresses({(*kept)[0][i], (*kept)[1][i], (*kept)[2][i], (*kept)[3][i]}, box,
                                 threshold)
                   ? 1
                   : 0;
    if (found != 0) return true;
  }
  return false;
}

template <typename C>
int KeepBoxes(const CPUContext& context, const funcs::NmsJob& job) {
  for (int box = 0; box < job.boxes; ++box) {
    PADDLE_ENFORCE(
        job.BoxAt<C>(box).is_finite(),
        EnforceNotMet(job.kError.code, Format("%s; see box %d", job.kError.without_op(), box)));
  }
  const auto any_suppresses = Vectorized<&AnySuppresses<C>>::For(context.isa());
  KeptBoxes<C> none;
  for (auto& corner : none) corner.fill(std::numeric_limits<C>::quiet_NaN());
  std::vector<KeptBoxes<C>> kept;
  int count = 0;
  for (int first = 0; first < job.boxes && count < job.capacity; first += kNmsStripe) {
    const int length = std::min(kNmsStripe, job.boxes - first);
    const int64_t settled = count / kNmsLanes;
    std::array<bool, kNmsStripe> is_dropped;
    ParallelByTraffic(context, length, length * settled * sizeof(none),
                      [&](int64_t begin, int64_t end) {
                        for (auto i = static_cast<int>(begin); i < end; ++i)
                          is_dropped[i] = any_suppresses(kept.data(), kept.data() + settled,
                                                         job.BoxAt<C>(first + i), job.threshold);
                      });
    for (int i = 0; i < length && count < job.capacity; ++i) {
      if (is_dropped[i]) continue;
      const funcs::Corners<C> box = job.BoxAt<C>(first + i);
      if (any_suppresses(kept.data() + settled, kept.data() + kept.size(), box, job.threshold))
        continue;
      if (count % kNmsLanes == 0) kept.push_back(none);
      const std::array corners = {box.left, box.top, box.right, box.bottom};
      for (int corner = 0; corner < 4; ++corner)
        kept.back()[corner][count % kNmsLanes] = corners[corner];
      job.kept[count++ * job.stride] = first + i;
    }
  }
  return count;
}

}  // namespace
}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

void Suppress(const CPUContext& context, const NmsJob& job) {
  *job.count =
      job.is_double() ? cpu::KeepBoxes<double>(context, job) : cpu::KeepBoxes<float>(context, job);
  for (int i = *job.count; i < job.capacity; ++i) job.kept[i * job.stride] = -1;
}

}  // namespace phi::inline v1::funcs
