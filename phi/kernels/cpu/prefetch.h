#pragma once

#include <cstddef>
#include <cstdint>

#include "phi/kernels/cpu/tuning.h"

namespace phi::inline v1::cpu {

inline void PrefetchBytes(const std::byte* begin, int64_t bytes) {
  for (int64_t at = -OffsetInLine(begin); at < bytes; at += kCacheLine) {
    __builtin_prefetch(begin + at);
    // GCC deletes a loop that does nothing but prefetch.
    asm volatile("");
  }
}

// For a loop that is about to read `kCount` elements, and will go on in order. A few prefetches at
// a time overlap with its arithmetic; a whole block's at once would stall it.
template <int kCount, typename T>
[[gnu::always_inline]] inline void PrefetchAhead(const T* next) {
#pragma GCC unroll 16
  for (size_t at = 0; at < kCount * sizeof(T); at += kCacheLine)
    __builtin_prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(next) + kPrefetchBytes + at));
}

// Calls body(begin, end) on pieces of `kCount`, as many as a prefetch should cover.
template <int kCount, typename Body>
[[gnu::always_inline]] inline void ForEachChunk(int64_t count, const Body& body) {
  for (int64_t begin = 0; begin < count; begin += kCount)
    body(begin, begin + kCount < count ? begin + kCount : count);
}

}  // namespace phi::inline v1::cpu
