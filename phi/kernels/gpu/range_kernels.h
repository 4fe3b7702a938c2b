#pragma once

#include <memory>

#include "phi/kernels/gpu/segment_launch.h"

// The segment engine's kernels that read ranges alone.
namespace phi::inline v1::gpu {

// Clears the pyramid's marks, and sets those of the entries that the ranges use.
void MarkPyramid(const GPUContext& context, const funcs::Ranges& ranges, const Pyramid& pyramid);

// Some of the rows, cut into tiles of steps. A tile may start up to `slack` steps early.
struct RowTiles {
  int64_t first_row;
  int rows;
  int width;
  int count;
  int steps_each;
  int slack;
};

// Fills in launch->summary and launch->counts, and returns the memory that they lie in.
std::shared_ptr<void> IndexRanges(const GPUContext& context, const funcs::SegmentJob& job,
                                  const RowTiles& tiles, SpreadLaunch* launch);

}  // namespace phi::inline v1::gpu
