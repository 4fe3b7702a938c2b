#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "phi/kernels/cpu/array_terms.h"
#include "phi/kernels/funcs/segment_job.h"

// The dot product of each head of two [heads, depth] rows, for a loop that is Vectorized.
namespace phi::inline v1::cpu {

template <typename T, typename C = funcs::ComputeType<T>>
[[gnu::always_inline]] inline C ShortDot(const T* a, const T* b, int64_t count) {
  const auto product = [&](int64_t i) PHI_INLINE_LAMBDA {
    return static_cast<C>(a[i]) * static_cast<C>(b[i]);
  };
  C total = 0;
  int64_t done = 0;
  if (count >= kFoldLanes) {
    FoldLanes<funcs::Sum<C>> sums = {};
    for (; done + kFoldLanes <= count; done += kFoldLanes) {
      C products[kFoldLanes];
      ForEachLane([&](int lane) PHI_INLINE_LAMBDA { products[lane] = product(done + lane); });
      FoldLanes<funcs::Sum<C>> next;
      next.Set(products);
      sums.Add(next);
    }
    total = sums.Total();
  }
#pragma GCC unroll 16
  for (int i = 0; i < kFoldLanes - 1; ++i) {
    if (done + i == count) break;
    total += product(done + i);
  }
  return total;
}

inline constexpr int kHeadsAtOnce = 8;

// The heads share the shuffles that add up their lanes, which would otherwise be most of the work.
template <typename T>
[[gnu::always_inline]] inline void DotSeveralHeads(const T* a, const T* b, int64_t depth, T* dots) {
  using C = funcs::ComputeType<T>;
  using Vector = VectorOf<C, kHeadsAtOnce>;
  Vector sums[kHeadsAtOnce] = {};
  for (int64_t done = 0; done < depth; done += kHeadsAtOnce) {
    funcs::ForEachConstant<0, kHeadsAtOnce>([&](auto head) PHI_INLINE_LAMBDA {
      const int64_t first = head * depth + done;
      C products[kHeadsAtOnce];
#pragma GCC unroll 1
      for (int lane = 0; lane < kHeadsAtOnce; ++lane)
        products[lane] = static_cast<C>(a[first + lane]) * static_cast<C>(b[first + lane]);
      Vector next;
      std::memcpy(&next, products, sizeof(next));
      sums[head] += next;
    });
  }
  const auto add_neighbours = [&](auto k) PHI_INLINE_LAMBDA {
    sums[k] = __builtin_shufflevector(sums[2 * k], sums[2 * k + 1], 0, 2, 4, 6, 8, 10, 12, 14) +
              __builtin_shufflevector(sums[2 * k], sums[2 * k + 1], 1, 3, 5, 7, 9, 11, 13, 15);
  };
  funcs::ForEachConstant<0, 4>(add_neighbours);
  funcs::ForEachConstant<0, 2>(add_neighbours);
  funcs::ForEachConstant<0, 1>(add_neighbours);
  for (int head = 0; head < kHeadsAtOnce; ++head) dots[head] = static_cast<T>(sums[0][head]);
}

template <typename T>
[[gnu::always_inline]] inline void DotHeads(const T* a, const T* b, int64_t heads, int64_t depth,
                                            T* dots) {
  using C = funcs::ComputeType<T>;
  constexpr int64_t kBlock = kLeafRows * kFoldLanes;
  int64_t head = 0;
  if (depth % kHeadsAtOnce == 0 && depth <= kLeafRows * kHeadsAtOnce) {
    for (; head + kHeadsAtOnce <= heads; head += kHeadsAtOnce)
      DotSeveralHeads(a + head * depth, b + head * depth, depth, dots + head);
  }
  for (a += head * depth, b += head * depth; head < heads; ++head, a += depth, b += depth) {
    C sum = ShortDot(a, b, std::min(depth, kBlock));
    C lost = 0;
    for (int64_t done = kBlock; done < depth; done += kBlock)
      funcs::AddCompensated(sum, lost,
                            ShortDot(a + done, b + done, std::min(depth - done, kBlock)));
    dots[head] = static_cast<T>(sum);
  }
}

}  // namespace phi::inline v1::cpu
