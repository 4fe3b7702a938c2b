#include "phi/kernels/cpu/picks.h"

#include <algorithm>
#include <numeric>

#include "phi/kernels/cpu/traffic.h"

namespace phi::inline v1::cpu {

void CheckPicks(const CPUContext& context, const funcs::Picks& picks) {
  const funcs::Indices indices = picks.indices;
  const int64_t last = picks.length - 1;
  ParallelByTraffic(
      context, picks.count, picks.count * kPickCostBytes, [&](int64_t begin, int64_t end) {
        // The sign bit ends up set if any is below 0, above the last, or below the one before.
        uint64_t signs = 0;
        const auto check = [&](const auto& list) {
          for (int64_t i = begin; i < end; ++i)
            signs |= static_cast<uint64_t>(list[i]) | (static_cast<uint64_t>(last) - list[i]);
          for (int64_t i = std::max<int64_t>(begin, 1); i < (picks.must_rise ? end : 0); ++i)
            signs |= static_cast<uint64_t>(list[i]) - list[i - 1];
        };
        indices.is_wide != 0 && indices.stride == sizeof(int64_t)
            ? check(reinterpret_cast<const int64_t*>(indices.first))
            : check(indices);
        for (int64_t i = begin; signs >> 63 != 0 && i < end; ++i) {
          PADDLE_ENFORCE(picks.Allows(indices[i]) &&
                             !(picks.must_rise && i > 0 && indices[i] < indices[i - 1]),
                         EnforceNotMet(picks.error->code, Format("%s, which is %d, got %d at %d",
                                                                 picks.error->without_op(),
                                                                 picks.length, indices[i], i)));
        }
      });
}

SortedPicks::SortedPicks(const CPUContext& context, const funcs::Picks& picks)
    : memory_(context.Workspace((picks.count + picks.length + 1) * sizeof(int32_t))),
      order_(static_cast<int32_t*>(memory_.get()), picks.count),
      boundaries_(order_.data() + picks.count, picks.length + 1) {
  const funcs::Indices indices = picks.indices;
  std::ranges::fill(boundaries_, 0);
  for (int64_t i = 0; i < picks.count; ++i) ++boundaries_[indices[i]];
  std::inclusive_scan(boundaries_.begin(), boundaries_.end(), boundaries_.begin());
  for (auto i = static_cast<int32_t>(picks.count); i-- > 0;) order_[--boundaries_[indices[i]]] = i;
}

}  // namespace phi::inline v1::cpu
