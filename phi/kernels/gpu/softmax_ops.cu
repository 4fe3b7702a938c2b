// The GPU kernels of phi/kernels/softmax.h.
#include "phi/kernels/funcs/reduce_programs.h"
#include "phi/kernels/gpu/reduce.cuh"

namespace phi::inline v1 {

#define PHI_OF_FLOATS(NAME, T)                   \
  PHI_INSTANTIATE_REDUCE(funcs::Softmax<T>);     \
  PHI_INSTANTIATE_REDUCE(funcs::LogSoftmax<T>);  \
  PHI_INSTANTIATE_REDUCE(funcs::SoftmaxGrad<T>); \
  PHI_INSTANTIATE_REDUCE(funcs::LogSoftmaxGrad<T>);
PHI_FOR_EACH_FLOATING_TYPE(PHI_OF_FLOATS)

}  // namespace phi::inline v1
