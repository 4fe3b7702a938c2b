#pragma once

#include <cstdint>

#include "phi/backends/cpu_context.h"
#include "phi/backends/data_error.h"
#include "phi/backends/gpu_context.h"
#include "phi/kernels/funcs/ranges.h"
#include "phi/kernels/funcs/reduce_job.h"

// The segment engine runs the reduce engine's programs over ranges of one axis. Tensors are seen as
// [outer, rows, width], and results as [outer, ranges, width].
namespace phi::inline v1::funcs {

struct SegmentJob {
  // Axis for axis: the program's output if it spreads, then its inputs that have rows.
  OperandLoop loop;
  int axis;
  int64_t outer;
  int64_t width;
  Ranges ranges;
  // What a bad range stands for.
  const DataError* error;
  // The results; or, if the program spreads, its last input if that is given for each range.
  const DenseTensor* per_range;
  bool is_mean = false;
  bool empty_gives_zero = false;
  // For a plain sum, the ranges may count places in this list of rows. On the CPU the input is then
  // contiguous.
  const int32_t* order = nullptr;
};

// A program whose last input has one row for each range says so with kLastInputIsPerRange.
template <typename Program>
inline constexpr bool kHasPerRangeInput = requires { Program::kLastInputIsPerRange; };

// Its operands that have rows.
template <typename Program,
          typename =
              std::make_integer_sequence<int, Program::kOperands - kHasPerRangeInput<Program>>>
struct RowOperandsOf;
template <typename Program, int... k>
struct RowOperandsOf<Program, std::integer_sequence<int, k...>> {
  using Shape =
      FunctorShape<typename Program::C, Program::kOutputs, typename Program::template Stored<k>...>;
};
template <typename Program>
using RowShape = typename RowOperandsOf<Program>::Shape;

// Gives each row its range's value. It reduces nothing: its total is 1, or 1 over a mean's count.
template <typename T>
struct Repeat : FunctorShape<ComputeType<T>, 1, T, T> {
  using C = ComputeType<T>;
  using Reducer = Sum<C>;
  static constexpr bool kLastInputIsPerRange = true;

  PHI_INLINE void Spread(C* out, const C* in, C share) const {
    out[0] = math::Multiply(in[0], share);
  }
};

template <typename Program>
inline constexpr bool kGathers = requires { &Program::Term; };

// Kahan's sum, since any number of ranges may cover a row. `lost` starts at 0 too.
template <typename C>
PHI_INLINE void AddCompensated(C& sum, C& lost, C value) {
  const C term = math::Add(value, lost);
  const C before = sum;
  sum = math::Add(before, term);
  if constexpr (math::kIsFloat<C>) lost = std::isfinite(sum) ? term - (sum - before) : 0;
}

template <typename C>
PHI_INLINE C ShareOf(const Ranges& ranges, int64_t range, bool is_mean) {
  if constexpr (math::kIsFloat<C>) {
    if (is_mean) return 1 / static_cast<C>(ranges[range].end - ranges[range].begin);
  }
  return 1;
}

// Defined in cpu/segment.h and gpu/segment.cuh.
template <typename Program>
void RunSegments(const CPUContext& context, const SegmentJob& job, const Program& program);
template <typename Program>
void RunSegments(const GPUContext& context, const SegmentJob& job, const Program& program);

// Writes the `segments` + 1 boundaries between runs of sorted ids.
PHI_API void FindBoundaries(const CPUContext& context, const Indices& ids, int64_t rows,
                            int64_t segments, const DataError& error, int64_t* boundaries);
PHI_API void FindBoundaries(const GPUContext& context, const Indices& ids, int64_t rows,
                            int64_t segments, const DataError& error, int64_t* boundaries);

}  // namespace phi::inline v1::funcs

#define PHI_INSTANTIATE_SEGMENTS(...) \
  template void funcs::RunSegments(const GPUContext&, const funcs::SegmentJob&, const __VA_ARGS__&)
