#include "phi/infermeta/roi.h"

#include <cmath>
#include <cstdlib>

#include "phi/infermeta/axis_order.h"
#include "phi/infermeta/expect.h"

namespace phi::inline v1 {
namespace {

// Of boxes, images, channels, and cells in one plane.
constexpr int64_t kMost = int64_t{1} << 30;
// Along a map's side, so that its samples can be counted in an int.
constexpr int64_t kMostSide = int64_t{1} << 28;
constexpr int kMostPooled = 2048;
constexpr int kMostRatio = 1024;

void ExpectWithin(const char* name, int64_t value, int64_t low, int64_t high) {
  PADDLE_ENFORCE(value >= low && value <= high,
                 errors::InvalidArgument("%s must be %d to %d, got %d", name, low, high, value));
}

void ExpectPositive(const char* name, float value) {
  PADDLE_ENFORCE(value > 0 && std::isfinite(value),
                 errors::InvalidArgument("%s must be positive and finite, got %g", name, value));
}

void CheckRatio(int sampling_ratio) {
  PADDLE_ENFORCE_LE(sampling_ratio, kMostRatio,
                    errors::InvalidArgument("sampling_ratio must be at most %d, got %d", kMostRatio,
                                            sampling_ratio));
}

void CheckFeatures(const MetaTensor& x) {
  const DDim& dims = x.dims();
  PADDLE_ENFORCE_EQ(dims.size(), 4,
                    errors::InvalidArgument("x must have the shape [N, C, H, W], got %s", dims));
  PADDLE_ENFORCE(dims[0] <= kMost && dims[1] <= kMost && dims[2] <= kMostSide &&
                     dims[3] <= kMostSide && dims[2] * dims[3] <= kMost,
                 errors::InvalidArgument("x must have at most 2^30 images, channels and cells a "
                                         "plane, and 2^28 a side, got the shape %s",
                                         dims));
}

void CheckBoxes(const MetaTensor& boxes, const MetaTensor& boxes_num, int64_t images) {
  const DDim& dims = boxes.dims();
  PADDLE_ENFORCE(boxes.dtype() == DataType::FLOAT32 || boxes.dtype() == DataType::FLOAT64,
                 errors::InvalidType("boxes must be float32 or float64, got %s", boxes.dtype()));
  PADDLE_ENFORCE(
      dims.size() == 2 && (dims[1] == 4 || dims[1] == 5),
      errors::InvalidArgument("boxes must have the shape [R, 4] or [R, 5], got %s", dims));
  ExpectWithin("the number of boxes", dims[0], 0, kMost);
  if (!boxes_num) {
    PADDLE_ENFORCE(
        dims[1] == 5 || images == 1 || dims[0] == 0,
        errors::InvalidArgument("boxes_num must be given for boxes of shape %s and %d images", dims,
                                images));
    return;
  }
  PADDLE_ENFORCE_EQ(dims[1], 4,
                    errors::InvalidArgument("boxes_num must not be given for boxes of shape %s, "
                                            "which name their images",
                                            dims));
  ExpectIndexType("boxes_num", boxes_num);
  ExpectShape("boxes_num", boxes_num, {images});
  PADDLE_ENFORCE(
      images > 0 || dims[0] == 0,
      errors::InvalidArgument("x must have an image for the %d boxes, got none", dims[0]));
}

void CheckScores(const MetaTensor& scores, const MetaTensor& x, int64_t boxes) {
  if (!scores) return;
  ExpectOneEach("scores", scores, boxes);
  PADDLE_ENFORCE(scores.dtype() == x.dtype() || scores.dtype() == DataType::FLOAT32,
                 errors::InvalidType("scores must be float32 or, like x, %s; got %s", x.dtype(),
                                     scores.dtype()));
}

void SetGradient(const MetaTensor& x, MetaTensor x_grad) {
  x_grad.set_meta(InChannelOrderOf(x, x.dims()));
}

DDim PooledShape(const MetaTensor& x, const MetaTensor& boxes, const MetaTensor& boxes_num,
                 int pooled_height, int pooled_width, float spatial_scale,
                 const MetaTensor& scores = {}) {
  CheckFeatures(x);
  CheckBoxes(boxes, boxes_num, x.dims()[0]);
  ExpectWithin("pooled_height", pooled_height, 1, kMostPooled);
  ExpectWithin("pooled_width", pooled_width, 1, kMostPooled);
  ExpectPositive("spatial_scale", spatial_scale);
  CheckScores(scores, x, boxes.dims()[0]);
  return {boxes.dims()[0], x.dims()[1], pooled_height, pooled_width};
}

DDim PerBinChannels(DDim pooled, int output_channels) {
  ExpectWithin("output_channels", output_channels, 0, kMost);
  PADDLE_ENFORCE_EQ(pooled[1], output_channels * pooled[2] * pooled[3],
                    errors::InvalidArgument("x must have output_channels * pooled_height * "
                                            "pooled_width = %d channels, got %d",
                                            output_channels * pooled[2] * pooled[3], pooled[1]));
  pooled[1] = output_channels;
  return pooled;
}

DDim PyramidShape(const std::vector<const DenseTensor*>& x, const MetaTensor& boxes,
                  const MetaTensor& boxes_num, int pooled_height, int pooled_width,
                  const std::vector<float>& spatial_scales, int sampling_ratio,
                  float canonical_scale) {
  ExpectWithin("the number of levels in x", std::ssize(x), 1, kMaxRoiLevels);
  PADDLE_ENFORCE_EQ(spatial_scales.size(), x.size(),
                    errors::InvalidArgument("spatial_scales must have one scale for each of the %d "
                                            "levels, got %d",
                                            x.size(), spatial_scales.size()));
  for (size_t level = 0; level < x.size(); ++level) {
    CheckFeatures(*x[level]);
    ExpectDataType("each level of x", *x[level], x[0]->dtype());
    const DDim& dims = x[level]->dims();
    PADDLE_ENFORCE(dims[0] == x[0]->dims()[0] && dims[1] == x[0]->dims()[1],
                   errors::InvalidArgument("x[%d] must have the images and channels of x[0], whose "
                                           "shape is %s, got %s",
                                           level, x[0]->dims(), dims));
    ExpectPositive("each of spatial_scales", spatial_scales[level]);
    PADDLE_ENFORCE(level == 0 || spatial_scales[level] < spatial_scales[level - 1],
                   errors::InvalidArgument("spatial_scales must fall, got %g after %g",
                                           spatial_scales[level], spatial_scales[level - 1]));
  }
  CheckRatio(sampling_ratio);
  ExpectPositive("canonical_scale", canonical_scale);
  return PooledShape(*x[0], boxes, boxes_num, pooled_height, pooled_width, spatial_scales[0]);
}

}  // namespace

void RoiAlignInferMeta(const MetaTensor& x, const MetaTensor& boxes, const MetaTensor& boxes_num,
                       int pooled_height, int pooled_width, float spatial_scale, int sampling_ratio,
                       const MetaTensor& scores, MetaTensor* out) {
  CheckRatio(sampling_ratio);
  out->set_meta(InChannelOrderOf(
      x, PooledShape(x, boxes, boxes_num, pooled_height, pooled_width, spatial_scale, scores)));
}

void RoiAlignGradInferMeta(const MetaTensor& x, const MetaTensor& boxes,
                           const MetaTensor& boxes_num, const MetaTensor& out_grad,
                           int pooled_height, int pooled_width, float spatial_scale,
                           int sampling_ratio, const MetaTensor& scores, MetaTensor* x_grad,
                           MetaTensor* scores_grad) {
  CheckRatio(sampling_ratio);
  ExpectGradient(
      out_grad, x.dtype(),
      PooledShape(x, boxes, boxes_num, pooled_height, pooled_width, spatial_scale, scores));
  SetGradient(x, *x_grad);
  if (scores) scores_grad->share_meta(scores);
}

void RoiPoolInferMeta(const MetaTensor& x, const MetaTensor& boxes, const MetaTensor& boxes_num,
                      int pooled_height, int pooled_width, float spatial_scale,
                      const MetaTensor& scores, MetaTensor* out, MetaTensor* arg_max) {
  RoiAlignInferMeta(x, boxes, boxes_num, pooled_height, pooled_width, spatial_scale, 0, scores,
                    out);
  arg_max->set_meta({DataType::INT32, out->dims(), out->strides()});
}

void RoiPoolGradInferMeta(const MetaTensor& x, const MetaTensor& boxes, const MetaTensor& boxes_num,
                          const MetaTensor& arg_max, const MetaTensor& out_grad, int pooled_height,
                          int pooled_width, float spatial_scale, const MetaTensor& scores,
                          MetaTensor* x_grad, MetaTensor* scores_grad) {
  RoiAlignGradInferMeta(x, boxes, boxes_num, out_grad, pooled_height, pooled_width, spatial_scale,
                        0, scores, x_grad, scores_grad);
  ExpectDataType("arg_max", arg_max, DataType::INT32);
  ExpectShape("arg_max", arg_max, out_grad.dims());
}

void PsroiPoolInferMeta(const MetaTensor& x, const MetaTensor& boxes, const MetaTensor& boxes_num,
                        int pooled_height, int pooled_width, int output_channels,
                        float spatial_scale, MetaTensor* out) {
  const DDim dims = PooledShape(x, boxes, boxes_num, pooled_height, pooled_width, spatial_scale);
  out->set_meta(InChannelOrderOf(x, PerBinChannels(dims, output_channels)));
}

void PsroiPoolGradInferMeta(const MetaTensor& x, const MetaTensor& boxes,
                            const MetaTensor& boxes_num, const MetaTensor& out_grad,
                            int pooled_height, int pooled_width, int output_channels,
                            float spatial_scale, MetaTensor* x_grad) {
  const DDim dims = PooledShape(x, boxes, boxes_num, pooled_height, pooled_width, spatial_scale);
  ExpectGradient(out_grad, x.dtype(), PerBinChannels(dims, output_channels));
  SetGradient(x, *x_grad);
}

void MultilevelRoiAlignInferMeta(const std::vector<const DenseTensor*>& x, const MetaTensor& boxes,
                                 const MetaTensor& boxes_num, int pooled_height, int pooled_width,
                                 const std::vector<float>& spatial_scales, int sampling_ratio,
                                 float canonical_scale, MetaTensor* out) {
  const DDim dims = PyramidShape(x, boxes, boxes_num, pooled_height, pooled_width, spatial_scales,
                                 sampling_ratio, canonical_scale);
  out->set_meta(InChannelOrderOf(*x[0], dims));
}

void MultilevelRoiAlignGradInferMeta(const std::vector<const DenseTensor*>& x,
                                     const MetaTensor& boxes, const MetaTensor& boxes_num,
                                     const MetaTensor& out_grad, int pooled_height,
                                     int pooled_width, const std::vector<float>& spatial_scales,
                                     int sampling_ratio, float canonical_scale,
                                     TensorArray* x_grad) {
  const DDim dims = PyramidShape(x, boxes, boxes_num, pooled_height, pooled_width, spatial_scales,
                                 sampling_ratio, canonical_scale);
  ExpectGradient(out_grad, x[0]->dtype(), dims);
  x_grad->resize(x.size());
  for (size_t level = 0; level < x.size(); ++level) SetGradient(*x[level], &(*x_grad)[level]);
}

void NmsInferMeta(const MetaTensor& x, float threshold, int64_t output_size, MetaTensor* out) {
  PADDLE_ENFORCE(x.dims().size() == 2 && x.dims()[1] == 4,
                 errors::InvalidArgument("x must have the shape [R, 4], got %s", x.dims()));
  ExpectWithin("the number of boxes", x.dims()[0], 0, kMost);
  PADDLE_ENFORCE(!std::isnan(threshold),
                 errors::InvalidArgument("threshold must be a number, got NaN"));
  ExpectWithin("output_size", output_size, -1, kMost);
  if (output_size >= 0) out->set(DataType::INT64, {output_size});
}

}  // namespace phi::inline v1
