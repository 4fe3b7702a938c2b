#pragma once

#include "phi/kernels/cpu/roi_boxes.h"

namespace phi::inline v1::cpu {

// Whether this is the gradient of a maximum, in a dtype that can hold its own sums, with every
// plane of every tensor contiguous.
bool CanScatterInPlace(const funcs::RoiJob& job);

// The planes route, which adds straight into the result.
template <typename T>
void ScatterInPlace(const CPUContext& context, const funcs::RoiJob& job, const BoxTable<T>& table);

}  // namespace phi::inline v1::cpu
