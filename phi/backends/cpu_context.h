#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "phi/backends/executor.h"
#include "phi/common/macros.h"
#include "phi/core/device_context.h"

namespace phi::inline v1 {

// The instruction sets that CPU kernels are compiled for. kBaseline is all that a machine other
// than x86-64 has.
enum class Isa : uint8_t { kBaseline, kAvx2, kAvx512 };

// The best set this machine has, or a lower one if PHI_MAX_ISA is baseline or avx2.
PHI_API Isa BestIsa();

class PHI_API CPUContext : public DeviceContext {
 public:
  static constexpr Backend kBackend = Backend::CPU;

  CPUContext() : DeviceContext(CPUPlace()) {}
  explicit CPUContext(const CPUPlace& place) : DeviceContext(place) {}

  // Null restores the default. Results do not depend on the threads.
  void SetExecutor(std::shared_ptr<Executor> executor) { executor_ = std::move(executor); }
  void SetNumThreads(int threads) { executor_ = MakeThreadPool(threads); }
  Executor& executor() const { return executor_ ? *executor_ : *DefaultExecutor(); }

  Isa isa() const { return isa_; }
  // Refuses a set above BestIsa().
  void SetIsa(Isa isa);

  // Calls body(begin, end) on pieces that cover [0, count), none shorter than `grain` but the last.
  // A single piece runs on the caller's thread. If bodies throw, the exception from the earliest
  // piece is rethrown.
  template <typename Body>
  void ParallelFor(int64_t count, int64_t grain, const Body& body) const {
    if (count >= 2 * grain) {
      ForkJoin(count, grain, &body, [](const void* erased, int64_t begin, int64_t end) {
        (*static_cast<const Body*>(erased))(begin, end);
      });
    } else if (count > 0) {
      body(0, count);
    }
  }

  void Memcpy(void* destination, const void* source, size_t bytes) const override;

 private:
  using RangeFunction = void (*)(const void* body, int64_t begin, int64_t end);

  void ForkJoin(int64_t count, int64_t grain, const void* body, RangeFunction call) const;
  Allocator& DefaultAllocator() const override { return *DefaultCPUAllocator(); }

  std::shared_ptr<Executor> executor_;
  Isa isa_ = BestIsa();
};

}  // namespace phi::inline v1
