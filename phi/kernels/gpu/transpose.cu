// The tile route.
#include "phi/kernels/gpu/transpose.h"

#include "phi/kernels/funcs/index_walker.h"
#include "phi/kernels/funcs/rank_switch.h"
#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::gpu {
namespace {

using funcs::kDst;
using funcs::kSrc;

struct Tiles {
  std::byte* destination;
  const std::byte* source;
  uint32_t columns;
  uint32_t rows;
  int64_t source_pitch;
  int64_t destination_pitch;
  funcs::Divisor across;
  funcs::Divisor down;
  funcs::IndexWalker<2> outer;
};

template <int kWord>
__global__ void __launch_bounds__(kBlockThreads)
    TransposeKernel(const __grid_constant__ Tiles tiles) {
  using Word = funcs::Word<kWord>;
  constexpr int kSide = TileSide(kWord);
  constexpr int kLinesAtOnce = kBlockThreads / kSide;
  constexpr int kTurns = kSide / kLinesAtOnce;
  // One spare bank a line keeps a column's words in different banks.
  __shared__ Word tile[kSide][kSide + (kWord < 4 ? 4 / kWord : 1)];

  uint32_t column = blockIdx.x;
  uint32_t row = tiles.across.Split(column);
  const funcs::Offsets<2> outer = tiles.outer.At(tiles.down.Split(row));
  column *= kSide;
  row *= kSide;
  const uint32_t lane = threadIdx.x % kSide;
  const uint32_t line = threadIdx.x / kSide;

  const std::byte* from = tiles.source + outer.of[kSrc] + (column + line) * tiles.source_pitch +
                          int64_t{row + lane} * kWord;
  Word words[kTurns] = {};
  PHI_UNROLL
  for (int turn = 0; turn < kTurns; ++turn, from += kLinesAtOnce * tiles.source_pitch) {
    if (row + lane < tiles.rows && column + line + turn * kLinesAtOnce < tiles.columns)
      words[turn] = *reinterpret_cast<const Word*>(from);
  }
  PHI_UNROLL
  for (int turn = 0; turn < kTurns; ++turn) tile[line + turn * kLinesAtOnce][lane] = words[turn];
  __syncthreads();

  std::byte* to = tiles.destination + outer.of[kDst] + (row + line) * tiles.destination_pitch +
                  int64_t{column + lane} * kWord;
  PHI_UNROLL
  for (int turn = 0; turn < kTurns; ++turn, to += kLinesAtOnce * tiles.destination_pitch) {
    if (column + lane < tiles.columns && row + line + turn * kLinesAtOnce < tiles.rows)
      *reinterpret_cast<Word*>(to) = tile[lane][line + turn * kLinesAtOnce];
  }
}

}  // namespace

void Transpose(const GPUContext& context, const funcs::Transposition& job) {
  const int64_t across = funcs::CeilDiv(job.written.size, TileSide(job.word));
  const int64_t down = funcs::CeilDiv(job.read.size, TileSide(job.word));
  const Tiles tiles = {job.outer.base[kDst],
                       job.outer.base[kSrc],
                       static_cast<uint32_t>(job.written.size),
                       static_cast<uint32_t>(job.read.size),
                       job.written.stride[kSrc],
                       job.read.stride[kDst],
                       funcs::Divisor(across),
                       funcs::Divisor(down),
                       funcs::IndexWalker<2>(job.outer)};
  PHI_WIDTH_SWITCH(
      job.word, kWord,
      Launch(context, TransposeKernel<kWord>, job.outer.count() * across * down, tiles));
}

}  // namespace phi::inline v1::gpu
