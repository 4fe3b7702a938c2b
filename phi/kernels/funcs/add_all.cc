#include "phi/kernels/funcs/add_all.h"

#include <algorithm>
#include <vector>

#include "phi/common/small_vector.h"
#include "phi/kernels/funcs/accumulate.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/copy_job.h"

namespace phi::inline v1::funcs {
namespace {

bool HasStrides(const DenseTensor& tensor, const DDim& strides) {
  for (int axis = 0; axis < strides.size(); ++axis) {
    if (tensor.dims()[axis] > 1 && tensor.strides()[axis] != strides[axis]) return false;
  }
  return true;
}

}  // namespace

template <typename Context>
void AddAll(const Context& context, const DenseTensor& destination,
            std::span<const DenseTensor* const> sources) {
  if (destination.numel() == 0) return;
  if (sources.size() == 1) return Copy(context, destination, *sources[0]);
  const auto lies_alike = [&](const DenseTensor* source) {
    return HasStrides(*source, destination.strides());
  };
  if (sources.size() == 2 && !std::ranges::all_of(sources, lies_alike))
    return AddPair(context, destination, *sources[0], *sources[1]);
  const std::optional<ByteSpan> memory = DenseMemoryOf(destination);
  if (!memory || memory->begin != destination.data()) {
    const DenseTensor sums = context.Empty(destination.dtype(), destination.dims());
    AddAll(context, sums, sources);
    return Copy(context, destination, sums);
  }
  // Those in another order are copied to the destination's.
  std::vector<DenseTensor> copies;
  SmallVector<const std::byte*, 16> arrays;
  for (const DenseTensor* source : sources) {
    if (!lies_alike(source)) {
      DenseTensor& copy = copies.emplace_back(destination.meta());
      context.Alloc(&copy, copy.dtype());
      Copy(context, copy, *std::exchange(source, &copy));
    }
    arrays.push_back(static_cast<const std::byte*>(source->data()));
  }
  const DataType dtype = AddableTypeOf(destination.dtype());
  RunArraySum(
      context,
      {dtype, memory->size() / SizeOf(dtype), memory->begin, {arrays.begin(), arrays.end()}});
}

template void AddAll(const CPUContext&, const DenseTensor&, std::span<const DenseTensor* const>);
#ifdef PHI_WITH_CUDA
template void AddAll(const GPUContext&, const DenseTensor&, std::span<const DenseTensor* const>);
#endif

}  // namespace phi::inline v1::funcs
