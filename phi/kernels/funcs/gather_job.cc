#include "phi/kernels/funcs/gather_job.h"

#include <utility>

namespace phi::inline v1::funcs {

GatherJob::GatherJob(const TensorView& destination, TensorView source, int axis, const Picks& picks)
    : picks(picks),
      run(destination.width),
      stride(std::exchange(source.strides[axis], 0) * source.width),
      has_nan(VisitDataType(
          source.dtype, []<typename T>(std::type_identity<T>) { return !std::is_integral_v<T>; })) {
  TensorView index(picks.indices.first,
                   {DataType::UINT8, destination.dims, DDim::Filled(source.dims.size(), 0)});
  index.strides[axis] = picks.indices.stride;
  loop = StridedLoop<3>({&destination, &source, &index});
  loop.FollowMemoryOf(kDst);
  if (loop.rank > 0 && loop.inner().stride == std::array<int64_t, 3>{run, run, 0})
    run *= loop.axes[--loop.rank].size;
  if (loop.rank == 0) loop.axes[loop.rank++] = {1, {run, 0, 0}};
}

}  // namespace phi::inline v1::funcs
