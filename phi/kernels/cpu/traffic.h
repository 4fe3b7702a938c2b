#pragma once

#include <algorithm>
#include <cstdint>

#include "phi/backends/cpu_context.h"
#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/funcs/routing.h"

// What a call's size in bytes decides.
namespace phi::inline v1::cpu {

// Whether a call that touches so many bytes stores its output past the cache.
inline bool ShouldStream(int64_t traffic, const funcs::Routing& routing) {
  return traffic >= kStreamBytes || routing.act_large();
}

// Calls body(begin, end) over `count` items that together take as long as `traffic` bytes do to
// read and write.
template <typename Body>
void ParallelByTraffic(const CPUContext& context, int64_t count, int64_t traffic,
                       const Body& body) {
  const bool acts_large = funcs::Routing(context.route_probe()).act_large();
  if (traffic < (acts_large ? 2 : 2 * kGrainBytes)) return body(0, count);
  const int64_t grain_bytes = acts_large ? 1
                                         : std::clamp(traffic / context.executor().num_threads(),
                                                      kFinestGrainBytes, kGrainBytes);
  context.ParallelFor(count, std::max<int64_t>(count / (traffic / grain_bytes), 1), body);
}

}  // namespace phi::inline v1::cpu
