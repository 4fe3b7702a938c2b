// The GPU kernels of phi/kernels/reduce.h.
#include "phi/kernels/funcs/reduce_programs.h"
#include "phi/kernels/gpu/reduce.cuh"

namespace phi::inline v1 {

#define PHI_OF_NUMBERS(NAME, T)                        \
  PHI_INSTANTIATE_REDUCE(funcs::Products<T>);          \
  PHI_INSTANTIATE_REDUCE(funcs::Extremes<T, true>);    \
  PHI_INSTANTIATE_REDUCE(funcs::Extremes<T, false>);   \
  PHI_INSTANTIATE_REDUCE(funcs::ArgExtremes<T, true>); \
  PHI_INSTANTIATE_REDUCE(funcs::ArgExtremes<T, false>);
PHI_FOR_EACH_NUMERIC_TYPE(PHI_OF_NUMBERS)
PHI_INSTANTIATE_REDUCE(funcs::Products<bool>);

#define PHI_OF_FLOATS(NAME, T) PHI_INSTANTIATE_REDUCE(funcs::LogSumExp<T>);
PHI_FOR_EACH_FLOATING_TYPE(PHI_OF_FLOATS)

#define PHI_OF_BITS(Bits)                            \
  PHI_INSTANTIATE_REDUCE(funcs::Truths<Bits, true>); \
  PHI_INSTANTIATE_REDUCE(funcs::Truths<Bits, false>)
PHI_OF_BITS(uint8_t);
PHI_OF_BITS(uint16_t);
PHI_OF_BITS(uint32_t);
PHI_OF_BITS(uint64_t);

}  // namespace phi::inline v1
