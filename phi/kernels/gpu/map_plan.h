#pragma once

#include "phi/common/macros.h"
#include "phi/kernels/funcs/map_job.h"

namespace phi::inline v1::gpu {

// The part of a job that can go in packs of `lanes`, with one step a pack, and the rest. Either may
// have a count of 0.
struct MapParts {
  funcs::StridedLoop<funcs::kMaxOperands> packed;
  funcs::StridedLoop<funcs::kMaxOperands> rest;
};
PHI_API MapParts SplitIntoPacks(const funcs::MapJob& job, int lanes);

}  // namespace phi::inline v1::gpu
