#pragma once

#include <algorithm>
#include <cstdint>

#include "phi/kernels/cpu/array_terms.h"
#include "phi/kernels/cpu/block_program.h"
#include "phi/kernels/cpu/vectorize.h"

// The loops that a reducer adds to the reduce and segment engines.
namespace phi::inline v1::cpu {

template <typename Reducer>
struct ReducerLoops {
  using C = typename Reducer::Term;
  using Total = typename Reducer::Total;

  [[gnu::always_inline]] static void Clear(Isa /*isa*/, void* totals, int64_t count) {
    for (int64_t i = 0; i < count; ++i) static_cast<Total*>(totals)[i] = Reducer::Identity();
  }

  [[gnu::always_inline]] static void Combine(Isa /*isa*/, void* erased, const void* others,
                                             int64_t count) {
    Total* __restrict totals = static_cast<Total*>(erased);
    for (int64_t i = 0; i < count; ++i)
      totals[i] = Reducer::Combine(totals[i], static_cast<const Total*>(others)[i]);
  }

  [[gnu::always_inline]] static void Absorb(Isa /*isa*/, void* erased_totals,
                                            const void* erased_terms, const TermShape& given) {
    const TermShape shape = given;
    auto* totals = static_cast<Total*>(erased_totals);
    const auto* terms = static_cast<const C*>(erased_terms);
    if (shape.columns > 1) return AbsorbColumns(totals, terms, shape);
    // A total of several parts takes long to fold within a vector.
    const int64_t shortest = (kIsCompound && shape.slabs > 1 ? 4 : 1) * kFoldLanes;
    if (shape.rows < shortest) return AbsorbShortRows(totals, terms, shape);
    for (int64_t slab = 0; slab < shape.slabs; ++slab, terms += shape.rows) {
      if constexpr (std::is_same_v<Reducer, funcs::SplitProduct<C>>) {
        totals[slab] = Reducer::Combine(totals[slab], TotalByLanes(terms, shape.rows));
      } else {
        PrefetchAhead<2 * kFoldLanes>(terms + shape.rows - kFoldLanes);
        totals[slab] = Reducer::Absorb(
            totals[slab], ArrayTerms<C>{terms, shape.rows, shape.position, shape.prefetches});
      }
    }
  }

  [[gnu::always_inline]] static void Results(Isa /*isa*/, void* block, DataType dtype,
                                             const void* erased, int64_t divisor, int64_t count) {
    const auto* totals = static_cast<const Total*>(erased);
    using Result = decltype(Reducer::Result(*totals, divisor));
    const auto fill = [&]<typename T>(T* results) PHI_INLINE_LAMBDA {
      for (int64_t i = 0; i < count; ++i) {
        const Result result = Reducer::Result(totals[i], divisor);
        if constexpr (kIsSmallFloat<T>) {
          results[i].bits = T(result).bits;
        } else {
          results[i] = result;
        }
      }
    };
    if (dtype == kDataTypeOf<Result>) return fill(static_cast<Result*>(block));
    // The totals of `all` and `any` are 0 or 1.
    if constexpr (std::is_unsigned_v<Result>) {
      if (dtype == DataType::BOOL) return fill(static_cast<uint8_t*>(block));
    }
    if constexpr (std::is_same_v<Result, float>) {
      if (dtype == DataType::BFLOAT16) return fill(static_cast<bfloat16*>(block));
      if (dtype == DataType::FLOAT16) return fill(static_cast<float16*>(block));
    }
    for (int64_t i = 0; i < count; ++i) {
      StoreResult(dtype, static_cast<std::byte*>(block) + i * SizeOf(dtype),
                  Reducer::Result(totals[i], divisor));
    }
  }

 private:
  static constexpr bool kIsSum = std::is_same_v<Reducer, funcs::Sum<C>>;
  static constexpr bool kIsCompound = sizeof(Total) > sizeof(C);

  // From one output's terms to the next one's, and between its own.
  struct Strides {
    int64_t output;
    int64_t term;
  };

  [[gnu::always_inline]] static Total Append(Total total, C term, int64_t position) {
    return Reducer::Combine(total, Reducer::Of(term, position));
  }

  [[gnu::always_inline]] static void AbsorbColumns(Total* totals, const C* terms,
                                                   const TermShape& shape) {
    const int64_t columns = shape.columns;
    if (columns < kFoldLanes && shape.slabs > columns && !(kIsSum && shape.rows >= 4)) {
      return AbsorbNarrowSlabs(totals, terms, shape);
    }
    for (int64_t slab = 0; slab < shape.slabs; ++slab, totals += columns) {
      TermShape rest = shape;
      if constexpr (kIsSum || std::is_same_v<Reducer, funcs::Product<C>>) {
        for (; rest.rows >= 4; rest.rows -= 4, terms += 4 * shape.pitch)
          AbsorbFourRows(totals, terms, columns, shape.pitch);
      }
      AbsorbAcross(totals, terms, {1, shape.pitch}, columns, rest);
      terms += rest.rows * shape.pitch;
    }
  }

  // Vectors run across slabs, a column at a time, with that column's totals side by side.
  [[gnu::always_inline]] static void AbsorbNarrowSlabs(Total* totals, const C* terms,
                                                       const TermShape& shape) {
    constexpr int kChunk = 128;
    const int64_t columns = shape.columns;
    const int64_t slab = shape.rows * columns;
    ForEachChunk<kChunk>(shape.slabs, [&](int64_t begin, int64_t end) PHI_INLINE_LAMBDA {
      for (int64_t column = 0; column < columns; ++column) {
        Total own[kChunk];
        for (int64_t i = begin; i < end; ++i) own[i - begin] = totals[i * columns + column];
        AbsorbAcross(own, terms + begin * slab + column, {slab, columns}, end - begin, shape);
        for (int64_t i = begin; i < end; ++i) totals[i * columns + column] = own[i - begin];
      }
    });
  }

  [[gnu::always_inline]] static void AbsorbShortRows(Total* totals, const C* terms,
                                                     const TermShape& shape) {
    // With a known length, the compiler loads whole vectors and sorts them out by shuffles.
    if constexpr (kIsSum) {
      if (shape.rows == 2) return AbsorbEach<2>(totals, terms, 2, shape.slabs);
      if (shape.rows == 3) return AbsorbEach<3>(totals, terms, 3, shape.slabs);
      if (shape.rows == 4) return AbsorbEach<4>(totals, terms, 4, shape.slabs);
    }
    if (kIsSum || shape.slabs == 1) return AbsorbOneByOne(totals, terms, shape);
    AbsorbAcross(totals, terms, {shape.rows, 1}, shape.slabs, shape);
  }

  // Vectors run across `count` outputs, each of which takes shape.rows terms in order.
  [[gnu::always_inline]] static void AbsorbAcross(Total* totals, const C* terms, Strides strides,
                                                  int64_t count, const TermShape& shape) {
    if constexpr (funcs::kHasPosition<Total>) {
      if (shape.rows > 1) return FindExtremes(totals, terms, strides, count, shape);
    }
    for (int64_t row = 0; row < shape.rows; ++row)
      AbsorbEach<1>(totals, terms + row * strides.term, strides.output, count,
                    shape.position + row);
  }

  // The same with values and positions in arrays of their own, which vectors can take.
  [[gnu::always_inline]] static void FindExtremes(Total* totals, const C* terms, Strides strides,
                                                  int64_t count, const TermShape& shape) {
    constexpr int kChunk = 256;
    ForEachChunk<kChunk>(count, [&](int64_t begin, int64_t end) PHI_INLINE_LAMBDA {
      C best[kChunk];
      int32_t rows[kChunk];
      for (int64_t i = 0; i < end - begin; ++i) {
        best[i] = totals[begin + i].best;
        rows[i] = -1;
      }
      for (int32_t row = 0; row < shape.rows; ++row) {
        const C* const line = terms + begin * strides.output + row * strides.term;
        for (int64_t i = 0; i < end - begin; ++i) {
          const bool wins = Reducer::Best::Beats(line[i * strides.output], best[i]);
          rows[i] += (row - rows[i]) & -int32_t{wins};
          best[i] = Reducer::Best::Combine(best[i], line[i * strides.output]);
        }
      }
      for (int64_t i = 0; i < end - begin; ++i) {
        Total& total = totals[begin + i];
        const int64_t moved = (shape.position + rows[i] - total.position) & ~int64_t{rows[i] >> 31};
        total = {best[i], total.position + moved};
      }
    });
  }

  [[gnu::always_inline]] static void AbsorbFourRows(C* totals, const C* terms, int64_t columns,
                                                    int64_t pitch) {
    // The hardware follows rows that lie apart.
    if (pitch == columns)
      PrefetchBytes(reinterpret_cast<const std::byte*>(terms) + kPrefetchBytes,
                    4 * columns * sizeof(C));
    PHI_NO_DEPENDENCE
    for (int64_t i = 0; i < columns; ++i) {
      const C upper = Reducer::Combine(terms[i], terms[i + pitch]);
      const C lower = Reducer::Combine(terms[i + 2 * pitch], terms[i + 3 * pitch]);
      totals[i] = Reducer::Combine(totals[i], Reducer::Combine(upper, lower));
    }
  }

  // For a reducer that would otherwise take one term after another.
  [[gnu::always_inline]] static Total TotalByLanes(const C* terms, int64_t count) {
    Total lanes[kFoldLanes];
    ForEachLane([&](int i) PHI_INLINE_LAMBDA { lanes[i] = Reducer::Identity(); });
    for (; count >= kFoldLanes; count -= kFoldLanes, terms += kFoldLanes)
      ForEachLane([&](int i) PHI_INLINE_LAMBDA { lanes[i] = Append(lanes[i], terms[i], 0); });
    Total total = Reducer::Identity();
    for (int i = 0; i < count; ++i) total = Append(total, terms[i], 0);
    for (const Total& lane : lanes) total = Reducer::Combine(total, lane);
    return total;
  }

  // For runs that are shorter than a vector.
  [[gnu::always_inline]] static void AbsorbOneByOne(Total* totals, const C* terms,
                                                    const TermShape& shape) {
    for (int64_t slab = 0; slab < shape.slabs; ++slab, terms += shape.rows) {
      PrefetchAhead<1>(terms);
      Total total = totals[slab];
#pragma GCC unroll 16
      for (int row = 0; row < kFoldLanes - 1; ++row) {
        if (row == shape.rows) break;
        total = Append(total, terms[row], shape.position + row);
      }
      totals[slab] = total;
    }
  }

  // Total i takes kRun terms from terms[i * stride].
  template <int kRun>
  [[gnu::always_inline]] static void AbsorbEach(Total* __restrict totals, const C* __restrict terms,
                                                int64_t stride, int64_t count,
                                                int64_t position = 0) {
    constexpr int kChunk = kChunkBytes / sizeof(C) / (kRun > 2 ? 4 : kRun);
    ForEachChunk<kChunk>(count, [&](int64_t begin, int64_t end) PHI_INLINE_LAMBDA {
      PrefetchAhead<kChunk * kRun>(terms + begin * stride);
      PHI_NO_DEPENDENCE
      for (int64_t i = begin; i < end; ++i) {
        Total total = totals[i];
#pragma GCC unroll 4
        for (int k = 0; k < kRun; ++k) total = Append(total, terms[i * stride + k], position + k);
        totals[i] = total;
      }
    });
  }

  template <typename Result>
  [[gnu::noinline]] static void StoreResult(DataType dtype, void* address, Result result) {
    funcs::StoreAs(dtype, address, result);
  }
};

}  // namespace phi::inline v1::cpu
