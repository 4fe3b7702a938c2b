#pragma once

#include <cstdint>
#include <cstdlib>

// Every GPU tuning constant. Figures are from an H100.
namespace phi::inline v1::gpu {

inline int Knob(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : fallback;
}

inline constexpr int kBlockThreads = 256;

// Kernels index with 32 bits, which halves their arithmetic. Larger jobs take several launches.
inline constexpr int64_t kMaxLaunchSteps = int64_t{1} << 30;
// The same limit when a RouteProbe asks small tensors to act large.
inline constexpr int64_t kProbeLaunchSteps = 1000;

// Up to here a copy's time is its launch, so the plainest kernel wins.
inline constexpr int64_t kSmallCopyWords = 1 << 17;

// A TensorArray entry below this shares its launch with others.
inline constexpr int64_t kBatchEntryWords = 1 << 18;
// Kernel arguments of one batched launch: about 140 contiguous entries.
inline constexpr int kBatchArgumentBytes = 12 << 10;

// A gradient that writes under 1 byte in this many is cleared whole, then scattered into.
inline constexpr int64_t kSparseRatio = 32;

// Words that a thread of the Eigen and walk routes has in flight.
inline constexpr int kLoadsInFlight = 4;

}  // namespace phi::inline v1::gpu
