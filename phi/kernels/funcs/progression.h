#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "phi/backends/cpu_context.h"
#include "phi/backends/gpu_context.h"
#include "phi/kernels/funcs/math.h"

namespace phi::inline v1::funcs {

// Each element is worked out from its own number, so that no error builds up.
template <typename T>
struct Progression {
  // Integers wrap on the way to a value that fits.
  using C = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;

  PHI_INLINE T At(C number) const { return math::Convert<T>(start + number * step); }

  C start;
  C step;
};

// To a tensor with one axis. Defined for the numeric dtypes.
template <typename T>
PHI_API void WriteProgression(const CPUContext& context, const Progression<T>& numbers,
                              DenseTensor* out);
template <typename T>
PHI_API void WriteProgression(const GPUContext& context, const Progression<T>& numbers,
                              DenseTensor* out);

}  // namespace phi::inline v1::funcs

#define PHI_INSTANTIATE_PROGRESSION(Context, T) \
  template void WriteProgression(const Context&, const Progression<T>&, DenseTensor*);
