#pragma once

#include <memory>

#include "phi/common/macros.h"

namespace phi::inline v1 {

// The threads that CPU kernels run on. Two pools that both spin slow each other down, so a host
// with a pool of its own should wrap it in this.
class PHI_API Executor {
 public:
  using Task = void (*)(void* state, int thread);

  virtual ~Executor() = default;

  virtual int num_threads() const = 0;

  // Calls the task on at least one and at most `threads` threads, and returns when those calls
  // have. The calls share the work among themselves, so any number of them finishes it. Each starts
  // on the part that `thread`, 0 or more, selects; a thread that keeps its number finds that part
  // in its cache. Tasks do not throw. Many threads may call Run at once.
  virtual void Run(int threads, Task task, void* state) = 0;

  // Whether Run always makes one call for each number below `threads`. Small loops are then
  // cheaper.
  virtual bool calls_every_number() const { return false; }
};

// A pool of `threads` threads, the caller's among them. It starts on first use and survives fork().
PHI_API std::shared_ptr<Executor> MakeThreadPool(int threads);

// One thread for each core this process may use, or as many as PHI_NUM_THREADS says.
PHI_API const std::shared_ptr<Executor>& DefaultExecutor();

}  // namespace phi::inline v1
