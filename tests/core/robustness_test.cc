// What must hold for every engine: when memory runs out, and with many callers at once.
#include <atomic>
#include <new>
#include <thread>

#include "tests/harness/heap.h"
#include "tests/harness/kernel_test.h"

namespace phi::test {
namespace {

// Counts its blocks, and refuses one request.
class RationedAllocator : public Allocator {
 public:
  explicit RationedAllocator(const DeviceContext& plain) : plain_(plain) {}

  std::shared_ptr<void> Allocate(size_t bytes) override {
    PADDLE_ENFORCE(requests++ != failing, errors::ResourceExhausted("rationed"));
    const std::shared_ptr<void> memory = plain_.Workspace(bytes);
    ++live;
    return {memory.get(), [this, memory](void* /*freed*/) { --live; }};
  }

  std::atomic<int64_t> requests = 0;
  std::atomic<int64_t> live = 0;
  int64_t failing = -1;

 private:
  const DeviceContext& plain_;
};

class RobustnessTest : public KernelTest {
 protected:
  using Context = const DeviceContext&;
  using Work = std::function<DenseTensor(Context)>;

  // Between them they take every kind of workspace.
  std::vector<Work> EveryEngine() {
    const auto floats = [&](const DDim& dims, Layout layout = Layout::kContiguous) {
      return Make(Array::Generate(DataType::FLOAT32, dims, [&](int64_t) { return Draw(-9, 9); }),
                  layout)
          .tensor();
    };
    const DenseTensor x = floats({3000, 24});
    const DenseTensor turned = floats({3000, 24}, Layout::kTransposed);
    const DenseTensor row = floats({24});
    const DenseTensor weights = floats({3000});
    const DenseTensor picks = Make(Array::Generate(DataType::INT64, {3000}, [&](int64_t) {
                                return Draw(0, 2999);
                              })).tensor();
    const DenseTensor cuts = Tensor<int64_t>({4}, {0, 5, 5, 3000});
    const DenseTensor ranges = Tensor<int64_t>({3, 2}, {7, 2900, 0, 10, 5, 3000});
    const DenseTensor map = floats({1, 24, 20, 30});
    const DenseTensor boxes = Tensor<float>({2, 4}, {1, 2, 15, 11, 3, 3, 28, 19});
    return {[=](Context c) { return api::add(c, api::multiply(c, x, turned), 2); },
            [=](Context c) { return std::get<1>(api::multiply_grad(c, x, row, x)); },
            [=](Context c) { return api::add_n(c, {&x, &turned, &x}); },
            [=](Context c) {
              const auto parts = api::split_with_num(c, turned, 3, 1);
              return api::concat(c, {&parts[2], &parts[0], &parts[1]}, 0);
            },
            [=](Context c) { return api::slice_array(c, {x, turned, row}, {0}, {3})[1]; },
            [=](Context c) {
              return api::set_value(c, x, {0}, {1}, {1}, {0}, {}, {}, {24},
                                    std::vector<Scalar>(24, 5));
            },
            [=](Context c) { return api::softmax(c, x, 0); },
            [=](Context c) { return api::sum(c, x); },
            [=](Context c) { return api::gather_grad(c, x, picks, x); },
            [=](Context c) { return api::segment_softmax(c, x, cuts); },
            [=](Context c) {
              const DenseTensor maxima = api::reduce_slice_max(c, x, ranges);
              return api::reduce_slice_max_grad(c, x, ranges, maxima, maxima);
            },
            [=](Context c) {
              const DenseTensor sums = api::weighted_gather_sum(c, x, weights, picks, cuts);
              return std::get<0>(api::weighted_gather_sum_grad(c, x, weights, picks, cuts, sums));
            },
            [=](Context c) {
              const DenseTensor pooled = api::roi_align(c, map, boxes, {}, 7, 7);
              return std::get<0>(api::roi_align_grad(c, map, boxes, {}, pooled, 7, 7));
            },
            [=](Context c) {
              const auto [pooled, arg_max] = api::roi_pool(c, map, boxes, {}, 7, 7);
              return std::get<0>(api::roi_pool_grad(c, map, boxes, {}, arg_max, pooled, 7, 7));
            },
            [=](Context c) {
              return api::psroi_pool_grad(c, map, boxes, {},
                                          api::psroi_pool(c, map, boxes, {}, 2, 2, 6), 2, 2, 6);
            },
            [=](Context c) { return api::nms(c, boxes, 0.1F, 2); }};
  }

  // With default settings, but for the CPU's threads.
  std::unique_ptr<DeviceContext> FreshContext(int threads) const {
    if (on_gpu()) return std::make_unique<GPUContext>();
    auto cpu = std::make_unique<CPUContext>();
    cpu->SetNumThreads(threads);
    return cpu;
  }

  // Each thread starts at another engine, and must get the bits that a lone caller does.
  void RunOnEightThreads(Context shared) {
    const std::vector<Work> works = EveryEngine();
    std::vector<Array> expected;
    expected.reserve(works.size());
    for (const Work& work : works) expected.push_back(Read(work(context())));
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (size_t first = 0; first < 8; ++first) {
      threads.emplace_back([&, first] {
        for (size_t i = first; i < first + 2 * works.size(); ++i)
          EXPECT_EQ(ReadArray(shared, works[i % works.size()](shared)), expected[i % works.size()]);
      });
    }
  }
};

PHI_KERNEL_SUITE(Robustness, RobustnessTest);

TEST_P(Robustness, AnyRefusalOfTheAllocatorThrowsLeaksNothingAndIsForgotten) {
  const std::unique_ptr<DeviceContext> own = FreshContext(3);
  const auto allocator = std::make_shared<RationedAllocator>(context());
  own->SetAllocator(allocator);
  for (const Work& work : EveryEngine()) {
    allocator->requests = 0;
    const Array expected = Read(work(*own));
    for (int64_t failing = allocator->requests - 1; failing >= 0; --failing) {
      allocator->failing = allocator->requests + failing;
      EXPECT_REFUSED(work(*own), RESOURCE_EXHAUSTED, "rationed");
      ASSERT_EQ(allocator->live, 0);
      ASSERT_EQ(Read(work(*own)), expected);
    }
    allocator->failing = -1;
  }
}

TEST_P(Robustness, AnyFailureOfTheHeapThrowsLeaksNothingAndIsForgotten) {
  const std::unique_ptr<DeviceContext> own = FreshContext(1);
  for (const Work& work : EveryEngine()) {
    const Array expected = Read(work(*own));
    for (int64_t failing = 0;; ++failing) {
      Heap() = {.failing = failing};
      bool has_thrown = false;
      try {
        work(*own);
      } catch (const std::bad_alloc&) {
        has_thrown = true;
      }
      const HeapUse use = std::exchange(Heap(), {});
      ASSERT_EQ(use.allocations, use.frees) << "at allocation " << failing;
      if (use.failing >= 0) break;
      // A stable sort goes on without its buffer.
      EXPECT_TRUE(has_thrown || use.allocations > failing);
      ASSERT_EQ(Read(work(*own)), expected);
    }
  }
}

TEST_P(Robustness, EightThreadsShareAContext) { RunOnEightThreads(*FreshContext(3)); }

TEST_P(Robustness, EightStreamsShareNoWorkspace) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU has streams";
  // cudaStreamPerThread, which names another stream on each thread.
  RunOnEightThreads(GPUContext(GPUPlace(), reinterpret_cast<gpuStream_t>(2)));
}

}  // namespace
}  // namespace phi::test
