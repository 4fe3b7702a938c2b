// The GPU kernels of the ops on ranges of rows.
#include "phi/kernels/funcs/reduce_programs.h"
#include "phi/kernels/gpu/segment.cuh"

namespace phi::inline v1 {

#define PHI_OF_NUMBERS(NAME, T)                        \
  PHI_INSTANTIATE_SEGMENTS(funcs::Sums<T>);            \
  PHI_INSTANTIATE_SEGMENTS(funcs::Products<T>);        \
  PHI_INSTANTIATE_SEGMENTS(funcs::Extremes<T, true>);  \
  PHI_INSTANTIATE_SEGMENTS(funcs::Extremes<T, false>); \
  PHI_INSTANTIATE_SEGMENTS(funcs::Repeat<T>);
PHI_FOR_EACH_NUMERIC_TYPE(PHI_OF_NUMBERS)

#define PHI_OF_FLOATS(NAME, T)                            \
  PHI_INSTANTIATE_SEGMENTS(funcs::ExtremeGrad<T, true>);  \
  PHI_INSTANTIATE_SEGMENTS(funcs::ExtremeGrad<T, false>); \
  PHI_INSTANTIATE_SEGMENTS(funcs::ProductGrad<T>);        \
  PHI_INSTANTIATE_SEGMENTS(funcs::Softmax<T>);            \
  PHI_INSTANTIATE_SEGMENTS(funcs::SoftmaxGrad<T>);
PHI_FOR_EACH_FLOATING_TYPE(PHI_OF_FLOATS)

}  // namespace phi::inline v1
