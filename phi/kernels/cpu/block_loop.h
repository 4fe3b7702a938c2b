#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "phi/kernels/cpu/half_conversion.h"
#include "phi/kernels/cpu/prefetch.h"
#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/funcs/math.h"

namespace phi::inline v1::cpu {

// A bool is read as a byte, since the compiler does not vectorise loads of bool.
template <typename T>
using InBlock = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

// The loop over one block of a functor's operands. It calls compute(i, out, in) for each element,
// and stores the outputs if kStores.
template <typename Shape, bool kStores = true>
class BlockLoop {
 public:
  // Prefetching slows a loop over cached data by a fifth.
  explicit BlockLoop(void* const* blocks, bool prefetches = true) : prefetches_(prefetches) {
    // One by one, so that they stay in registers, which a store of bytes cannot touch.
    funcs::ForEachConstant<0, Shape::kOperands>([&](auto k)
                                                    PHI_INLINE_LAMBDA { arrays_[k] = blocks[k]; });
  }

  template <typename Compute>
  [[gnu::always_inline]] void Run([[maybe_unused]] Isa isa, int64_t count,
                                  const Compute& compute) const {
    int64_t done = 0;
#ifdef __x86_64__
    if constexpr (std::is_same_v<C, float> &&
                  std::ranges::count(Shape::kTypes.dtypes, DataType::FLOAT16) > 0) {
      if (isa != Isa::kBaseline)
        done = isa == Isa::kAvx512 ? RunVectors<16>(count, compute) : RunVectors<8>(count, compute);
    }
#endif
    ForEachPrefetched(done, count, [&](int64_t begin, int64_t end) PHI_INLINE_LAMBDA {
      // An output may be an input, but only element for element.
      PHI_NO_DEPENDENCE
      for (int64_t i = begin; i < end; ++i) RunOne(i, compute);
    });
  }

  // The same for a `compute` that ignores i. Each pair of bfloat16 shares one 32-bit lane, which
  // saves the shuffles that would widen and narrow them.
  template <typename Compute>
  [[gnu::always_inline]] void RunInAnyOrder(Isa isa, int64_t count, const Compute& compute) const {
    if constexpr (std::ranges::count(Shape::kTypes.dtypes, DataType::BFLOAT16) < Shape::kOperands) {
      Run(isa, count, compute);
    } else {
      ForEachPrefetched(0, count, [&](int64_t begin, int64_t end) PHI_INLINE_LAMBDA {
        PHI_NO_DEPENDENCE
        for (int64_t pair = begin / 2; pair < end / 2; ++pair) RunPair(pair, compute);
      });
      if (count % 2 != 0) RunOne(count - 1, compute);
    }
  }

 private:
  using C = typename Shape::C;
  template <int k>
  using Stored = typename Shape::template Stored<k>;
  template <int k>
  static constexpr bool kIsHalf = std::is_same_v<Stored<k>, float16>;

  template <typename Visit>
  [[gnu::always_inline]] static void ForEachInput(const Visit& visit) {
    funcs::ForEachConstant<Shape::kOutputs, Shape::kOperands>(visit);
  }
  template <typename Visit>
  [[gnu::always_inline]] static void ForEachOutput(const Visit& visit) {
    funcs::ForEachConstant<0, kStores ? Shape::kOutputs : 0>(visit);
  }

  template <int k>
  [[gnu::always_inline]] InBlock<Stored<k>>* At(int64_t i) const {
    return static_cast<InBlock<Stored<k>>*>(arrays_[k]) + i;
  }

  template <int kCount>
  [[gnu::always_inline]] void Prefetch(int64_t i) const {
    if (prefetches_)
      ForEachInput([&](auto k) PHI_INLINE_LAMBDA { PrefetchAhead<kCount>(At<k>(i)); });
  }

  template <typename Body>
  [[gnu::always_inline]] void ForEachPrefetched(int64_t begin, int64_t end,
                                                const Body& body) const {
    constexpr int kChunk = kChunkBytes / Shape::kTypes.widest();
    for (const int64_t chunk = prefetches_ ? kChunk : end; begin < end; begin += chunk) {
      Prefetch<kChunk>(begin);
      body(begin, std::min(begin + chunk, end));
    }
  }

  template <typename Compute>
  [[gnu::always_inline]] void RunOne(int64_t i, const Compute& compute) const {
    C values[Shape::kOperands];
    ForEachInput([&](auto k) PHI_INLINE_LAMBDA { values[k] = Load<k>(i); });
    compute(i, values, values + Shape::kOutputs);
    ForEachOutput([&](auto k) PHI_INLINE_LAMBDA { Store<k>(i, values[k]); });
  }

  template <typename Compute>
  [[gnu::always_inline]] void RunPair(int64_t pair, const Compute& compute) const {
    using Word [[gnu::aligned(2), gnu::may_alias]] = uint32_t;
    constexpr uint32_t kHigh = 0xffff0000;
    float low[Shape::kOperands];
    float high[Shape::kOperands];
    ForEachInput([&](auto k) PHI_INLINE_LAMBDA {
      const uint32_t word = static_cast<const Word*>(arrays_[k])[pair];
      low[k] = BitCast<float>(word << 16);
      high[k] = BitCast<float>(word & kHigh);
    });
    compute(0, low, low + Shape::kOutputs);
    compute(0, high, high + Shape::kOutputs);
    ForEachOutput([&](auto k) PHI_INLINE_LAMBDA {
      static_cast<Word*>(arrays_[k])[pair] =
          RoundInHighHalf(low[k]) >> 16 | (RoundInHighHalf(high[k]) & kHigh);
    });
  }

  template <int k>
  [[gnu::always_inline]] C Load(int64_t i) const {
    if constexpr (std::is_same_v<Stored<k>, bool> && sizeof(C) == 1) return *At<k>(i) != 0;
    return static_cast<C>(*At<k>(i));
  }

  template <int k>
  [[gnu::always_inline]] void Store(int64_t i, C value) const {
    if constexpr (kIsSmallFloat<Stored<k>>) {
      // The compiler does not vectorise the copy of a struct.
      At<k>(i)->bits = math::Convert<Stored<k>>(value).bits;
    } else {
      *At<k>(i) = math::Convert<Stored<k>>(value);
    }
  }

  // One vector at a time, so that halves are converted in registers. Returns how many it did.
  template <int kVector, typename Compute>
  [[gnu::always_inline]] int64_t RunVectors(int64_t count, const Compute& compute) const {
    // Bytes take four vectors of floats to fill one of their own.
    constexpr int kLanes = Shape::kTypes.narrowest() == 1 ? 4 * kVector : kVector;
    int64_t first = 0;
    for (; first + kLanes <= count; first += kLanes) {
      Prefetch<kLanes>(first);
      float floats[Shape::kOperands][kLanes];
      ForEachInput([&](auto k) PHI_INLINE_LAMBDA {
        for (int at = 0; at < kLanes; at += kVector) {
          if constexpr (kIsHalf<k>) HalfVector<kVector>::Widen(floats[k] + at, At<k>(first + at));
        }
      });
      PHI_NO_DEPENDENCE
#pragma GCC unroll 1
      for (int lane = 0; lane < kLanes; ++lane) {
        C values[Shape::kOperands];
        ForEachInput([&](auto k) PHI_INLINE_LAMBDA {
          values[k] = kIsHalf<k> ? floats[k][lane] : Load<k>(first + lane);
        });
        compute(first + lane, values, values + Shape::kOutputs);
        ForEachOutput([&](auto k) PHI_INLINE_LAMBDA {
          if constexpr (kIsHalf<k>) {
            floats[k][lane] = values[k];
          } else {
            Store<k>(first + lane, values[k]);
          }
        });
      }
      ForEachOutput([&](auto k) PHI_INLINE_LAMBDA {
        for (int at = 0; at < kLanes; at += kVector) {
          if constexpr (kIsHalf<k>) HalfVector<kVector>::Round(At<k>(first + at), floats[k] + at);
        }
      });
    }
    return first;
  }

  std::array<void*, Shape::kOperands> arrays_;
  bool prefetches_;
};

}  // namespace phi::inline v1::cpu
