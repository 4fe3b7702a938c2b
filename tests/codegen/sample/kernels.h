#pragma once

#include <optional>
#include <string>
#include <vector>

#include "phi/core/meta_tensor.h"
#include "phi/core/tensor_array.h"
#include "phi/kernels/funcs/copy.h"

namespace phi::inline v1 {

// What the last call of describe received.
PHI_API inline std::string described;

inline void DescribeInferMeta(const MetaTensor& x, MetaTensor* out, MetaTensor* spare) {
  out->share_meta(x);
  spare->share_meta(x);
}

inline void ReverseListInferMeta(const std::vector<const DenseTensor*>& x, TensorArray* out) {
  for (size_t i = x.size(); i-- > 0;) out->emplace_back(x[i]->meta());
}

namespace impl {

template <typename T, typename Context, typename... Rest>
void Describe(const Context& /*dev_ctx*/, const DenseTensor& /*x*/,
              const std::optional<DenseTensor>& bias, const Rest&... rest) {
  described = Format("%s %d", kDataTypeOf<T>, bias.has_value());
  ((described += std::is_pointer_v<Rest> ? "" : Format(" %s", rest)), ...);
}

template <typename Context>
void ReverseList(const Context& dev_ctx, const std::vector<const DenseTensor*>& x,
                 const std::vector<DenseTensor*>& out) {
  for (size_t i = 0; i < x.size(); ++i) funcs::Copy(dev_ctx, *out[i], *x[x.size() - 1 - i]);
}

}  // namespace impl
}  // namespace phi::inline v1
