#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "phi/backends/cpu_context.h"
#include "phi/backends/gpu_context.h"
#include "phi/common/small_vector.h"
#include "phi/kernels/funcs/copy_job.h"

// Copies between one dense tensor and several that each hold some columns of its every row. Taking
// the parts together moves each cache line once, however short their runs are.
namespace phi::inline v1::funcs {

enum Direction : bool { kSplit, kJoin };

// Lengths and strides count bytes.
struct Interleaving {
  struct Part {
    std::byte* data;
    int64_t run;
    int64_t pitch;
  };

  int64_t bytes() const { return batches * rows * row_bytes; }
  bool has_dense_parts() const;
  // The widest word, up to 16 bytes, that every address and length is a multiple of.
  int WidestWord() const;

  Direction direction;
  std::byte* whole;
  int64_t rows;
  int64_t row_bytes;
  // In the order of their columns. None is empty.
  SmallVector<Part, 16> parts;
  // All of it may be repeated at these strides.
  int64_t batches = 1;
  int64_t whole_stride = 0;
  int64_t part_stride = 0;
};

// For a transposition with at most `most_parts` along one side, as of an image's channels.
PHI_API std::optional<Interleaving> AsInterleaving(const CopyJob& copy, int most_parts);

// Each returns whether it has a route for the job.
bool RunInterleaving(const CPUContext& context, const Interleaving& job);
bool RunInterleaving(const GPUContext& context, const Interleaving& job);

// The parts lie side by side along `axis` of `whole`. If they have one axis less, each is one step
// along it. A split passes over those with no memory.
template <typename Context>
PHI_API void MoveParts(const Context& context, Direction direction, const DenseTensor& whole,
                       std::span<const DenseTensor* const> parts, int axis);

}  // namespace phi::inline v1::funcs
