#pragma once

#include <array>
#include <initializer_list>
#include <type_traits>

#include "phi/backends/gpu_context.h"
#include "phi/common/macros.h"
#include "phi/kernels/funcs/strided_loop.h"

namespace phi::inline v1::funcs {

inline constexpr int kMaxOperands = 8;

template <typename T>
using ComputeType = std::conditional_t<kIsSmallFloat<T>, float, T>;

// The base of a generated functor. Its operands are its outputs, then its inputs; each is stored as
// T, or as bool if its bit is set. The functor sees them all as ComputeType<T>.
template <typename T, int kOutputCount, int kInputCount, unsigned kBoolMask>
struct FunctorShape {
  using Element = T;
  static constexpr int kOutputs = kOutputCount;
  static constexpr int kOperands = kOutputCount + kInputCount;
  static constexpr unsigned kBools = kBoolMask;
};

// An elementwise loop over a functor's operands. An output that is not wanted has a null base.
struct MapJob {
  StridedLoop<kMaxOperands> loop;
  // An output that will be summed is stored in the compute type.
  std::array<DataType, kMaxOperands> dtypes = {};
};

// The generated .cu files instantiate it from gpu/map.cuh.
template <typename Functor>
void RunMap(const GPUContext& context, const MapJob& job, const Functor& functor);

}  // namespace phi::inline v1::funcs
