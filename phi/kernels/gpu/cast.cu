#include "phi/kernels/gpu/map.cuh"
#include "phi/kernels/funcs/cast_impl.h"

template void phi::funcs::Cast(const GPUContext&, const DenseTensor&, const DenseTensor&);
