#pragma once

#include <algorithm>
#include <string>

#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

// In ranges, and in elements on each side of the axis. The rows have no limit.
inline constexpr int64_t kMostSegments = int64_t{1} << 30;

// A tensor's shape with one row of `axis` for each range.
DDim SegmentsShape(const char* name, const MetaTensor& tensor, int64_t axis, int64_t ranges);

// Checks a list of boundaries.
int64_t CountSegments(const MetaTensor& boundaries);

// For [n, 2] ranges or [n] boundaries.
inline int64_t CountRanges(const DDim& indices) {
  return indices.size() == 2 ? indices[0] : std::max<int64_t>(indices[0] - 1, 0);
}

PHI_API void ReduceSliceInferMeta(const MetaTensor& data, const MetaTensor& indices, int64_t axis,
                                  MetaTensor* out);
PHI_API void ReduceSliceGradInferMeta(const MetaTensor& data, const MetaTensor& indices,
                                      const MetaTensor& out_grad, int64_t axis,
                                      MetaTensor* data_grad);

// Without num_segments it reads the last id.
PHI_API void SegmentPoolInferMeta(const MetaTensor& x, const MetaTensor& segment_ids,
                                  const std::string& pooltype, int64_t num_segments,
                                  MetaTensor* out, MetaTensor* summed_ids);
PHI_API void SegmentPoolGradInferMeta(const MetaTensor& x, const MetaTensor& segment_ids,
                                      const MetaTensor& out_grad, const std::string& pooltype,
                                      int64_t num_segments, MetaTensor* x_grad);

PHI_API void SegmentSoftmaxInferMeta(const MetaTensor& x, const MetaTensor& boundaries,
                                     MetaTensor* out);
PHI_API void SegmentSoftmaxGradInferMeta(const MetaTensor& boundaries, const MetaTensor& out,
                                         const MetaTensor& out_grad, MetaTensor* x_grad);
PHI_API void SegmentBroadcastInferMeta(const MetaTensor& values, const MetaTensor& boundaries,
                                       int64_t length, MetaTensor* out);
PHI_API void SegmentBroadcastGradInferMeta(const MetaTensor& values, const MetaTensor& boundaries,
                                           const MetaTensor& out_grad, MetaTensor* values_grad);

}  // namespace phi::inline v1
