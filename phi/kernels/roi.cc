#include "phi/kernels/roi.h"

#include <cmath>

#include "phi/kernels/segments.h"

namespace phi::inline v1::impl {
namespace {

// A gradient that is not wanted is a map of no cells.
void AddLevel(funcs::RoiJob* job, const DenseTensor* map, float scale, double least_area) {
  funcs::RoiLevel& level = job->levels[job->level_count++];
  level.scale = scale;
  level.least_area = least_area;
  if (map == nullptr) return;
  job->images = static_cast<int>(map->dims()[0]);
  level.planes = funcs::Planes::Of(*map);
  for (const int axis : {0, 1}) level.size[axis] = static_cast<int>(map->dims()[2 + axis]);
  if (job->sampling.kind != funcs::RoiKind::kAverage) return;
  level.bin_stride[1] = level.planes.channel_stride;
  level.bin_stride[0] = level.bin_stride[1] * job->sampling.pooled[1];
  level.planes.channel_stride *= job->channels > 0 ? job->bins() : 0;
}

}  // namespace

funcs::RoiJob JobFor(const funcs::RoiSampling& sampling, const DenseTensor& boxes,
                     const OptionalTensor& boxes_num, const OptionalTensor& scores,
                     const DenseTensor& pooled, const DataError* errors) {
  funcs::RoiJob job = {};
  job.sampling = sampling;
  job.dtype = pooled.dtype();
  job.boxes = static_cast<int>(pooled.dims()[0]);
  job.channels = static_cast<int>(pooled.dims()[1]);
  job.pooled = funcs::Planes::Of(pooled);
  const int64_t first_corner = boxes.dims()[1] - 4;
  for (int corner = 0; corner < 4; ++corner)
    job.corners[corner] = funcs::Reals::Of(boxes, first_corner + corner);
  if (first_corner > 0) job.box_images = funcs::Reals::Of(boxes);
  if (boxes_num) job.boxes_num = funcs::IndicesOf(*boxes_num);
  if (scores) job.scores = funcs::Reals::Of(*scores);
  job.errors = errors;
  return job;
}

funcs::RoiJob OnMap(funcs::RoiJob job, const DenseTensor& map, float scale) {
  AddLevel(&job, &map, scale, 0);
  return job;
}

funcs::RoiJob OnPyramid(funcs::RoiJob job, Levels maps, const std::vector<float>& scales,
                        float canonical_scale, int canonical_level) {
  // torchvision's rule is floor(canonical_level + log2(sqrt(area) / canonical_scale) + 1e-6).
  const double lowest = std::trunc(-std::log2(scales.front()));
  for (size_t i = 0; i < maps.size(); ++i) {
    const double number = lowest + static_cast<double>(i);
    const double side = canonical_scale * std::exp2(number - canonical_level - 1e-6);
    AddLevel(&job, maps[i], scales[i], side * side);
  }
  return job;
}

}  // namespace phi::inline v1::impl
