#pragma once

#include "phi/infermeta/reduce_axes.h"
#include "phi/kernels/cpu/reduce.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/operands.h"

// The body of every reduction.
namespace phi::inline v1::funcs {

PHI_API ReduceJob SpreadingJob(const ReduceAxes& axes, const DenseTensor& output, Tensors inputs);

// Calls run(job), unless there is nothing to reduce; then each result is `of_nothing`.
template <typename Context, typename Run>
void ReduceWith(const Context& context, const ReduceAxes& axes, Tensors outputs, Tensors inputs,
                const DenseTensor& results, const Scalar& of_nothing, const Run& run) {
  if (results.numel() == 0) return;
  if (axes.count() == 0)
    return Fill(context, results, Encode({&of_nothing, 1}, results.dtype()).data());
  ReduceJob job = {LoopOver(axes.dims(), outputs, inputs), results.dtype()};
  Attach(&job.loop, kTotals, axes.WithAllAxes(results));
  run(job);
}

template <typename Context, typename Program>
void Reduce(const Context& context, const Program& program, const ReduceAxes& axes, Tensors inputs,
            const DenseTensor& results, int64_t divisor = 1) {
  using Reducer = typename Program::Reducer;
  ReduceWith(context, axes, Program::kOutputs > 0 ? Tensors{nullptr} : Tensors{}, inputs, results,
             Reducer::Result(Reducer::Identity(), divisor), [&](ReduceJob& job) {
               job.divisor = divisor;
               job.ordered = kHasPosition<TotalOf<Program>>;
               RunReduce(context, job, program);
             });
}

// For a program that spreads.
template <typename Context, typename Program>
void ReduceAndSpread(const Context& context, const Program& program, const ReduceAxes& axes,
                     Tensors inputs, const DenseTensor& output) {
  if (output.numel() == 0) return;
  ReduceJob job = SpreadingJob(axes, output, inputs);
  RunReduce(context, job, program);
}

}  // namespace phi::inline v1::funcs
