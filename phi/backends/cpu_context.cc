#include "phi/backends/cpu_context.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <mutex>
#include <string_view>
#include <vector>

#include "phi/common/errors.h"

namespace phi::inline v1 {
namespace {

constexpr std::array<std::string_view, 3> kIsaNames = {"baseline", "avx2", "avx512"};
// More pieces than threads, so that a thread that starts late or runs slowly takes fewer.
constexpr int64_t kPiecesPerThread = 8;

// One thread's part of a loop. A thread that finishes its own takes pieces from the others'.
struct alignas(64) Share {
  std::atomic<int64_t> taken = 0;
};

Isa DetectIsa() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2")) {
    return Isa::kBaseline;
  }
  const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  return avx512 ? Isa::kAvx512 : Isa::kAvx2;
#else
  return Isa::kBaseline;
#endif
}

Isa IsaLimit() {
  const char* setting = std::getenv("PHI_MAX_ISA");
  if (setting == nullptr) return Isa::kAvx512;
  const auto* found = std::find(kIsaNames.begin(), kIsaNames.end(), setting);
  PADDLE_ENFORCE_NE(
      found, kIsaNames.end(),
      errors::InvalidArgument("PHI_MAX_ISA must be one of %s, got '%s'", kIsaNames, setting));
  return static_cast<Isa>(found - kIsaNames.begin());
}

}  // namespace

Isa BestIsa() {
  static const Isa best = std::min(DetectIsa(), IsaLimit());
  return best;
}

void CPUContext::SetIsa(Isa isa) {
  PADDLE_ENFORCE_LE(isa, BestIsa(),
                    errors::Unavailable("the instruction set must be at most %s on this machine",
                                        kIsaNames[static_cast<int>(BestIsa())]));
  isa_ = isa;
}

void CPUContext::Memcpy(void* destination, const void* source, size_t bytes) const {
  if (bytes > 0) std::memcpy(destination, source, bytes);
}

void CPUContext::ForkJoin(int64_t count, int64_t grain, const void* body,
                          RangeFunction call) const {
  Executor& pool = executor();
  const int64_t threads =
      std::min<int64_t>(pool.num_threads(), count / std::max<int64_t>(grain, 1));
  if (threads <= 1) return call(body, 0, count);

  const int64_t pieces_each =
      std::clamp<int64_t>(count / std::max<int64_t>(grain, 1) / threads, 1, kPiecesPerThread);
  const int64_t piece = (count + threads * pieces_each - 1) / (threads * pieces_each);
  // Taking over a lone piece would only move its data to another core.
  const bool is_fixed = pieces_each == 1 && pool.calls_every_number();
  std::vector<Share> shares(is_fixed ? 0 : threads);
  std::mutex failure_mutex;
  std::exception_ptr failure;
  int64_t failed_at = count;
  const auto run_piece = [&](int64_t begin) {
    try {
      if (begin < count) call(body, begin, std::min(begin + piece, count));
    } catch (...) {
      const std::scoped_lock lock(failure_mutex);
      if (begin > failed_at) return;
      failed_at = begin;
      failure = std::current_exception();
    }
  };
  auto work = [&](int home) {
    if (is_fixed) return run_piece(home * piece);
    for (int64_t visited = 0; visited < threads; ++visited) {
      const int64_t index = (home + visited) % threads;
      // Looking first leaves a finished share's cache line where it is.
      std::atomic<int64_t>& next = shares[index].taken;
      while (next < pieces_each) {
        const int64_t taken = next++;
        if (taken < pieces_each) run_piece((index * pieces_each + taken) * piece);
      }
    }
  };
  pool.Run(
      static_cast<int>(threads),
      [](void* state, int thread) { (*static_cast<decltype(work)*>(state))(thread); }, &work);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace phi::inline v1
