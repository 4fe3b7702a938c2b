#include "phi/kernels/reduction.h"

namespace phi::inline v1::funcs {

ReduceJob SpreadingJob(const ReduceAxes& axes, const DenseTensor& output, Tensors inputs) {
  ReduceJob job = {LoopOver(axes.dims(), {&output}, inputs), output.dtype()};
  // No totals are stored. Their strides only mark the kept axes.
  job.loop.base[kTotals] = job.loop.base[0];
  for (int axis = 0; axis < job.loop.rank; ++axis) {
    auto& stride = job.loop.axes[axis].stride;
    stride[kTotals] = axes.reduces(axis) ? 0 : stride[0];
  }
  return job;
}

}  // namespace phi::inline v1::funcs
