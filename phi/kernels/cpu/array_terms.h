#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "phi/kernels/cpu/prefetch.h"
#include "phi/kernels/cpu/vectorize.h"
#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/funcs/reducers.h"

namespace phi::inline v1::cpu {

// Sixteen running totals. They are the same lanes on every instruction set, and so give the same
// bits.
inline constexpr int kFoldLanes = 16;

// Left as a loop, it becomes vector instructions; unrolled first, it may not.
template <typename Body>
[[gnu::always_inline]] inline void ForEachLane(const Body& body) {
#pragma GCC unroll 1
  for (int lane = 0; lane < kFoldLanes; ++lane) body(lane);
}

// A primitive reducer's totals, in the compiler's vector types, since it keeps an array in memory
// and stalls on reading that back in halves.
template <typename Folder>
struct FoldLanes {
  using C = typename Folder::Total;

  [[gnu::always_inline]] void Set(const C* totals) {
    funcs::ForEachConstant<0, kVectors>([&](auto k) PHI_INLINE_LAMBDA {
      vectors[k] = reinterpret_cast<const Unaligned<Vector>*>(totals)[k].vector;
    });
  }

  [[gnu::always_inline]] void Add(const FoldLanes& other) {
    funcs::ForEachConstant<0, kVectors>(
        [&](auto k) PHI_INLINE_LAMBDA { Combine(vectors[k], other.vectors[k]); });
  }

  [[gnu::always_inline]] C Total() const {
    Vector all = vectors[0];
    funcs::ForEachConstant<1, kVectors>([&](auto k)
                                            PHI_INLINE_LAMBDA { Combine(all, vectors[k]); });
    Halve<kWidth / 2>(all, std::make_integer_sequence<int, kWidth>());
    return static_cast<C>(all[0]);
  }

  // Sums and products of integers wrap.
  using Lane = std::conditional_t<std::is_same_v<Folder, funcs::Sum<int64_t>> ||
                                      std::is_same_v<Folder, funcs::Product<int64_t>>,
                                  uint64_t, C>;
  static constexpr int kWidth = std::min<int>(kFoldLanes, 32 / sizeof(C));
  static constexpr int kVectors = kFoldLanes / kWidth;
  using Vector = VectorOf<Lane, kWidth>;

  [[gnu::always_inline]] static void Combine(Vector& a, const Vector& b) {
    if constexpr (std::is_same_v<Folder, funcs::Sum<C>>) {
      a += b;
    } else if constexpr (std::is_same_v<Folder, funcs::Product<C>>) {
      a *= b;
    } else {
      const Vector best = std::is_same_v<Folder, funcs::Max<C>> ? (a > b ? a : b) : (a < b ? a : b);
      // A test is all ones where it holds, which is a NaN too.
      const auto is_nan = a != a;  // NOLINT(misc-redundant-expression)
      a = Vector(decltype(is_nan)(best) | is_nan);
    }
  }

  template <int kDistance, int... kIndices>
  [[gnu::always_inline]] static void Halve(Vector& all,
                                           std::integer_sequence<int, kIndices...> indices) {
    const Vector swapped = __builtin_shufflevector(all, all, (kIndices ^ kDistance)...);
    Combine(all, swapped);
    if constexpr (kDistance > 1) Halve<kDistance / 2>(all, indices);
  }

  Vector vectors[kVectors];
};

// A run of at least kFoldLanes terms.
template <typename C>
struct ArrayTerms {
  template <typename Folder, typename Map>
  [[gnu::always_inline]] typename Folder::Total Fold(const Map& map) const {
    const auto load = [&](int64_t first, auto skipped) PHI_INLINE_LAMBDA {
      FoldLanes<Folder> lanes;
      if constexpr (std::is_same_v<Map, funcs::Itself> &&
                    std::is_same_v<decltype(skipped), std::false_type>) {
        lanes.Set(terms + first);
        return lanes;
      }
      typename Folder::Total mapped[kFoldLanes];
      ForEachLane([&](int i) PHI_INLINE_LAMBDA {
        const typename Folder::Total total = map(terms[first + i]);
        mapped[i] = i >= int{skipped} ? total : Folder::Identity();
      });
      lanes.Set(mapped);
      return lanes;
    };
    constexpr std::false_type kWhole;
    // The last lanes overlap those before them.
    const auto overlap = static_cast<int>(-count & (kFoldLanes - 1));
    FoldLanes<Folder> lanes = load(count - kFoldLanes, overlap);
    int64_t next = 0;
    for (; next + 2 * kFoldLanes < count; next += 2 * kFoldLanes) {
      FoldLanes<Folder> pair = load(next, kWhole);
      if (prefetches) PrefetchAhead<2 * kFoldLanes>(terms + next);
      pair.Add(load(next + kFoldLanes, kWhole));
      lanes.Add(pair);
    }
    if (next + kFoldLanes < count) lanes.Add(load(next, kWhole));
    return lanes.Total();
  }

  template <typename Test>
  [[gnu::always_inline]] int64_t Find(const Test& test) const {
    return position + (std::find_if(terms, terms + count, test) - terms);
  }

  template <typename Visit>
  [[gnu::always_inline]] void ForEach(const Visit& visit) const {
    for (int64_t i = 0; i < count; ++i) visit(terms[i]);
  }

  const C* terms;
  int64_t count;
  int64_t position;
  bool prefetches;
};

}  // namespace phi::inline v1::cpu
