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

// Turns a square of kSquare words a side, held as one 32-bit line each.
template <int kSquare, typename Line>
__device__ void TransposeSquare(Line (&lines)[kSquare]) {
  if constexpr (kSquare == 4) {
    const uint32_t low[] = {__byte_perm(lines[0], lines[1], 0x5140),
                            __byte_perm(lines[2], lines[3], 0x5140)};
    const uint32_t high[] = {__byte_perm(lines[0], lines[1], 0x7362),
                             __byte_perm(lines[2], lines[3], 0x7362)};
    lines[0] = __byte_perm(low[0], low[1], 0x5410);
    lines[1] = __byte_perm(low[0], low[1], 0x7632);
    lines[2] = __byte_perm(high[0], high[1], 0x5410);
    lines[3] = __byte_perm(high[0], high[1], 0x7632);
  } else if constexpr (kSquare == 2) {
    const uint32_t first = __byte_perm(lines[0], lines[1], 0x5410);
    lines[1] = __byte_perm(lines[0], lines[1], 0x7632);
    lines[0] = first;
  }
}

// It moves squares of kSquare words a side, and counts columns and rows in those.
template <int kWord, int kSquare, int kColumns, int kRows>
__global__ void __launch_bounds__(kBlockThreads)
    TransposeKernel(const __grid_constant__ Tiles tiles) {
  constexpr int kBytes = kWord * kSquare;
  using Line = funcs::Word<kBytes>;
  constexpr int kTurns = kColumns * kRows / kBlockThreads;
  // One spare bank a line keeps a column's words in different banks.
  __shared__ Line tile[kSquare][kColumns][kRows + (kBytes < 4 ? 4 / kBytes : 1)];

  uint32_t column = blockIdx.x;
  uint32_t row = tiles.across.Split(column);
  const funcs::Offsets<2> outer = tiles.outer.At(tiles.down.Split(row));
  column *= kColumns;
  row *= kRows;

  uint32_t lane = threadIdx.x % kRows;
  uint32_t line = threadIdx.x / kRows;
  constexpr int kColumnsAtOnce = kBlockThreads / kRows;
  const std::byte* from = tiles.source + outer.of[kSrc] +
                          (column + line) * kSquare * tiles.source_pitch +
                          int64_t{row + lane} * kBytes;
  Line squares[kTurns][kSquare] = {};
  PHI_UNROLL
  for (int turn = 0; turn < kTurns; ++turn, from += kColumnsAtOnce * kSquare * tiles.source_pitch) {
    if (row + lane >= tiles.rows || column + line + turn * kColumnsAtOnce >= tiles.columns)
      continue;
    PHI_UNROLL
    for (int i = 0; i < kSquare; ++i)
      squares[turn][i] = *reinterpret_cast<const Line*>(from + i * tiles.source_pitch);
  }
  PHI_UNROLL
  for (int turn = 0; turn < kTurns; ++turn) {
    TransposeSquare(squares[turn]);
    PHI_UNROLL
    for (int i = 0; i < kSquare; ++i)
      tile[i][line + turn * kColumnsAtOnce][lane] = squares[turn][i];
  }
  __syncthreads();

  // Each row is written from the start of a sector, so that a warp splits none but its first.
  constexpr int kRowsAtOnce = kBlockThreads / kWarpThreads;
  lane = threadIdx.x % kWarpThreads;
  line = threadIdx.x / kWarpThreads;
  const uint32_t columns = min(tiles.columns - column, uint32_t{kColumns});
  std::byte* to = tiles.destination + outer.of[kDst] +
                  (row + line) * kSquare * tiles.destination_pitch + int64_t{column} * kBytes;
  PHI_UNROLL
  for (int turn = 0; turn < kRows / kRowsAtOnce;
       ++turn, to += kRowsAtOnce * kSquare * tiles.destination_pitch) {
    if (row + line + turn * kRowsAtOnce >= tiles.rows) break;
    PHI_UNROLL
    for (int i = 0; i < kSquare; ++i) {
      auto* const first = reinterpret_cast<Line*>(to + i * tiles.destination_pitch);
      const uint32_t skew =
          kColumns > kRows ? reinterpret_cast<uintptr_t>(first) % kSectorBytes / kBytes : 0;
      PHI_UNROLL
      for (int start = 0; start < kColumns + (kColumns > kRows ? 1 : 0); start += kWarpThreads) {
        if (const uint32_t own = start + lane - skew; own < columns)
          first[own] = tile[i][own][line + turn * kRowsAtOnce];
      }
    }
  }
}

// Whether narrow words can move four bytes at a time on both sides.
bool HasSquares(const funcs::Transposition& job) {
  int64_t bytes = job.written.stride[kSrc] | job.read.stride[kDst] |
                  (job.written.size | job.read.size) * job.word;
  for (const int side : {kDst, kSrc}) {
    bytes |= reinterpret_cast<int64_t>(job.outer.base[side]);
    for (int axis = 0; axis < job.outer.rank; ++axis) bytes |= job.outer.axes[axis].stride[side];
  }
  return bytes % 4 == 0;
}

template <int kWord, int kSquare, int kColumns, int kRows>
void TransposeIn(const GPUContext& context, const funcs::Transposition& job) {
  const int64_t columns = job.written.size / kSquare;
  const int64_t rows = job.read.size / kSquare;
  const int64_t across = funcs::CeilDiv(columns, kColumns);
  const int64_t down = funcs::CeilDiv(rows, kRows);
  const Tiles tiles = {
      job.outer.base[kDst],        job.outer.base[kSrc],     static_cast<uint32_t>(columns),
      static_cast<uint32_t>(rows), job.written.stride[kSrc], job.read.stride[kDst],
      funcs::Divisor(across),      funcs::Divisor(down),     funcs::IndexWalker<2>(job.outer)};
  Launch(context, TransposeKernel<kWord, kSquare, kColumns, kRows>,
         job.outer.count() * across * down, tiles);
}

// Parts of sectors are slow to write, so rows that start inside one get longer tiles: 16% faster.
template <int kWord, int kSquare>
void TransposeBy(const GPUContext& context, const funcs::Transposition& job) {
  constexpr int kSide = TileSide(kWord, kSquare);
  if constexpr (kWord <= 4) {
    constexpr int kLong = kSquare == 4 ? 64 : 128;
    const funcs::Routing routing(context.route_probe());
    if (routing.Wants("long_tile", job.read.stride[kDst] % kSectorBytes != 0 &&
                                       job.written.size >= 2 * kLong * kSquare)) {
      routing.Record("long_tile", 2);
      return TransposeIn<kWord, kSquare, kLong, kWarpThreads>(context, job);
    }
  }
  TransposeIn<kWord, kSquare, kSide, kSide>(context, job);
}

}  // namespace

void Transpose(const GPUContext& context, const funcs::Transposition& job) {
  if (job.word < 4 && HasSquares(job))
    return (job.word == 1 ? TransposeBy<1, 4> : TransposeBy<2, 2>)(context, job);
  PHI_WIDTH_SWITCH(job.word, kWord, TransposeBy<kWord, 1>(context, job));
}

}  // namespace phi::inline v1::gpu
