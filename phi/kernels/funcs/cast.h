#pragma once

#include "phi/backends/cpu_context.h"
#include "phi/backends/gpu_context.h"
#include "phi/common/macros.h"

namespace phi::inline v1::funcs {

// The source broadcasts to the destination. Both dtypes are castable.
template <typename Context>
PHI_API void Cast(const Context& context, const DenseTensor& destination,
                  const DenseTensor& source);

template <typename Context>
DenseTensor CastTo(const Context& context, const DenseTensor& source, DataType dtype) {
  DenseTensor converted = context.Empty(dtype, source.dims());
  Cast(context, converted, source);
  return converted;
}

}  // namespace phi::inline v1::funcs
