#pragma once

#include "phi/common/macros.h"
#include "phi/common/scalar.h"
#include "phi/infermeta/reduce_axes.h"

namespace phi::inline v1 {

// Integers and bools give int64, unless a dtype is asked for.
PHI_API void SumRawInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim,
                             bool reduce_all, DataType dtype, MetaTensor* out);
PHI_API void SumInferMeta(const MetaTensor& x, const IntArray& axis, DataType dtype, bool keepdim,
                          MetaTensor* out);
PHI_API void ProdInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, bool reduce_all,
                           MetaTensor* out);

// The result has x's dtype.
PHI_API void ReduceRawInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim,
                                bool reduce_all, MetaTensor* out);
PHI_API void ReduceInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim,
                             MetaTensor* out);
// The same, but there must be something to reduce.
PHI_API void ExtremeRawInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim,
                                 bool reduce_all, MetaTensor* out);
PHI_API void ExtremeInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim,
                              MetaTensor* out);
PHI_API void TruthInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim,
                            MetaTensor* out);

PHI_API ReduceAxes ArgExtremeAxes(const DDim& dims, const Scalar& axis, bool flatten);
PHI_API void ArgExtremeInferMeta(const MetaTensor& x, const Scalar& axis, bool keepdims,
                                 bool flatten, DataType dtype, MetaTensor* out);

// out_grad may have the dtype that the sum was asked for.
PHI_API void SumGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad, const IntArray& axis,
                              bool keepdim, bool reduce_all, MetaTensor* x_grad);
PHI_API void ReduceGradInferMeta(const MetaTensor& x, const MetaTensor& out_grad,
                                 const IntArray& axis, bool keepdim, bool reduce_all,
                                 MetaTensor* x_grad);

PHI_API void SoftmaxInferMeta(const MetaTensor& x, int axis, MetaTensor* out);
PHI_API void SoftmaxGradInferMeta(const MetaTensor& out, const MetaTensor& out_grad, int axis,
                                  MetaTensor* x_grad);

}  // namespace phi::inline v1
