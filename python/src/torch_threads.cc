#include "python/src/torch_threads.h"

#include <pthread.h>
#include <utility>

#include "python/src/torch_abi.h"

namespace phi_python {
namespace {

class TorchThreads : public phi::Executor {
 public:
  static std::shared_ptr<phi::Executor> Find() {
    auto threads = std::make_shared<TorchThreads>();
    return FindInTorch("torch_parallel_for", &threads->parallel_for_) &&
                   FindInTorch("torch_get_num_threads", &threads->get_num_threads_)
               ? threads
               : nullptr;
  }

  int num_threads() const override {
    uint32_t threads = 1;
    get_num_threads_(&threads);
    return static_cast<int>(threads);
  }

  void Run(int threads, Task task, void* state) override {
    // OpenMP hangs in the child of a fork() once the parent has used it.
    if (forked) return phi::DefaultExecutor()->Run(threads, task, state);
    std::pair job(task, state);
    const auto run = [](int64_t begin, int64_t end, void* erased) {
      const auto [job_task, job_state] = *static_cast<decltype(job)*>(erased);
      for (; begin < end; ++begin) job_task(job_state, static_cast<int>(begin));
    };
    if (parallel_for_(0, threads, 1, run, &job) != 0) run(0, threads, &job);
  }

  bool calls_every_number() const override { return !forked; }

  static inline bool forked = false;

 private:
  int32_t (*parallel_for_)(int64_t, int64_t, int64_t, void (*)(int64_t, int64_t, void*),
                           void*) = nullptr;
  int32_t (*get_num_threads_)(uint32_t*) = nullptr;
};

[[maybe_unused]] const int kWatchesForks =
    pthread_atfork(nullptr, nullptr, [] { TorchThreads::forked = true; });

}  // namespace

std::shared_ptr<phi::Executor> FindTorchThreads() { return TorchThreads::Find(); }

}  // namespace phi_python
