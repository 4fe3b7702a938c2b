#pragma once

#include <algorithm>
#include <cstdint>

#include "phi/backends/cpu_context.h"
#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/funcs/routing.h"

namespace phi::inline v1::cpu {

// Calls body(begin, end) over `count` items that together read and write `traffic` bytes.
template <typename Body>
void ParallelByTraffic(const CPUContext& context, int64_t count, int64_t traffic,
                       const Body& body) {
  const int64_t grain_bytes = funcs::Routing(context.route_probe()).act_large() ? 1 : kGrainBytes;
  if (traffic < 2 * grain_bytes) return body(0, count);
  context.ParallelFor(count, std::max<int64_t>(count / (traffic / grain_bytes), 1), body);
}

}  // namespace phi::inline v1::cpu
