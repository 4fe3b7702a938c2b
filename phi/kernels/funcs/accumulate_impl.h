#pragma once

#include <algorithm>
#include <memory>
#include <type_traits>

#include "phi/kernels/funcs/accumulate.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/index_walker.h"

namespace phi::inline v1::funcs {

// Each device specialises this with:
//   kLanes                        how many neighbouring elements one step should take
//   Run(context, loop, functor)   calls functor(destination, source) at every step of the loop
template <typename Context>
struct LoopDriver;

template <typename T>
using SumType = std::conditional_t<kIsSmallFloat<T>, float, T>;

// Adds `count` source elements, `stride` bytes apart, into each of kLanes neighbouring ones.
template <typename To, typename From, bool kKeepsDestination, int kLanes = 1>
struct AddElements {
  template <int kMore>
  auto WithLanes() const {
    return AddElements<To, From, kKeepsDestination, kMore>{count, stride};
  }
  int64_t traffic() const { return kLanes * (2 * sizeof(To) + count * sizeof(From)); }

  PHI_INLINE void operator()(std::byte* destination, const std::byte* source) const {
    using Sum = SumType<To>;
    auto* to = reinterpret_cast<To*>(destination);
    Sum sums[kLanes];
    for (int k = 0; k < kLanes; ++k) sums[k] = kKeepsDestination ? static_cast<Sum>(to[k]) : Sum{};
    for (int i = 0; i < (kKeepsDestination ? 1 : count); ++i) {
      const auto* from = reinterpret_cast<const From*>(source + i * stride);
      for (int k = 0; k < kLanes; ++k)
        sums[k] = static_cast<Sum>(sums[k] + static_cast<Sum>(from[k]));
    }
    for (int k = 0; k < kLanes; ++k) to[k] = static_cast<To>(sums[k]);
  }

  int count;
  int64_t stride;
};

// Takes several elements a step where both operands are contiguous.
template <typename Context, typename To, typename From, bool kKeeps>
void RunInLanes(const Context& context, StridedLoop<2> loop, AddElements<To, From, kKeeps> add) {
  constexpr int kLanes = LoopDriver<Context>::kLanes;
  const int last = loop.rank - 1;
  if (last >= 0 && loop.inner().size >= kLanes &&
      loop.inner().stride == std::array<int64_t, 2>{sizeof(To), sizeof(From)}) {
    const int64_t size = loop.inner().size;
    StridedLoop<2> wide = loop;
    wide.axes[last] = {size / kLanes, {kLanes * sizeof(To), kLanes * sizeof(From)}};
    LoopDriver<Context>::Run(context, wide, add.template WithLanes<kLanes>());
    if (size % kLanes == 0) return;
    loop.Narrow(last, size - size % kLanes, size);
  }
  LoopDriver<Context>::Run(context, loop, add);
}

// Calls visit(type, loop) with the type that is added: unsigned for integers, so that they wrap,
// and real for complex numbers, whose parts become an axis.
template <typename Visit>
void VisitAddable(DataType dtype, StridedLoop<2> loop, const Visit& visit) {
  VisitDataType(dtype, [&]<typename T>(std::type_identity<T> type) {
    if constexpr (kIsComplex<T>) {
      loop.axes[loop.rank++] = {2, {sizeof(T) / 2, sizeof(T) / 2}};
      visit(std::type_identity<decltype(T::real)>{}, loop);
    } else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
      visit(std::make_unsigned<T>{}, loop);
    } else {
      visit(type, loop);
    }
  });
}

template <typename Context>
void AddInto(const Context& context, const TensorView& destination, const TensorView& source) {
  if (destination.numel() == 0) return;
  VisitAddable(destination.dtype, StridedLoop<2>({&destination, &source}),
               [&](auto type, StridedLoop<2> loop) {
                 loop.FollowMemoryOf(0);
                 using T = typename decltype(type)::type;
                 RunInLanes(context, loop, AddElements<T, T, true>{1, 0});
               });
}

// Shortens the longest summed axis by kFanIn, and recurses. The tree's shape depends on the loop
// alone, so the bits do too. Summed axes have stride 0 in operand 0.
template <typename T, typename From, typename Context>
void SumAxes(const Context& context, StridedLoop<2> loop) {
  constexpr int64_t kFanIn = 64;
  int longest = -1;
  int summed_axes = 0;
  for (int axis = 0; axis < loop.rank; ++axis) {
    if (loop.axes[axis].stride[0] != 0) continue;
    ++summed_axes;
    if (longest < 0 || loop.axes[axis].size > loop.axes[longest].size) longest = axis;
  }
  const int64_t size = loop.axes[longest].size;
  const int64_t stride = loop.axes[longest].stride[1];
  const int64_t groups = CeilDiv(size, kFanIn);
  loop.axes[longest].size = groups;
  if (summed_axes == 1 && groups == 1) {
    loop.MergeAxes();
    return RunInLanes(context, loop, AddElements<T, From, false>{static_cast<int>(size), stride});
  }

  using Sum = SumType<T>;
  const std::shared_ptr<void> partials = context.Workspace(loop.count() * sizeof(Sum));
  StridedLoop<2> rest = loop;
  loop.axes[longest].stride[1] *= std::min(kFanIn, size);
  loop.base[0] = rest.base[1] = static_cast<std::byte*>(partials.get());
  for (int64_t axis = loop.rank - 1, pitch = sizeof(Sum); axis >= 0;
       pitch *= loop.axes[axis--].size) {
    loop.axes[axis].stride[0] = rest.axes[axis].stride[1] = pitch;
  }
  const auto sum_groups = [&](int64_t begin, int64_t end, int64_t count) {
    if (begin == end) return;
    StridedLoop<2> part = loop;
    part.Narrow(longest, begin, end);
    part.MergeAxes();
    RunInLanes(context, part, AddElements<Sum, From, false>{static_cast<int>(count), stride});
  };
  sum_groups(0, size / kFanIn, kFanIn);
  sum_groups(size / kFanIn, groups, size % kFanIn);
  rest.MergeAxes();
  SumAxes<T, Sum>(context, rest);
}

template <typename Context>
void SumTo(const Context& context, const TensorView& destination, const TensorView& source) {
  if (source.numel() == 0) return Zero(context, destination);
  const TensorView spread = destination.BroadcastTo(source.dims);
  if (destination.numel() == source.numel()) return Copy(context, spread, source);
  VisitAddable(destination.dtype, StridedLoop<2>({&spread, &source}),
               [&](auto type, StridedLoop<2> loop) {
                 using T = typename decltype(type)::type;
                 loop.MergeAxes();
                 if constexpr (kIsSmallFloat<T>) {
                   if (source.dtype == DataType::FLOAT32) return SumAxes<T, float>(context, loop);
                 }
                 SumAxes<T, T>(context, loop);
               });
}

}  // namespace phi::inline v1::funcs
