#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "phi/kernels/cpu/prefetch.h"
#include "phi/kernels/funcs/copy_job.h"
#include "phi/kernels/funcs/index_walker.h"

// How one thread steps through its share of a copy that goes in the destination's address order.
namespace phi::inline v1::cpu {

using funcs::kDst;
using funcs::kSrc;
using Stride = std::array<int64_t, 2>;

// The last step of the loop's outer `rank` axes whose destination starts at or before `address`.
struct Step {
  int64_t index = 0;
  std::byte* destination;
};

inline Step StepAt(const funcs::StridedLoop<2>& loop, int rank, const std::byte* address) {
  Step step = {0, loop.base[kDst]};
  for (int axis = 0; axis < rank && address > loop.base[kDst]; ++axis) {
    const auto [size, stride] = loop.axes[axis];
    const int64_t coordinate = std::min((address - step.destination) / stride[kDst], size - 1);
    step = {step.index * size + coordinate, step.destination + coordinate * stride[kDst]};
  }
  return step;
}

// Cuts the steps whose destinations start in a share into pieces, each within one line.
class Pieces {
 public:
  Pieces(const funcs::StridedLoop<2>& loop, int rank, int64_t max_steps, funcs::ByteSpan share,
         bool skip_partial)
      : line_(loop, rank, StepAt(loop, rank, share.begin).index),
        stride_(loop.axes[rank - 1].stride),
        max_steps_(max_steps),
        end_(share.end) {
    if (share.size() == 0) return;
    EnterLine();
    if (skip_partial && to_ < share.begin) Advance(1);
  }

  const std::byte* to() const { return to_; }
  const std::byte* from() const { return from_; }
  // 0 after the last piece.
  int64_t steps() const { return std::min(left_, max_steps_); }
  void Next() { Advance(steps()); }

 private:
  void EnterLine() {
    to_ = line_.address(kDst);
    from_ = line_.address(kSrc);
    left_ = line_.left_in_line();
    if (to_ + (left_ - 1) * stride_[kDst] >= end_)
      left_ = to_ < end_ ? funcs::CeilDiv(end_ - to_, stride_[kDst]) : 0;
  }

  void Advance(int64_t steps) {
    left_ -= steps;
    if (left_ > 0) {
      to_ += steps * stride_[kDst];
      from_ += steps * stride_[kSrc];
    } else if (line_.NextLine()) {
      EnterLine();
    }
  }

  funcs::LineWalker<2> line_;
  Stride stride_;
  int64_t max_steps_;
  const std::byte* end_;
  const std::byte* to_ = nullptr;
  const std::byte* from_ = nullptr;
  int64_t left_ = 0;
};

// What a piece reads. The hardware prefetcher loses track at every jump and change of direction.
class SourceShape {
 public:
  SourceShape(OffsetRange inside, int64_t run, int64_t stride)
      : low_(inside.low),
        step_bytes_(std::min(inside.high - inside.low + run, kPrefetchBytes / 2)),
        stride_(stride) {}

  int64_t Bytes(int64_t steps) const {
    return steps * std::min(std::abs(stride_) + 1, step_bytes_ + kCacheLine);
  }

  void Prefetch(const std::byte* from, int64_t steps) const {
    if (std::abs(stride_) < step_bytes_ + kCacheLine) {
      const int64_t travel = (steps - 1) * stride_;
      return PrefetchBytes(from + low_ + std::min<int64_t>(travel, 0),
                           std::abs(travel) + step_bytes_);
    }
    for (int64_t i = 0; i < steps; ++i) PrefetchBytes(from + low_ + i * stride_, step_bytes_);
  }

 private:
  int64_t low_;
  int64_t step_bytes_;
  int64_t stride_;
};

}  // namespace phi::inline v1::cpu
