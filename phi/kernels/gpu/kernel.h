#pragma once

#include <array>
#include <cstdint>

#include "phi/backends/gpu_context.h"
#include "phi/kernels/funcs/routing.h"
#include "phi/kernels/gpu/tuning.h"

namespace phi::inline v1::gpu {

struct Grid {
  enum Start : char {
    kInTurn,
    // It may start before the kernel ahead of it ends, and so calls WaitForKernelAhead().
    kEarly,
    // All its blocks run at once, and may wait for each other.
    kAllAtOnce
  };

  int64_t blocks;
  int threads = kBlockThreads;
  int shared_bytes = 0;
  // Neighbouring blocks that run together, and can read each other's shared memory.
  int cluster = 1;
  Start start = kInTurn;
};

// A kernel with its types erased, so that one planner serves every functor. It brings its launcher,
// because it is known only to the CUDA runtime of the binary that holds it.
struct Kernel {
  template <typename... Args>
  void operator()(const GPUContext& context, const Grid& grid, const Args*... args) const {
    std::array pointers = {const_cast<void*>(static_cast<const void*>(args))...};
    launch(context, entry, grid, pointers.data());
  }

  const void* entry;
  void (*launch)(const GPUContext& context, const void* entry, const Grid& grid, void** args);
};

inline int64_t LaunchSteps(const funcs::Routing& routing) {
  return routing.act_large() ? kProbeLaunchSteps : kMaxLaunchSteps;
}

}  // namespace phi::inline v1::gpu
