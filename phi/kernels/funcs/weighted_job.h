#pragma once

#include <cstdint>

#include "phi/kernels/funcs/gather_job.h"

// Sums of picked rows, each times its weights, without a tensor of the products.
namespace phi::inline v1::funcs {

// Tensors are seen as [rows, heads, depth], and weights as [picks.count, heads]. Each row is
// contiguous, and weights and outputs are so as a whole. Heads and depth are not 0.
struct WeightedJob {
  int64_t width() const { return heads * depth; }

  const DenseTensor& x;
  const DenseTensor& weight;
  int64_t heads;
  int64_t depth;
  Picks picks;
  // Boundaries among the picks, and what a bad one stands for.
  Ranges ranges;
  const DataError* range_error;
};

template <typename T>
void RunWeightedSum(const CPUContext& context, const WeightedJob& job, const DenseTensor& out);
template <typename T>
void RunWeightedSum(const GPUContext& context, const WeightedJob& job, const DenseTensor& out);

// Either gradient may be null. There is at least one pick.
template <typename T>
void RunWeightedSumGrad(const CPUContext& context, const WeightedJob& job,
                        const DenseTensor& out_grad, const DenseTensor* x_grad,
                        const DenseTensor* weight_grad);
template <typename T>
void RunWeightedSumGrad(const GPUContext& context, const WeightedJob& job,
                        const DenseTensor& out_grad, const DenseTensor* x_grad,
                        const DenseTensor* weight_grad);

}  // namespace phi::inline v1::funcs

#define PHI_INSTANTIATE_WEIGHTED_SUM(T, Context)                                              \
  template void RunWeightedSum<T>(const Context&, const WeightedJob&, const DenseTensor&);    \
  template void RunWeightedSumGrad<T>(const Context&, const WeightedJob&, const DenseTensor&, \
                                      const DenseTensor*, const DenseTensor*);
