#include "phi/kernels/funcs/operands.h"

#include "phi/infermeta/broadcast.h"

namespace phi::inline v1::funcs {

void Attach(OperandLoop* loop, int operand, const DenseTensor& tensor, int axis) {
  const int first = Broadcast::FirstAxis(tensor.dims().size(), loop->rank, axis);
  const int width = SizeOf(tensor.dtype());
  loop->base[operand] = static_cast<std::byte*>(const_cast<void*>(tensor.data()));
  for (int i = 0; i < tensor.dims().size(); ++i) {
    if (tensor.dims()[i] != 1) loop->axes[first + i].stride[operand] = tensor.strides()[i] * width;
  }
}

OperandLoop LoopOver(const DDim& dims, Tensors outputs, Tensors inputs, int axis) {
  OperandLoop loop;
  loop.rank = dims.size();
  for (int i = 0; i < loop.rank; ++i) loop.axes[i] = {dims[i], {}};
  int operand = 0;
  for (const Tensors tensors : {outputs, inputs}) {
    for (const DenseTensor* tensor : tensors) {
      if (tensor != nullptr) Attach(&loop, operand, *tensor, axis);
      ++operand;
    }
  }
  return loop;
}

}  // namespace phi::inline v1::funcs
