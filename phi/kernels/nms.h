#pragma once

#include <memory>

#include "phi/infermeta/roi.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/nms.h"

namespace phi::inline v1::impl {

template <typename T, typename Context>
void Nms(const Context& dev_ctx, const DenseTensor& x, float threshold, DenseTensor* out) {
  const bool is_sized = out->initialized();
  DenseTensor kept = is_sized ? *out : dev_ctx.Empty(DataType::INT64, {x.dims()[0]});
  const std::shared_ptr<void> count = dev_ctx.Workspace(sizeof(int));
  funcs::Suppress(dev_ctx, {{funcs::Reals::Of(x, 0), funcs::Reals::Of(x, 1), funcs::Reals::Of(x, 2),
                             funcs::Reals::Of(x, 3)},
                            static_cast<int>(x.dims()[0]),
                            threshold,
                            kept.data<int64_t>(),
                            kept.strides()[0],
                            static_cast<int>(kept.numel()),
                            static_cast<int*>(count.get())});
  if (is_sized) return;
  int length = 0;
  dev_ctx.Memcpy(&length, count.get(), sizeof(int));
  dev_ctx.Wait();
  *out = dev_ctx.Empty(DataType::INT64, {length});
  funcs::Copy(dev_ctx, *out, kept.Slice(0, length));
}

}  // namespace phi::inline v1::impl
