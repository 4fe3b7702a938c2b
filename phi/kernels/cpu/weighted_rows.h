#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "phi/kernels/cpu/half_conversion.h"
#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/funcs/functor.h"

// The weighted sum of a few rows that lie anywhere, for a loop that is Vectorized. Each column adds
// its terms in order, so the bits do not depend on the width of the vectors.
namespace phi::inline v1::cpu {

template <typename T>
struct WeightedRows {
  const T* terms[kLeafRows];
  // One for each head.
  const T* weights[kLeafRows];
  int64_t count;
};

template <int kLanes, typename T, typename C = funcs::ComputeType<T>>
[[gnu::always_inline]] inline void LoadLanes([[maybe_unused]] Isa isa, const T* first,
                                             VectorOf<C, kLanes>& lanes) {
#ifdef __x86_64__
  if constexpr (std::is_same_v<T, float16>) {
    if (isa != Isa::kBaseline)
      return HalfVector<kLanes>::Widen(reinterpret_cast<float*>(&lanes), first);
  }
#endif
  if constexpr (kLanes == 1) {
    lanes = static_cast<C>(*first);
  } else if constexpr (std::is_same_v<T, C>) {
    lanes = reinterpret_cast<const Unaligned<VectorOf<C, kLanes>>*>(first)->vector;
  } else if constexpr (std::is_same_v<T, bfloat16>) {
    using Halves = VectorOf<uint16_t, kLanes>;
    using Words = VectorOf<uint32_t, kLanes>;
    const Halves halves = reinterpret_cast<const Unaligned<Halves>*>(first)->vector;
    const Words words = __builtin_convertvector(halves, Words) << 16;
    std::memcpy(&lanes, &words, sizeof(lanes));
  } else {
    for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = static_cast<C>(first[lane]);
  }
}

// The sums of columns [begin, end) of one head.
template <typename T>
struct WeightedColumns {
  using C = funcs::ComputeType<T>;

  template <int kLanes>
  [[gnu::always_inline]] void Sum() const {
    if constexpr (kLanes > 1) {
      if (end - begin < kLanes) return Sum<(kLanes > 4 ? kLanes / 2 : 1)>();
    }
    int64_t next = begin;
    for (; end - next > 2 * kLanes; next += 4 * kLanes) SumVectors<kLanes, 4>(next);
    if (end - next > kLanes) return SumVectors<kLanes, 2>(next);
    if (end > next) SumVectors<kLanes, 1>(next);
  }

  // Several at once, since each addition waits for the last. One that would pass the end moves
  // back.
  template <int kLanes, int kVectors>
  [[gnu::always_inline]] void SumVectors(int64_t first) const {
    using Vector = VectorOf<C, kLanes>;
    const auto for_each_vector = [&](const auto& body) PHI_INLINE_LAMBDA {
      funcs::ForEachConstant<0, kVectors>(
          [&](auto k) PHI_INLINE_LAMBDA { body(k, std::min(first + k * kLanes, end - kLanes)); });
    };
    Vector totals[kVectors] = {};
    for (int64_t i = 0; i < rows.count; ++i) {
      C weight;
      LoadLanes<1>(isa, rows.weights[i] + head, weight);
      for_each_vector([&](auto k, int64_t column) PHI_INLINE_LAMBDA {
        Vector terms;
        LoadLanes<kLanes>(isa, rows.terms[i] + column, terms);
        totals[k] += weight * terms;
      });
    }
    for_each_vector([&](auto k, int64_t column) PHI_INLINE_LAMBDA {
      reinterpret_cast<Unaligned<Vector>*>(sums + (column - begin))->vector = totals[k];
    });
  }

  Isa isa;
  const WeightedRows<T>& rows;
  int64_t head;
  int64_t begin;
  int64_t end;
  C* sums;
};

}  // namespace phi::inline v1::cpu
