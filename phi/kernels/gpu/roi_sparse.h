#pragma once

#include "phi/kernels/funcs/routing.h"
#include "phi/kernels/gpu/roi_boxes.h"

// A gradient with few boxes is nearly all zeros. Writing those in the order of memory is up to
// three times as fast as tile by tile, and the tiles that boxes touch are summed meanwhile.
namespace phi::inline v1::gpu {

bool IsSparse(const funcs::RoiJob& job, const funcs::Routing& routing);

// Lists the tiles that boxes may touch, and starts to clear the whole gradient. The next kernel may
// start early and read the index. It must wait before it writes, and before it ends.
void ListAndClear(const GPUContext& context, const funcs::RoiJob& job, const BoxIndex& index);

}  // namespace phi::inline v1::gpu
