#include "phi/kernels/gpu/map_plan.h"

#include <algorithm>

#include "phi/kernels/funcs/word.h"

namespace phi::inline v1::gpu {

MapParts SplitIntoPacks(const funcs::MapJob& job, int lanes) {
  const int last = job.loop.rank - 1;
  const auto [size, stride] = job.loop.inner();
  bool packs = true;
  for (int k = 0; k < funcs::kMaxOperands; ++k) {
    if (stride[k] == 0) continue;
    const int width = SizeOf(job.dtypes[k]);
    auto misalignment = reinterpret_cast<int64_t>(job.loop.base[k]);
    for (int axis = 0; axis < last; ++axis) misalignment |= job.loop.axes[axis].stride[k];
    packs &=
        stride[k] == width && misalignment % std::min(width * lanes, funcs::kMaxWordBytes) == 0;
  }
  MapParts parts = {job.loop, job.loop};
  const int64_t pack_count = packs ? size / lanes : 0;
  parts.packed.axes[last].size = pack_count;
  for (int64_t& step : parts.packed.axes[last].stride) step *= lanes;
  parts.rest.Narrow(last, pack_count * lanes, size);
  return parts;
}

}  // namespace phi::inline v1::gpu
