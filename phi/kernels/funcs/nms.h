#pragma once

#include <cmath>
#include <cstdint>

#include "phi/kernels/funcs/roi_job.h"

namespace phi::inline v1::funcs {

template <typename C>
struct alignas(16) Corners {
  PHI_INLINE bool is_finite() const {
    return std::isfinite(left) && std::isfinite(top) && std::isfinite(right) &&
           std::isfinite(bottom);
  }

  C left;
  C top;
  C right;
  C bottom;
};

// Whether the intersection over the union is above the threshold. It is not if both are 0.
template <typename C>
PHI_INLINE bool Suppresses(const Corners<C>& a, const Corners<C>& b, float threshold) {
  const auto shared = [](C low_a, C low_b, C high_a, C high_b) PHI_INLINE_LAMBDA {
    const C length = (high_a < high_b ? high_a : high_b) - (low_a > low_b ? low_a : low_b);
    return length > 0 ? length : 0;
  };
  const C both = RoundedProduct(shared(a.left, b.left, a.right, b.right),
                                shared(a.top, b.top, a.bottom, b.bottom));
  const C either = RoundedProduct(a.right - a.left, a.bottom - a.top) +
                   RoundedProduct(b.right - b.left, b.bottom - b.top) - both;
  // In the threshold's precision, so that 7 / 10 is not above 0.7.
  return static_cast<float>(both / either) > threshold;
}

struct NmsJob {
  template <typename C>
  PHI_INLINE Corners<C> BoxAt(int box) const {
    return {static_cast<C>(corners[0][box]), static_cast<C>(corners[1][box]),
            static_cast<C>(corners[2][box]), static_cast<C>(corners[3][box])};
  }

  bool is_double() const { return corners[0].dtype == DataType::FLOAT64; }

  static constexpr DataError kError = {ErrorCode::INVALID_ARGUMENT, "nms: x must be finite"};

  Reals corners[4];
  int boxes;
  float threshold;
  // Gets the first `capacity` kept indices, and then -1.
  int64_t* kept;
  int64_t stride;
  int capacity;
  // Gets their number, in the device's memory.
  int* count;
};

void Suppress(const CPUContext& context, const NmsJob& job);
void Suppress(const GPUContext& context, const NmsJob& job);

}  // namespace phi::inline v1::funcs
