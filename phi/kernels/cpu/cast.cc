#include "phi/kernels/cpu/map.h"
#include "phi/kernels/funcs/cast_impl.h"

template void phi::funcs::Cast(const CPUContext&, const DenseTensor&, const DenseTensor&);
