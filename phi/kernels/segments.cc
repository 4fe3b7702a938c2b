#include "phi/kernels/segments.h"

#include <algorithm>

namespace phi::inline v1::funcs {

Ranges RangesOf(const DenseTensor& indices, int64_t rows, bool must_rise) {
  Ranges ranges = {IndicesOf(indices), IndicesOf(indices), CountRanges(indices.dims()), rows,
                   must_rise};
  if (ranges.count > 0)
    ranges.ends.first += indices.strides()[indices.dims().size() - 1] * SizeOf(indices.dtype());
  return ranges;
}

SegmentJob JobFor(const Segments& segments, Tensors outputs, Tensors inputs,
                  const DenseTensor* per_range) {
  const DDim& dims = (*(outputs.size() > 0 ? outputs : inputs).begin())->dims();
  SegmentJob job = {LoopOver(dims, outputs, inputs),
                    segments.axis,
                    1,
                    1,
                    segments.ranges,
                    &segments.error,
                    per_range};
  for (int axis = 0; axis < dims.size(); ++axis) {
    if (axis != segments.axis) (axis < segments.axis ? job.outer : job.width) *= dims[axis];
  }
  // With no rows nothing is read, but the engines' loops have no empty axis.
  job.loop.axes[segments.axis].size = std::max<int64_t>(dims[segments.axis], 1);
  return job;
}

}  // namespace phi::inline v1::funcs
