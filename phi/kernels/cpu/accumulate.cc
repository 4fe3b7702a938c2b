#include "phi/kernels/cpu/map.h"
#include "phi/kernels/cpu/reduce.h"
#include "phi/kernels/funcs/accumulate_impl.h"

namespace phi::inline v1::funcs {

template void AddPair(const CPUContext&, const DenseTensor&, const DenseTensor&,
                      const DenseTensor&);
template void SumTo(const CPUContext&, const DenseTensor&, const DenseTensor&);
template void RunSum(const CPUContext&, ReduceJob&, DataType);

}  // namespace phi::inline v1::funcs
