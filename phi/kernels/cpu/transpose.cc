// The tile route.
#include "phi/kernels/cpu/transpose.h"

#include <algorithm>
#include <cstring>

#include "phi/kernels/cpu/dispatch.h"
#include "phi/kernels/cpu/parallel.h"
#include "phi/kernels/funcs/index_walker.h"
#include "phi/kernels/funcs/rank_switch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/transpose.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using funcs::kDst;
using funcs::kSrc;

// Transposes a square of 16 bytes a side between two tiles.
template <int kWord, int kPitch>
HWY_INLINE void TransposeSquare(uint8_t* to, const uint8_t* from) {
  constexpr int kSide = 16 / kWord;
  if constexpr (HWY_TARGET == HWY_SCALAR || kSide == 1) {
    for (int i = 0; i < kSide; ++i) {
      for (int j = 0; j < kSide; ++j)
        std::memcpy(to + j * kPitch + i * kWord, from + i * kPitch + j * kWord, kWord);
    }
  } else {
#if HWY_TARGET != HWY_SCALAR
    using Lane = hwy::UnsignedFromSize<kWord>;
    const hn::FixedTag<Lane, kSide> tag;
    hn::Vec<decltype(tag)> rows[kSide];
    for (int i = 0; i < kSide; ++i)
      rows[i] = hn::Load(tag, reinterpret_cast<const Lane*>(from + i * kPitch));
    // Each round is a perfect shuffle, and log2(side) of them are a transposition.
#pragma GCC unroll 4
    for (int round = 1; round < kSide; round *= 2) {
      hn::Vec<decltype(tag)> mixed[kSide];
      for (int i = 0; i < kSide / 2; ++i) {
        mixed[2 * i] = hn::InterleaveLower(tag, rows[i], rows[i + kSide / 2]);
        mixed[2 * i + 1] = hn::InterleaveUpper(tag, rows[i], rows[i + kSide / 2]);
      }
      for (int i = 0; i < kSide; ++i) rows[i] = mixed[i];
    }
    for (int i = 0; i < kSide; ++i)
      hn::Store(rows[i], tag, reinterpret_cast<Lane*>(to + i * kPitch));
#endif
  }
}

// Both sides pass through buffers, because rows a power of two apart would share one cache set.
template <int kWord>
void MoveTiles(const funcs::Transposition& job, int64_t begin, int64_t end) {
  constexpr int64_t kSide = TileSide(kWord);
  constexpr int kPitch = kSide * kWord;
  alignas(kCacheLine) uint8_t in[kSide * kPitch] = {};
  alignas(kCacheLine) uint8_t out[kSide * kPitch];
  const auto copy_row = [](void* to, const void* from, int64_t words) HWY_ATTR {
    words == kSide ? std::memcpy(to, from, kPitch) : std::memcpy(to, from, words * kWord);
  };
  const int64_t across = funcs::CeilDiv(job.written.size, kSide);
  const int64_t down = funcs::CeilDiv(job.read.size, kSide);
  for (int64_t tile = begin; tile < end; ++tile) {
    const funcs::LineWalker<2> outer(job.outer, job.outer.rank, tile / across / down);
    const int64_t column = tile % across * kSide;
    const int64_t row = tile / across % down * kSide;
    const int64_t columns = std::min(kSide, job.written.size - column);
    const int64_t rows = std::min(kSide, job.read.size - row);
    const std::byte* from = outer.address(kSrc) + column * job.written.stride[kSrc] + row * kWord;
    std::byte* to = outer.address(kDst) + row * job.read.stride[kDst] + column * kWord;
    for (int64_t i = 0; i < columns; ++i)
      copy_row(in + i * kPitch, from + i * job.written.stride[kSrc], rows);
    for (int64_t i = 0; i < columns; i += 16 / kWord) {
      for (int64_t j = 0; j < rows; j += 16 / kWord)
        TransposeSquare<kWord, kPitch>(out + j * kPitch + i * kWord, in + i * kPitch + j * kWord);
    }
    for (int64_t j = 0; j < rows; ++j)
      copy_row(to + j * job.read.stride[kDst], out + j * kPitch, columns);
  }
}

void MoveTilesOfAnyWord(const funcs::Transposition& job, int64_t begin, int64_t end) {
  PHI_WIDTH_SWITCH(job.word, kWord, MoveTiles<kWord>(job, begin, end));
}

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {

namespace {

int64_t CountTiles(const funcs::Transposition& job) {
  const int64_t side = TileSide(job.word);
  return job.outer.count() * funcs::CeilDiv(job.written.size, side) *
         funcs::CeilDiv(job.read.size, side);
}

}  // namespace

void Transpose(const CPUContext& context, const funcs::Transposition& job) {
  const int64_t bytes = job.outer.count() * job.written.size * job.read.size * job.word;
  const auto move_tiles = PHI_FOR_ISA(context.isa(), MoveTilesOfAnyWord);
  ParallelByTraffic(context, CountTiles(job), 2 * bytes,
                    [&](int64_t begin, int64_t end) { move_tiles(job, begin, end); });
}

void TransposeOnThisThread(Isa isa, const funcs::Transposition& job) {
  PHI_FOR_ISA(isa, MoveTilesOfAnyWord)(job, 0, CountTiles(job));
}

}  // namespace phi::inline v1::cpu
#endif
