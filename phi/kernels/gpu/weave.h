#pragma once

#include <cstddef>
#include <cstdint>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/strided_loop.h"
#include "phi/kernels/funcs/word.h"
#include "phi/kernels/gpu/pack_readers.h"
#include "phi/kernels/gpu/tuning.h"

// The weave route writes a dense destination in aligned packs, gathering each pack's words one by
// one and putting a blank where the source has none.
//
// Index arithmetic would cost more than the bytes. So a thread's packs lie one `period` apart, a
// whole number of steps along one axis: it locates its first pack, and finds the rest by adding a
// constant. Each position of the axes outside that one has a `slab` of the destination to itself.
//
// The code runs on the host too, where tests play every thread.
namespace phi::inline v1::gpu {

struct Weave {
  struct Axis {
    funcs::Divisor destination_stride;  // In words.
    uint32_t size;
    int64_t source_stride;  // In bytes.
  };

  // The first word copied.
  std::byte* destination;
  const std::byte* source;
  funcs::ByteSpan readable;
  // What the holes get.
  funcs::Word<funcs::kMaxWordBytes> blank;
  int word;
  bool has_holes;
  int rank;
  int period_axis;

  // These count destination words.
  int32_t extent;
  int32_t slab;
  int32_t axis_extent;
  int32_t period;
  int32_t alignment;
  int32_t stint;  // How far one thread goes: a multiple of the period.

  int32_t source_period;   // In bytes.
  int64_t stint_travel;    // From a stint's first source to its last, in bytes.
  funcs::Divisor columns;  // Packs in a period.
  funcs::Divisor stints;   // In a slab.
  uint32_t threads;

  // Bytes to clear before the first word and after the last, and the blocks that do so.
  int64_t lead_bytes;
  int64_t tail_bytes;
  uint32_t lead_blocks;
  uint32_t tail_blocks;

  Axis axes[funcs::kMaxLoopRank];

  int64_t blocks() const {
    return lead_blocks + funcs::CeilDiv(threads, kBlockThreads) + tail_blocks;
  }
};

inline constexpr int64_t kClearBytesPerBlock =
    int64_t{kBlockThreads} * kClearPacksPerThread * funcs::kMaxWordBytes;

// Finds the sources of N destination words, through axes [first, last).
template <int N, bool kHoles>
struct WordLocator {
  PHI_INLINE WordLocator(const Weave& weave, uint32_t position, int first, int last, int64_t origin,
                         bool found) {
    uint32_t rest[N];
    PHI_UNROLL
    for (int k = 0; k < N; ++k) {
      rest[k] = position + k;
      offset[k] = origin;
      hit[k] = found;
    }
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int axis = first; axis < last; ++axis) {
      const Weave::Axis& along = weave.axes[axis];
      PHI_UNROLL
      for (int k = 0; k < N; ++k) {
        const uint32_t coordinate = along.destination_stride.Split(rest[k]);
        offset[k] += coordinate * along.source_stride;
        if (kHoles) hit[k] &= coordinate < along.size;
      }
    }
    PHI_UNROLL
    for (int k = 0; k < N; ++k) hit[k] &= !kHoles || rest[k] == 0;
  }

  int64_t offset[N];
  bool hit[N];
};

// Stores one thread's packs, which lie `period` words apart and within `distance` of `to`.
template <int kTurns, int kBatches, typename Reader, typename Word>
PHI_INLINE void MovePacks(const Reader& reader, Word* to, int32_t period, int32_t distance) {
  PHI_UNROLL
  for (int batch = 0; batch < kBatches; ++batch) {
    typename Reader::Loaded loaded[kTurns];
    PHI_UNROLL
    for (int i = 0; i < kTurns; ++i) reader.Load(batch * kTurns + i, loaded[i]);
    PHI_UNROLL
    for (int turn = kTurns; batch == 0 && turn < kBatches * kTurns; ++turn) reader.Prefetch(turn);
    PHI_UNROLL
    for (int i = 0; i < kTurns; ++i) {
      const int32_t at = (batch * kTurns + i) * period;
      using Pack = decltype(reader.Assemble(loaded[i]));
      if (at < distance) *reinterpret_cast<Pack*>(to + at) = reader.Assemble(loaded[i]);
    }
  }
}

template <int kWord, bool kHoles>
PHI_INLINE void WeaveThread(const Weave& weave, uint32_t thread) {
  using Word = funcs::Word<kWord>;
  constexpr int kLanes = WeaveLanes(kWord);
  constexpr int kTurns = WeaveTurns(kWord, kHoles);
  constexpr int kBatches = WeaveBatches(kWord);

  const Word blank =
      kHoles ? BitCast<funcs::Pack<Word, funcs::kMaxWordBytes / kWord>>(weave.blank).lane[0]
             : Word{};
  uint32_t column = thread;
  uint32_t stint = weave.columns.Split(column);
  const auto slab_start = static_cast<int32_t>(weave.stints.Split(stint) * weave.slab);
  Word* const slab = reinterpret_cast<Word*>(weave.destination) + slab_start;
  const WordLocator<1, kHoles> outer(weave, slab_start, 0, weave.period_axis, 0, true);

  const auto min = [](int32_t a, int32_t b) { return a < b ? a : b; };
  const int32_t length = min(weave.slab, weave.extent - slab_start);
  const auto to_boundary =
      static_cast<int32_t>(-(reinterpret_cast<uintptr_t>(slab) / kWord) & (weave.alignment - 1));
  const int32_t head = min(to_boundary, length);
  const int32_t packs_end = head + ((length - head) & -kLanes);

  const auto first = static_cast<int32_t>(head + column * kLanes + stint * weave.stint);
  const int32_t distance = min(packs_end - first, weave.stint);
  const WordLocator<kLanes, kHoles> inner(weave, first, weave.period_axis, weave.rank,
                                          outer.offset[0], outer.hit[0]);
  LaneReader<Word, kLanes, kHoles> lanes = {weave.period, weave.source_period, blank, {}, {}};
  PHI_UNROLL
  for (int k = 0; k < kLanes; ++k) {
    lanes.from[k] = weave.source + inner.offset[k];
    lanes.reach[k] = !kHoles        ? distance
                     : inner.hit[k] ? min(distance, weave.axis_extent - first - k)
                                    : 0;
  }
  bool moved = false;
  if constexpr (kWord == 1) {
    const WindowReader<kHoles> window(lanes, distance, weave.readable, weave.stint_travel);
    moved = WholeWarp(window.is_usable());
    if (moved) MovePacks<kTurns, kBatches>(window, slab + first, weave.period, distance);
  }
  if (!moved) MovePacks<kTurns, kBatches>(lanes, slab + first, weave.period, distance);

  // The words before a slab's first pack and after its last.
  if (stint != 0) return;
  for (auto edge = static_cast<int32_t>(column); edge < head + length - packs_end;
       edge += weave.columns.value()) {
    const int32_t position = edge < head ? edge : packs_end + edge - head;
    const WordLocator<1, kHoles> word(weave, position, weave.period_axis, weave.rank,
                                      outer.offset[0], outer.hit[0]);
    slab[position] = word.hit[0] ? LoadWord<Word>(weave.source + word.offset[0]) : blank;
  }
}

PHI_INLINE void ClearThread(const Weave& weave, std::byte* begin, int64_t bytes, uint32_t block,
                            uint32_t thread) {
  constexpr int kPack = funcs::kMaxWordBytes;
  const auto to_boundary = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(begin) & (kPack - 1));
  const int64_t head = to_boundary < bytes ? to_boundary : bytes;
  const int64_t packs = (bytes - head) / kPack;
  PHI_UNROLL
  for (int i = 0; i < kClearPacksPerThread; ++i) {
    const int64_t pack = (int64_t{block} * kClearPacksPerThread + i) * kBlockThreads + thread;
    if (pack < packs) reinterpret_cast<funcs::Word<kPack>*>(begin + head)[pack] = weave.blank;
  }
  if (block > 0 || thread >= bytes - packs * kPack) return;
  std::byte* const edge = begin + (thread < head ? thread : packs * kPack + thread);
  *edge =
      reinterpret_cast<const std::byte*>(&weave.blank)[reinterpret_cast<uintptr_t>(edge) % kPack];
}

template <int kWord, bool kHoles>
PHI_INLINE void WeaveBlockThread(const Weave& weave, uint32_t block, uint32_t thread) {
  if (kHoles) {
    if (block < weave.lead_blocks) {
      return ClearThread(weave, weave.destination - weave.lead_bytes, weave.lead_bytes, block,
                         thread);
    }
    block -= weave.lead_blocks;
    if (block < weave.tail_blocks) {
      return ClearThread(weave, weave.destination + int64_t{weave.extent} * kWord, weave.tail_bytes,
                         block, thread);
    }
    block -= weave.tail_blocks;
  }
  const uint32_t index = block * kBlockThreads + thread;
  if (index < weave.threads) WeaveThread<kWord, kHoles>(weave, index);
}

}  // namespace phi::inline v1::gpu
