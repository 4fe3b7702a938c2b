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
  explicit BlockLoop(void* const* blocks) {
    std::copy_n(blocks, Shape::kOperands, arrays_.begin());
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
    constexpr int kChunk = kChunkBytes / Shape::kTypes.widest();
    for (; done < count; done += kChunk) {
      Prefetch<kChunk>(done);
      const int64_t end = std::min(done + kChunk, count);
      // An output may be an input, but only element for element.
      PHI_NO_DEPENDENCE
      for (int64_t i = done; i < end; ++i) {
        C values[Shape::kOperands];
        ForEachInput([&](auto k) PHI_INLINE_LAMBDA { values[k] = Load<k>(i); });
        compute(i, values, values + Shape::kOutputs);
        ForEachOutput([&](auto k) PHI_INLINE_LAMBDA { Store<k>(i, values[k]); });
      }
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
    ForEachInput([&](auto k) PHI_INLINE_LAMBDA { PrefetchAhead<kCount>(At<k>(i)); });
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
  template <int kLanes, typename Compute>
  [[gnu::always_inline]] int64_t RunVectors(int64_t count, const Compute& compute) const {
    int64_t first = 0;
    for (; first + kLanes <= count; first += kLanes) {
      Prefetch<kLanes>(first);
      float floats[Shape::kOperands][kLanes];
      ForEachInput([&](auto k) PHI_INLINE_LAMBDA {
        if constexpr (kIsHalf<k>) HalfVector<kLanes>::Widen(floats[k], At<k>(first));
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
        if constexpr (kIsHalf<k>) HalfVector<kLanes>::Round(At<k>(first), floats[k]);
      });
    }
    return first;
  }

  std::array<void*, Shape::kOperands> arrays_;
};

}  // namespace phi::inline v1::cpu
