#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "phi/backends/executor.h"

namespace tiny {

class ThreadPool : public phi::Executor {
 public:
  // The caller of Run is one of the threads.
  explicit ThreadPool(int threads) {
    for (int i = 1; i < threads; ++i)
      workers_.emplace_back([this, i](const std::stop_token& stop) { Work(stop, i); });
  }

  int num_threads() const override { return static_cast<int>(workers_.size()) + 1; }
  int64_t jobs() const { return jobs_; }

  void Run(int threads, Task task, void* state) override {
    ++jobs_;
    Job job{task, state};
    std::unique_lock lock(mutex_);
    offers_.insert(offers_.end(), threads - 1, &job);
    lock.unlock();
    offered_.notify_all();
    task(state, 0);
    lock.lock();
    // Any number of calls finishes the work, so there is no need to wait for a worker to start.
    std::erase(offers_, &job);
    finished_.wait(lock, [&] { return job.running == 0; });
  }

 private:
  struct Job {
    Task task;
    void* state;
    int running = 0;
  };

  void Work(const std::stop_token& stop, int number) {
    std::unique_lock lock(mutex_);
    while (offered_.wait(lock, stop, [&] { return !offers_.empty(); })) {
      Job& job = *offers_.front();
      offers_.pop_front();
      ++job.running;
      lock.unlock();
      job.task(job.state, number);
      lock.lock();
      if (--job.running == 0) finished_.notify_all();
    }
  }

  std::atomic<int64_t> jobs_ = 0;
  std::mutex mutex_;
  std::condition_variable_any offered_;
  std::condition_variable finished_;
  std::deque<Job*> offers_;
  std::vector<std::jthread> workers_;  // Last, so that they stop before the rest is destroyed.
};

}  // namespace tiny
