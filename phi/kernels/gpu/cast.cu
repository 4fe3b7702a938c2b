#include "phi/kernels/funcs/cast_impl.h"
#include "phi/kernels/gpu/map.cuh"

template void phi::funcs::Cast(const GPUContext&, const DenseTensor&, const DenseTensor&);
