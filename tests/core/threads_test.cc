#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "phi/backends/cpu_context.h"
#include "tests/harness/errors.h"
#include "tests/harness/heap.h"

namespace phi::test {
namespace {

bool VisitsEachIndexOnce(const CPUContext& context, int64_t count) {
  std::vector<std::atomic<int>> visits(count);
  context.ParallelFor(count, 3, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) ++visits[i];
  });
  return std::ranges::all_of(visits, [](const std::atomic<int>& visit) { return visit == 1; });
}

class Threads : public testing::Test {
 protected:
  Threads() { context_.SetNumThreads(4); }
  CPUContext context_;
};

TEST_F(Threads, ManyCallersShareOnePool) {
  std::atomic<int> failures = 0;
  std::vector<std::thread> callers(8);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      for (int count = 0; count < 300; ++count)
        failures += VisitsEachIndexOnce(context_, count) ? 0 : 1;
    });
  }
  for (std::thread& caller : callers) caller.join();
  EXPECT_EQ(failures, 0);
}

TEST_F(Threads, TheEarliestErrorIsRethrown) {
  const auto fail = [](int64_t begin, int64_t /*end*/) {
    PADDLE_THROW(errors::OutOfRange("from %d.", begin));
  };
  EXPECT_REFUSED(context_.ParallelFor(1000, 1, fail), OUT_OF_RANGE, "from 0.");
  EXPECT_TRUE(VisitsEachIndexOnce(context_, 1000));
}

TEST_F(Threads, MemoryMayRunOutWhileThePoolStarts) {
  for (int64_t failing = 0, left = -1; left < 0; ++failing) {
    context_.SetNumThreads(4);
    std::atomic<int64_t> visited = 0;
    Heap() = {.failing = failing};
    try {
      context_.ParallelFor(1000, 1, [&](int64_t begin, int64_t end) { visited += end - begin; });
      EXPECT_EQ(visited, 1000);
    } catch (const std::bad_alloc&) {
      EXPECT_EQ(visited, 0);
    }
    left = std::exchange(Heap(), {}).failing;
    EXPECT_TRUE(VisitsEachIndexOnce(context_, 1000));
  }
}

TEST_F(Threads, WorkInTheChildOfAFork) {
  ASSERT_TRUE(VisitsEachIndexOnce(context_, 1000));
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(VisitsEachIndexOnce(context_, 1000) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Threads, AHostsPoolGetsTheLargeCallsOnly) {
  struct Counting : Executor {
    int num_threads() const override { return 8; }
    void Run(int /*threads*/, Task task, void* state) override {
      ++runs;
      task(state, 11);
    }
    int runs = 0;
  };
  const auto pool = std::make_shared<Counting>();
  context_.SetExecutor(pool);
  EXPECT_TRUE(VisitsEachIndexOnce(context_, 5));
  EXPECT_TRUE(VisitsEachIndexOnce(context_, 500));
  EXPECT_EQ(pool->runs, 1);
}

}  // namespace
}  // namespace phi::test
