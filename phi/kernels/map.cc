#include "phi/kernels/map.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "phi/common/small_vector.h"
#include "phi/kernels/funcs/copy.h"

namespace phi::inline v1::funcs {
namespace {

// One pass for each output that is a sum. The last also stores the others, which may be inputs.
template <typename Context>
void RunWithSums(const Context& context, const MapArguments& arguments,
                 const ErasedFunctor<Context>& functor, const OperandLoop& loop,
                 const SmallVector<int, kMaxOperands>& summed) {
  std::vector<std::pair<const DenseTensor*, DenseTensor>> held_back;
  for (const int& output : summed) {
    const DenseTensor* sums = arguments.outputs.begin()[output];
    if (std::ranges::count(arguments.inputs, sums->data(),
                           [](const DenseTensor* input) { return input->data(); }) > 0)
      sums = &held_back.emplace_back(sums, context.Empty(sums->dtype(), sums->dims())).second;
    ReduceJob job = {loop, sums->dtype()};
    Attach(&job.loop, kTotals, *sums, arguments.axis);
    for (int k = 0; k < std::ssize(arguments.outputs); ++k) {
      if (&output + 1 == summed.end() && std::ranges::count(summed, k) == 0) continue;
      job.loop.base[k] = nullptr;
      for (int axis = 0; axis < loop.rank; ++axis) job.loop.axes[axis].stride[k] = 0;
    }
    functor.sum(context, job, functor.functor, output);
  }
  for (const auto& [output, sums] : held_back) Copy(context, *output, sums);
}

}  // namespace

template <typename Context>
void PlanAndRunMap(const Context& context, const MapArguments& arguments,
                   const ErasedFunctor<Context>& functor) {
  const Tensors outputs = arguments.outputs;
  const auto* first = std::ranges::find_if(outputs, [](const auto* out) { return out != nullptr; });
  const DDim& dims = arguments.whole != nullptr ? *arguments.whole : (*first)->dims();
  const int64_t count = product(dims);
  SmallVector<int, kMaxOperands> summed;
  for (int k = 0; k < std::ssize(outputs); ++k) {
    const DenseTensor* output = outputs.begin()[k];
    if (output == nullptr || output->numel() == count) continue;
    count == 0 ? Zero(context, *output) : summed.push_back(k);
  }
  if (count == 0) return;
  OperandLoop loop = LoopOver(dims, outputs, arguments.inputs, arguments.axis);
  if (!summed.empty()) return RunWithSums(context, arguments, functor, loop, summed);
  functor.map(context, FollowOutput(loop, first - outputs.begin()), functor.functor);
}

template void PlanAndRunMap(const CPUContext&, const MapArguments&,
                            const ErasedFunctor<CPUContext>&);
#ifdef PHI_WITH_CUDA
template void PlanAndRunMap(const GPUContext&, const MapArguments&,
                            const ErasedFunctor<GPUContext>&);
#endif

}  // namespace phi::inline v1::funcs
