#pragma once

#include <algorithm>
#include <span>
#include <unsupported/Eigen/CXX11/Tensor>

#include "phi/kernels/funcs/copy_backend.h"
#include "phi/kernels/funcs/eigen_slice.h"
#include "phi/kernels/funcs/rank_switch.h"

// The Eigen route. Eigen's stridedSlice evaluator does the index arithmetic, and each device drives
// it from a loop of its own: Eigen's executors keep one load in flight and check launches by
// assert.
namespace phi::inline v1::funcs {

// Each device specialises this with:
//   Index                                 the integer type of the evaluator
//   Run(context, slice, evaluator)        moves one slice
//   RunBatch(context, slices, make)       moves many, with make(slice) as each one's evaluator
template <typename Context>
struct SliceDriver;

template <typename T, int D, typename Index>
auto MakeSliceEvaluator(const EigenSlice& slice) {
  Eigen::DSizes<Index, D> sizes;
  Eigen::DSizes<Index, D> starts;
  Eigen::DSizes<Index, D> stops;
  Eigen::DSizes<Index, D> steps;
  for (int axis = 0; axis < D; ++axis) {
    const auto [parent_size, start, step, count] = slice.axes[axis];
    sizes[axis] = static_cast<Index>(parent_size);
    starts[axis] = static_cast<Index>(start);
    stops[axis] = static_cast<Index>(start + (count - 1) * step + (step < 0 ? -1 : 1));
    steps[axis] = static_cast<Index>(step);
  }
  static const Eigen::DefaultDevice device;
  Eigen::TensorMap<Eigen::Tensor<T, D, Eigen::RowMajor, Index>> parent(
      reinterpret_cast<T*>(slice.parent), sizes);
  auto expression = parent.stridedSlice(starts, stops, steps);
  return Eigen::TensorEvaluator<decltype(expression), Eigen::DefaultDevice>(expression, device);
}

template <typename Context, typename T, int D>
void StridedSliceCompute(const Context& context, const EigenSlice& slice) {
  using Driver = SliceDriver<Context>;
  Driver::Run(context, slice, MakeSliceEvaluator<T, D, typename Driver::Index>(slice));
}

// Clears `zeroed`, then scatters the dense side through the slice.
template <typename Context, typename T, int D>
void StridedSliceGradCompute(const Context& context, const EigenSlice& slice, ByteSpan zeroed) {
  ZeroBytes(context, zeroed);
  StridedSliceCompute<Context, T, D>(context, slice);
}

// The TensorArray variants take the entries that share a word and a rank.
template <typename Context, typename T, int D>
void StridedSliceCompute(const Context& context, std::span<const EigenSlice> entries) {
  using Driver = SliceDriver<Context>;
  Driver::RunBatch(context, entries, &MakeSliceEvaluator<T, D, typename Driver::Index>);
}

// Entries that were not selected have no dense side, and are cleared in the same pass.
template <typename Context, typename T, int D>
void StridedSliceGradCompute(const Context& context, std::span<const EigenSlice> entries) {
  StridedSliceCompute<Context, T, D>(context, entries);
}

template <typename T, typename Context>
void SwitchRank(const Context& context, const EigenSlice& slice, ByteSpan zeroed) {
  if (slice.scatters) {
    PHI_RANK_SWITCH(slice.rank, D, StridedSliceGradCompute<Context, T, D>(context, slice, zeroed));
  } else {
    PHI_RANK_SWITCH(slice.rank, D, StridedSliceCompute<Context, T, D>(context, slice));
  }
}

template <typename T, typename Context>
void SwitchRank(const Context& context, std::span<const EigenSlice> entries) {
  if (std::ranges::any_of(entries, &EigenSlice::scatters)) {
    PHI_RANK_SWITCH(entries[0].rank, D, StridedSliceGradCompute<Context, T, D>(context, entries));
  } else {
    PHI_RANK_SWITCH(entries[0].rank, D, StridedSliceCompute<Context, T, D>(context, entries));
  }
}

}  // namespace phi::inline v1::funcs
