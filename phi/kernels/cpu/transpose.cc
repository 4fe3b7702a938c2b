// The tile route.
#include "phi/kernels/cpu/transpose.h"

#include <algorithm>
#include <cstring>

#include "phi/kernels/cpu/dispatch.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/funcs/index_walker.h"
#include "phi/kernels/funcs/rank_switch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/transpose.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "phi/kernels/cpu/transpose_square-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

using funcs::kDst;
using funcs::kSrc;

// Both sides pass through buffers, because rows a power of two apart would share one cache set.
template <int kWord>
void MoveTiles(const funcs::Transposition& job, int64_t begin, int64_t end) {
  constexpr int64_t kSide = TileSide(kWord);
  constexpr int kPitch = kSide * kWord;
  alignas(kCacheLine) std::byte in[kSide * kPitch] = {};
  alignas(kCacheLine) std::byte out[kSide * kPitch];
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
        TransposeSquare<kWord>(out + j * kPitch + i * kWord, kPitch, in + i * kPitch + j * kWord,
                               kPitch);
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
