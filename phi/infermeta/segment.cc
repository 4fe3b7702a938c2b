#include "phi/infermeta/segment.h"

#include "phi/infermeta/axes.h"
#include "phi/infermeta/expect.h"

namespace phi::inline v1 {
namespace {

// A tensor's shape with another length for one axis.
DDim WithLength(const char* name, const MetaTensor& tensor, int64_t axis, int64_t length) {
  DDim dims = tensor.dims();
  ExpectAxis(name, tensor);
  const int wrapped = WrapAxis("axis", axis, dims.size());
  int64_t before = 1;
  int64_t after = 1;
  for (int i = 0; i < dims.size(); ++i)
    (i < wrapped ? before : after) *= i == wrapped ? 1 : dims[i];
  PADDLE_ENFORCE(before <= kMostSegments && after <= kMostSegments,
                 errors::InvalidArgument(
                     "%s must have at most 2^30 elements on each side of axis %d, got the shape %s",
                     name, axis, dims));
  dims[wrapped] = length;
  return dims;
}

DDim ReduceSliceShape(const MetaTensor& data, const MetaTensor& indices, int64_t axis) {
  ExpectIndexType("indices", indices);
  const DDim& dims = indices.dims();
  PADDLE_ENFORCE(
      dims.size() == 1 || (dims.size() == 2 && dims[1] == 2),
      errors::InvalidArgument("indices must have the shape [n, 2] or [n], got %s", dims));
  return SegmentsShape("data", data, axis, CountRanges(dims));
}

void CheckPooling(const MetaTensor& x, const MetaTensor& segment_ids, const std::string& pooltype,
                  int64_t num_segments) {
  PADDLE_ENFORCE(
      pooltype == "SUM" || pooltype == "MEAN" || pooltype == "MAX" || pooltype == "MIN",
      errors::InvalidArgument("pooltype must be SUM, MEAN, MAX or MIN, got '%s'", pooltype));
  PADDLE_ENFORCE_GE(
      num_segments, -1,
      errors::InvalidArgument("num_segments must be -1 or more, got %d", num_segments));
  ExpectAxis("x", x);
  ExpectIndexType("segment_ids", segment_ids);
  ExpectOneEach("segment_ids", segment_ids, x.dims()[0]);
}

}  // namespace

int64_t CountSegments(const MetaTensor& boundaries) {
  ExpectIndexType("boundaries", boundaries);
  PADDLE_ENFORCE_EQ(boundaries.dims().size(), 1,
                    errors::InvalidArgument("boundaries must have one axis, got the shape %s",
                                            boundaries.dims()));
  return CountRanges(boundaries.dims());
}

DDim SegmentsShape(const char* name, const MetaTensor& tensor, int64_t axis, int64_t ranges) {
  PADDLE_ENFORCE_LE(ranges, kMostSegments,
                    errors::InvalidArgument("there must be at most 2^30 segments, got %d", ranges));
  return WithLength(name, tensor, axis, ranges);
}

void ReduceSliceInferMeta(const MetaTensor& data, const MetaTensor& indices, int64_t axis,
                          MetaTensor* out) {
  out->set(data.dtype(), ReduceSliceShape(data, indices, axis));
}

void ReduceSliceGradInferMeta(const MetaTensor& data, const MetaTensor& indices,
                              const MetaTensor& out_grad, int64_t axis, MetaTensor* data_grad) {
  ExpectGradient(out_grad, data.dtype(), ReduceSliceShape(data, indices, axis));
  data_grad->share_meta(data);
}

void SegmentPoolInferMeta(const MetaTensor& x, const MetaTensor& segment_ids,
                          const std::string& pooltype, int64_t num_segments, MetaTensor* out,
                          MetaTensor* summed_ids) {
  CheckPooling(x, segment_ids, pooltype, num_segments);
  if (const int64_t rows = x.dims()[0]; num_segments < 0) {
    const auto last =
        rows > 0 ? segment_ids.values().Slice(rows - 1, rows).ReadScalar().to<int64_t>() : -1;
    PADDLE_ENFORCE(
        rows == 0 || (last >= 0 && last < kMostSegments),
        errors::OutOfRange("the last of segment_ids must lie in [0, 2^30), got %d", last));
    num_segments = last + 1;
  }
  out->set(x.dtype(), SegmentsShape("x", x, 0, num_segments));
  summed_ids->set(DataType::INT64, {num_segments, 1});
}

void SegmentPoolGradInferMeta(const MetaTensor& x, const MetaTensor& segment_ids,
                              const MetaTensor& out_grad, const std::string& pooltype,
                              int64_t num_segments, MetaTensor* x_grad) {
  CheckPooling(x, segment_ids, pooltype, num_segments);
  if (num_segments < 0) num_segments = out_grad.dims().size() > 0 ? out_grad.dims()[0] : 0;
  ExpectGradient(out_grad, x.dtype(), SegmentsShape("x", x, 0, num_segments));
  x_grad->share_meta(x);
}

void SegmentSoftmaxInferMeta(const MetaTensor& x, const MetaTensor& boundaries, MetaTensor* out) {
  SegmentsShape("x", x, 0, CountSegments(boundaries));
  out->share_meta(x);
}

void SegmentSoftmaxGradInferMeta(const MetaTensor& boundaries, const MetaTensor& out,
                                 const MetaTensor& out_grad, MetaTensor* x_grad) {
  SegmentsShape("out", out, 0, CountSegments(boundaries));
  ExpectGradient(out_grad, out.dtype(), out.dims());
  x_grad->share_meta(out);
}

void SegmentBroadcastInferMeta(const MetaTensor& values, const MetaTensor& boundaries,
                               int64_t length, MetaTensor* out) {
  ExpectShape("values", values, SegmentsShape("values", values, 0, CountSegments(boundaries)));
  PADDLE_ENFORCE_GE(length, 0,
                    errors::InvalidArgument("length must not be negative, got %d", length));
  out->set(values.dtype(), WithLength("values", values, 0, length));
}

void SegmentBroadcastGradInferMeta(const MetaTensor& values, const MetaTensor& boundaries,
                                   const MetaTensor& out_grad, MetaTensor* values_grad) {
  ExpectShape("values", values, SegmentsShape("out_grad", out_grad, 0, CountSegments(boundaries)));
  values_grad->set(out_grad.dtype(), values.dims());
}

}  // namespace phi::inline v1
