// The GPU kernels of phi/kernels/reduce_grad.h.
#include "phi/kernels/funcs/reduce_programs.h"
#include "phi/kernels/gpu/map.cuh"
#include "phi/kernels/gpu/reduce.cuh"

namespace phi::inline v1 {

#define PHI_OF_FLOATS(NAME, T)                          \
  PHI_INSTANTIATE_MAP(funcs::Divided<T>);               \
  PHI_INSTANTIATE_REDUCE(funcs::ExtremeGrad<T, true>);  \
  PHI_INSTANTIATE_REDUCE(funcs::ExtremeGrad<T, false>); \
  PHI_INSTANTIATE_REDUCE(funcs::ProductGrad<T>);        \
  PHI_INSTANTIATE_REDUCE(funcs::Softmax<T, T>);
PHI_FOR_EACH_FLOATING_TYPE(PHI_OF_FLOATS)

}  // namespace phi::inline v1
