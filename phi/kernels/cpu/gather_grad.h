#pragma once

#include "phi/kernels/funcs/gather_job.h"

namespace phi::inline v1::cpu {

// Gives each row of `sums` the total of the rows of `terms` that pick it. Both are contiguous, of a
// numeric dtype, and `terms` is not empty.
PHI_API void AddPickedRows(const CPUContext& context, const funcs::Picks& picks,
                           const DenseTensor& terms, int axis, const DenseTensor& sums);

}  // namespace phi::inline v1::cpu
