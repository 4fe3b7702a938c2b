#pragma once

#include <cmath>

namespace phi::inline v1::gpu {

// Keeps the error of a thread's running sums from growing with their length. Every `period` terms
// they move to totals here, and keep only what those could not hold. The totals lie in local
// memory, where they cost nothing unless a sum is long.
template <typename C, int kMostSums>
class Carries {
 public:
  // Of `count` sums that lie `step` apart.
  struct Sums {
    C* first;
    int count;
    int step = 1;
  };

  // A thread's share of sums that its block keeps in shared memory.
  static __device__ Sums ShareOf(C* sums, int count) {
    const int own = threadIdx.x;
    const int threads = blockDim.x;
    return {sums + own, (count - own + threads - 1) / threads, threads};
  }

  // Counts terms, and says whether it is time for Take().
  __device__ bool IsDueAfter(int terms, int period) { return (terms_ += terms) >= period; }
  __device__ bool has_any() const { return has_any_; }

  __device__ void Take(Sums sums) {
#pragma unroll 1
    for (int i = 0; i < sums.count; ++i) {
      C& sum = sums.first[i * sums.step];
      const C before = has_any_ ? totals_[i] : 0;
      const C after = before + sum;
      sum = std::isfinite(after) ? (before - after) + sum : 0;
      totals_[i] = after;
    }
    has_any_ = true;
    terms_ = 0;
  }

  // Only if has_any().
  __device__ void GiveBack(Sums sums) const {
#pragma unroll 1
    for (int i = 0; i < sums.count; ++i) sums.first[i * sums.step] += totals_[i];
  }

 private:
  C totals_[kMostSums];
  int terms_ = 0;
  bool has_any_ = false;
};

}  // namespace phi::inline v1::gpu
