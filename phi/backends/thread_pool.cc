#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <vector>

#include "phi/backends/executor.h"
#include "phi/common/errors.h"

namespace phi::inline v1 {
namespace {

constexpr int kMaxThreads = 1024;
// About the cost of a few sleeps and wake-ups, so back-to-back calls find the workers awake.
constexpr std::chrono::microseconds kSpinTime(100);

// Returns the first value of `word` that is not `old`: spinning at first, then asleep.
uint32_t AwaitChange(const std::atomic<uint32_t>& word, uint32_t old) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (word.load() == old) {
    if (std::chrono::steady_clock::now() > deadline) word.wait(old);
  }
  return word.load();
}

// Workers that join one job at a time. A worker that wakes late finds no seat and is not waited
// for.
class Crew {
 public:
  explicit Crew(int workers) {
    try {
      for (int i = 1; i <= workers; ++i) threads_.emplace_back([this, i] { Work(i); });
    } catch (const std::exception&) {
      // Out of threads or memory. Those that started share the work.
      return;
    }
  }

  ~Crew() {
    stopping_ = true;
    Wake();
    for (std::thread& thread : threads_) thread.join();
  }

  void Run(int helpers, Executor::Task task, void* state) {
    if (busy_.test_and_set()) return task(state, 0);
    task_ = task;
    state_ = state;
    finished_ = 0;
    helpers_ = helpers;
    seats_ = helpers;
    Wake();
    task(state, 0);
    const auto joined = static_cast<uint32_t>(helpers - seats_.exchange(0));
    for (uint32_t done = finished_; done != joined;) done = AwaitChange(finished_, done);
    busy_.clear();
  }

 private:
  void Wake() {
    ++job_;
    job_.notify_all();
  }

  bool TakeSeat() {
    int seats = seats_;
    while (seats > 0 && !seats_.compare_exchange_weak(seats, seats - 1)) {
    }
    return seats > 0;
  }

  void Work(int number) {
    for (uint32_t job = AwaitChange(job_, 0); !stopping_; job = AwaitChange(job_, job)) {
      if (number > helpers_ || !TakeSeat()) continue;
      task_(state_, number);
      ++finished_;
      finished_.notify_one();
    }
  }

  alignas(64) std::atomic<uint32_t> job_ = 0;
  std::atomic<int> helpers_ = 0;
  std::atomic<int> seats_ = 0;
  std::atomic<bool> stopping_ = false;
  Executor::Task task_ = nullptr;
  void* state_ = nullptr;
  alignas(64) std::atomic<uint32_t> finished_ = 0;
  std::atomic_flag busy_;
  std::vector<std::thread> threads_;
};

// How many fork() calls lie between the first process and this one.
int ForkDepth() {
  static std::atomic<int> depth = [] {
    pthread_atfork(nullptr, nullptr, [] { ++depth; });
    return 0;
  }();
  return depth;
}

class ThreadPool : public Executor {
 public:
  explicit ThreadPool(int threads) : threads_(threads) {}

  ~ThreadPool() override {
    if (const Started* started = started_; IsAlive(started)) delete started;
  }

  int num_threads() const override { return threads_; }

  void Run(int threads, Task task, void* state) override {
    Started* started = started_;
    if (!IsAlive(started)) {
      // A crew inherited through fork() has no threads to join, so it is abandoned.
      auto fresh = std::make_unique<Started>(threads_ - 1);
      if (started_.compare_exchange_strong(started, fresh.get())) started = fresh.release();
    }
    started->crew.Run(std::min(threads, threads_) - 1, task, state);
  }

 private:
  struct Started {
    explicit Started(int workers) : crew(workers) {}
    Crew crew;
    int fork_depth = ForkDepth();
  };

  static bool IsAlive(const Started* started) {
    return started != nullptr && started->fork_depth == ForkDepth();
  }

  int threads_;
  std::atomic<Started*> started_ = nullptr;
};

int DefaultThreadCount() {
  if (const char* setting = std::getenv("PHI_NUM_THREADS")) {
    const std::string_view text = setting;
    int threads = 0;
    const auto parsed = std::from_chars(text.begin(), text.end(), threads);
    PADDLE_ENFORCE(
        parsed.ptr == text.end() && threads >= 1 && threads <= kMaxThreads,
        errors::InvalidArgument("PHI_NUM_THREADS must be 1 to %d, got '%s'", kMaxThreads, text));
    return threads;
  }
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : kMaxThreads;
}

}  // namespace

std::shared_ptr<Executor> MakeThreadPool(int threads) {
  PADDLE_ENFORCE(
      threads >= 1 && threads <= kMaxThreads,
      errors::InvalidArgument("a pool must have 1 to %d threads, got %d", kMaxThreads, threads));
  return std::make_shared<ThreadPool>(threads);
}

const std::shared_ptr<Executor>& DefaultExecutor() {
  // Never destroyed: another thread may be inside a kernel when the process exits.
  static const auto* const pool = new std::shared_ptr(MakeThreadPool(DefaultThreadCount()));
  return *pool;
}

}  // namespace phi::inline v1
