#include "phi/kernels/funcs/accumulate_impl.h"
#include "phi/kernels/gpu/map.cuh"
#include "phi/kernels/gpu/reduce.cuh"

namespace phi::inline v1::funcs {

template void AddPair(const GPUContext&, const DenseTensor&, const DenseTensor&,
                      const DenseTensor&);
template void SumTo(const GPUContext&, const DenseTensor&, const DenseTensor&);
template void RunSum(const GPUContext&, ReduceJob&, DataType);

}  // namespace phi::inline v1::funcs
