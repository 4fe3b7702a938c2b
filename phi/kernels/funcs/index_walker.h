#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/strided_loop.h"

// The two ways to follow a StridedLoop: by random access, and line by line.
namespace phi::inline v1::funcs {

inline constexpr int kAnyRank = 0;

template <int N>
struct Offsets {
  int64_t of[N];
};

// Maps a flat index below 2^31 to each operand's byte offset.
template <int N>
class IndexWalker {
 public:
  IndexWalker() = default;
  explicit IndexWalker(const StridedLoop<N>& loop) : rank_(loop.rank) {
    for (int axis = 0; axis < rank_; ++axis) {
      const auto& source = loop.axes[rank_ - 1 - axis];
      sizes_[axis] = Divisor(source.size);
      for (int operand = 0; operand < N; ++operand)
        strides_[axis][operand] = source.stride[operand];
    }
  }

  // D is the loop's rank, from the rank switch, or kAnyRank.
  template <int D = kAnyRank>
  PHI_INLINE Offsets<N> At(uint32_t index) const {
    const int rank = D == kAnyRank ? rank_ : D;
    Offsets<N> offsets = {};
#ifdef __CUDA_ARCH__
#pragma unroll(D == kAnyRank ? 1 : D)
#endif
    for (int axis = 0; axis < rank; ++axis) {
      uint32_t coordinate = index;
      if (axis + 1 < rank) index = sizes_[axis].Split(coordinate);
      PHI_UNROLL
      for (int operand = 0; operand < N; ++operand)
        offsets.of[operand] += coordinate * strides_[axis][operand];
    }
    return offsets;
  }

 private:
  int rank_;
  // Innermost first.
  Divisor sizes_[kMaxLoopRank];
  int64_t strides_[kMaxLoopRank][N];
};

// Steps through the outermost `rank` axes of a loop, one line of the last of them at a time.
template <int N>
class LineWalker {
 public:
  // Starts at flat index `first`. `rank` is at least 1.
  LineWalker(const StridedLoop<N>& loop, int rank, int64_t first) : loop_(loop), line_(rank - 1) {
    for (int axis = line_; axis >= 0; --axis) {
      index_[axis] = 0;
      if (first == 0) continue;
      Step(axis, first % loop.axes[axis].size);
      first /= loop.axes[axis].size;
    }
  }

  int64_t index(int axis) const { return index_[axis]; }
  int64_t offset(int operand) const { return offsets_[operand]; }
  std::byte* address(int operand) const { return loop_.base[operand] + offsets_[operand]; }
  int64_t left_in_line() const { return loop_.axes[line_].size - index_[line_]; }

  // Moves on by at most left_in_line() steps.
  void Advance(int64_t steps) {
    Step(line_, steps);
    if (left_in_line() == 0) NextLine();
  }

  // Moves to the start of the next line. Returns false after the last.
  bool NextLine() {
    for (int axis = line_; axis > 0; --axis) {
      Step(axis, -index_[axis]);
      Step(axis - 1, 1);
      if (index_[axis - 1] < loop_.axes[axis - 1].size) return true;
    }
    return false;
  }

 private:
  void Step(int axis, int64_t steps) {
    index_[axis] += steps;
    for (int operand = 0; operand < N; ++operand)
      offsets_[operand] += steps * loop_.axes[axis].stride[operand];
  }

  const StridedLoop<N>& loop_;
  int line_;
  std::array<int64_t, kMaxLoopRank> index_;
  std::array<int64_t, N> offsets_ = {};
};

// Calls visit(piece) on loops of at most `limit` steps that together make up `loop`.
template <int N, typename Visit>
void ForEachPiece(const StridedLoop<N>& loop, int64_t limit, const Visit& visit) {
  if (loop.count() <= limit) return visit(loop);
  const int64_t size = loop.axes[0].size;
  const int64_t rows = std::max<int64_t>(limit / (loop.count() / size), 1);
  for (int64_t begin = 0; begin < size; begin += rows) {
    StridedLoop<N> piece = loop;
    piece.Narrow(0, begin, std::min(begin + rows, size));
    piece.MergeAxes();
    ForEachPiece(piece, limit, visit);
  }
}

}  // namespace phi::inline v1::funcs
