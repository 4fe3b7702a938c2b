#include "phi/kernels/map.h"

#include <algorithm>
#include <vector>

#include "phi/infermeta/broadcast.h"
#include "phi/kernels/funcs/accumulate.h"
#include "phi/kernels/funcs/copy.h"

namespace phi::inline v1::funcs {
namespace {

// The tensor with axes of length 1 after its own, so that the last axes line up.
TensorView LinedUp(const DenseTensor& tensor, int rank, int axis) {
  TensorView view = tensor;
  for (int last = Broadcast::FirstAxis(view.dims.size(), rank, axis) + view.dims.size();
       last < rank; ++last) {
    view.dims.push_back(1);
    view.strides.push_back(0);
  }
  return view;
}

DDim WholeShape(const MapArguments& arguments) {
  int rank = 0;
  for (const DenseTensor* input : arguments.shapes) rank = std::max(rank, input->dims().size());
  DDim dims = DDim::Filled(rank, 1);
  for (const DenseTensor* input : arguments.shapes) {
    const int first = Broadcast::FirstAxis(input->dims().size(), rank, arguments.axis);
    for (int i = 0; i < input->dims().size(); ++i) {
      if (input->dims()[i] != 1) dims[first + i] = input->dims()[i];
    }
  }
  return dims;
}

}  // namespace

template <typename Context>
void PlanAndRunMap(const Context& context, const MapArguments& arguments, const void* functor,
                   void (*run)(const Context&, const MapJob&, const void*)) {
  const DDim dims = WholeShape(arguments);
  const int rank = dims.size();
  if (product(dims) == 0) {
    for (const DenseTensor* output : arguments.outputs) {
      if (output != nullptr) Zero(context, *output);
    }
    return;
  }

  MapJob job;
  job.loop.rank = rank;
  for (int axis = 0; axis < rank; ++axis) job.loop.axes[axis] = {dims[axis], {}};
  const auto place = [&](int operand, const DenseTensor& tensor) {
    const int first = Broadcast::FirstAxis(tensor.dims().size(), rank, arguments.axis);
    job.loop.base[operand] = static_cast<std::byte*>(const_cast<void*>(tensor.data()));
    job.dtypes[operand] = tensor.dtype();
    for (int i = 0; i < tensor.dims().size(); ++i) {
      if (tensor.dims()[i] != 1)
        job.loop.axes[first + i].stride[operand] = tensor.strides()[i] * SizeOf(tensor.dtype());
    }
  };
  std::vector<std::pair<const DenseTensor*, DenseTensor>> sums;
  int operand = -1;
  int leader = 0;
  for (const DenseTensor* output : arguments.outputs) {
    ++operand;
    if (output == nullptr) continue;
    leader = operand;
    if (output->numel() != product(dims)) {
      const DataType terms = SizeOf(output->dtype()) < 4 ? DataType::FLOAT32 : output->dtype();
      output = &sums.emplace_back(output, context.Empty(terms, dims)).second;
    }
    place(operand, *output);
  }
  for (const DenseTensor* input : arguments.inputs) place(++operand, *input);
  job.loop.FollowMemoryOf(leader);
  if (job.loop.rank == 0) job.loop.axes[job.loop.rank++] = {1, {}};

  run(context, job, functor);
  for (const auto& [output, terms] : sums)
    SumTo(context, LinedUp(*output, rank, arguments.axis), terms);
}

template void PlanAndRunMap(const CPUContext&, const MapArguments&, const void*,
                            void (*)(const CPUContext&, const MapJob&, const void*));
#ifdef PHI_WITH_CUDA
template void PlanAndRunMap(const GPUContext&, const MapArguments&, const void*,
                            void (*)(const GPUContext&, const MapJob&, const void*));
#endif

}  // namespace phi::inline v1::funcs
