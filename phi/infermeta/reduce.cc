#include "phi/infermeta/reduce.h"

#include "phi/infermeta/axis_order.h"
#include "phi/infermeta/expect.h"

namespace phi::inline v1 {

void SumRawInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, bool reduce_all,
                     DataType dtype, MetaTensor* out) {
  if (dtype == DataType::UNDEFINED) dtype = IsFloating(x.dtype()) ? x.dtype() : DataType::INT64;
  PADDLE_ENFORCE(IsComputable(dtype),
                 errors::InvalidType("dtype must be bool, uint8, a signed integer or a float of 16 "
                                     "bits or more, got %s",
                                     dtype));
  out->set(dtype, ReduceAxes(x.dims(), axis, reduce_all).ResultShape(keepdim));
}

void SumInferMeta(const MetaTensor& x, const IntArray& axis, DataType dtype, bool keepdim,
                  MetaTensor* out) {
  SumRawInferMeta(x, axis, keepdim, false, dtype, out);
}

void ProdInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, bool reduce_all,
                   MetaTensor* out) {
  SumRawInferMeta(x, axis, keepdim, reduce_all, DataType::UNDEFINED, out);
}

void ReduceRawInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, bool reduce_all,
                        MetaTensor* out) {
  out->set(x.dtype(), ReduceAxes(x.dims(), axis, reduce_all).ResultShape(keepdim));
}

void ReduceInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, MetaTensor* out) {
  ReduceRawInferMeta(x, axis, keepdim, false, out);
}

void ExtremeRawInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, bool reduce_all,
                         MetaTensor* out) {
  const ReduceAxes axes(x.dims(), axis, reduce_all);
  axes.ExpectTerms();
  out->set(x.dtype(), axes.ResultShape(keepdim));
}

void ExtremeInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, MetaTensor* out) {
  ExtremeRawInferMeta(x, axis, keepdim, false, out);
}

void TruthInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, MetaTensor* out) {
  out->set(DataType::BOOL, ReduceAxes(x.dims(), axis).ResultShape(keepdim));
}

ReduceAxes ArgExtremeAxes(const DDim& dims, const Scalar& axis, bool flatten) {
  PADDLE_ENFORCE_EQ(axis.dtype(), DataType::INT64,
                    errors::InvalidType("axis must be an integer, got %s", axis));
  return {dims, {axis.to<int64_t>()}, flatten};
}

void ArgExtremeInferMeta(const MetaTensor& x, const Scalar& axis, bool keepdims, bool flatten,
                         DataType dtype, MetaTensor* out) {
  const ReduceAxes axes = ArgExtremeAxes(x.dims(), axis, flatten);
  axes.ExpectTerms();
  PADDLE_ENFORCE(
      dtype == DataType::INT64 || (dtype == DataType::INT32 && axes.count() <= INT32_MAX),
      errors::InvalidType("dtype must be int64, or int32 if it can count to %d, got %s",
                          axes.count(), dtype));
  out->set(dtype, axes.ResultShape(keepdims));
}

void SumGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad, const IntArray& axis,
                      bool keepdim, bool reduce_all, MetaTensor* x_grad) {
  PADDLE_ENFORCE(IsComputable(x.dtype()),
                 errors::InvalidType("x must have a dtype that sum takes, got %s", x.dtype()));
  ExpectShape("out_grad", out_grad, ReduceAxes(x.dims(), axis, reduce_all).ResultShape(keepdim));
  x_grad->share_meta(x);
}

void ReduceGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad, const IntArray& axis,
                         bool keepdim, bool reduce_all, MetaTensor* x_grad) {
  ReduceAxes(x.dims(), axis, reduce_all).ExpectResult("out_grad", out_grad, x.dtype(), keepdim);
  x_grad->set_meta(Like(x));
}

void SoftmaxInferMeta(const MetaTensor& x, int axis, MetaTensor* out) {
  out->set_meta(InOrderOf({x}, x.dtype(), ReduceAxes(x.dims(), {axis}).dims()));
}

void SoftmaxGradInferMeta(const MetaTensor& out, const MetaTensor& out_grad, int axis,
                          MetaTensor* x_grad) {
  ExpectGradient(out_grad, out.dtype(), out.dims());
  SoftmaxInferMeta(out, axis, x_grad);
}

}  // namespace phi::inline v1
