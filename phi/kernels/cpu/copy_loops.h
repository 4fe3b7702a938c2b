#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "phi/backends/cpu_context.h"
#include "phi/kernels/cpu/copy_plan.h"

namespace phi::inline v1::cpu {

// The inner loops of the copy engine, for one instruction set. Each does one thread's share.
struct CopyLoops {
  // Steps [begin, end) of the job's loop, in any layout. Holes are left alone.
  void (*walk)(const funcs::CopyJob& job, int64_t begin, int64_t end);
  // Bytes [begin, end) of job.written(), in address order, holes included.
  void (*weave)(const funcs::CopyJob& job, const CopyPlan& plan, int64_t begin, int64_t end);
  // `count` runs, at a stride on each side.
  void (*copy_runs)(std::byte* destination, const std::byte* source, std::array<int64_t, 2> strides,
                    int64_t count, int64_t run);
  // A null source gives zeros. Streamed stores need a fence before another thread reads them.
  void (*copy_run)(std::byte* destination, const std::byte* source, int64_t bytes, bool stream);
  void (*fence)();
};

const CopyLoops& CopyLoopsFor(Isa isa);

}  // namespace phi::inline v1::cpu
