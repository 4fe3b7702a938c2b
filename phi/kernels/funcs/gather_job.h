#pragma once

#include <cstdint>

#include "phi/backends/cpu_context.h"
#include "phi/backends/data_error.h"
#include "phi/backends/gpu_context.h"
#include "phi/kernels/funcs/copy_job.h"
#include "phi/kernels/funcs/ranges.h"

// Copies and sums whose rows an index tensor picks.
namespace phi::inline v1::funcs {

// Each index must lie in [0, length).
struct Picks {
  PHI_INLINE bool Allows(int64_t index) const { return index >= 0 && index < length; }

  Indices indices;
  int64_t count;
  int64_t length;
  const DataError* error;
  // For RunGather: an index below the one before it is bad too.
  bool must_rise = false;
};

inline constexpr int kIndex = 2;

// At each step of the loop `run` bytes move, from the source plus the index there times `stride`.
struct PHI_API GatherJob {
  // `destination` has picks.count along `axis`, and is not empty.
  GatherJob(const TensorView& destination, TensorView source, int axis, const Picks& picks);

  Picks picks;
  StridedLoop<3> loop;
  int64_t run;
  int64_t stride;
  // Whether a bad index gives NaN, and not 0.
  bool has_nan;
};

PHI_API void RunGather(const CPUContext& context, const GatherJob& job);
PHI_API void RunGather(const GPUContext& context, const GatherJob& job);

// A stable sort. Writes the places of the indices to `order`, and the picks.length + 1 boundaries
// between the runs of each value. A bad index is in no run.
PHI_API void SortPicks(const GPUContext& context, const Picks& picks, int32_t* order,
                       int32_t* boundaries);

// The gradient of a gather along the last axis, from that sort. Does nothing, and returns false, if
// this route does not suit the tensors. Neither is empty.
PHI_API bool SumPickedColumns(const GPUContext& context, const Picks& picks, const int32_t* order,
                              const int32_t* boundaries, const DenseTensor& terms,
                              const DenseTensor& sums);

}  // namespace phi::inline v1::funcs
