// Included once for each instruction set.
#if defined(PHI_RUN_MOVES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PHI_RUN_MOVES_INL_H
#undef PHI_RUN_MOVES_INL_H
#else
#define PHI_RUN_MOVES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "phi/kernels/cpu/tuning.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The chunk that a run of this length moves in is 2 to this power.
inline int ChunkBits(int64_t run) {
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(std::min(run, kCacheLine)))) - 1;
}

template <int kChunk>
HWY_INLINE void MoveChunk(std::byte* to, const std::byte* from) {
  // GCC would move a larger memcpy 16 bytes at a time.
  if constexpr (kChunk > 16 && HWY_MAX_BYTES > 16) {
    const hn::CappedTag<uint8_t, kChunk> tag;
    for (size_t at = 0; at < kChunk; at += hn::Lanes(tag)) {
      hn::StoreU(hn::LoadU(tag, reinterpret_cast<const uint8_t*>(from) + at), tag,
                 reinterpret_cast<uint8_t*>(to) + at);
    }
  } else {
    std::memcpy(to, from, kChunk);
  }
}

// In chunks of kChunk <= run bytes, the last of which overlaps the one before.
template <int kChunk>
HWY_INLINE void MoveRun(std::byte* to, const std::byte* from, int64_t run) {
  MoveChunk<kChunk>(to, from);
  // The stores between the first and the last are aligned.
  for (int64_t at = kChunk - OffsetInLine(to) % kChunk; kChunk == kCacheLine && at < run - kChunk;
       at += kChunk)
    MoveChunk<kChunk>(to + at, from + at);
  MoveChunk<kChunk>(to + run - kChunk, from + run - kChunk);
}

}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
