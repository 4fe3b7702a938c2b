#pragma once

#include <algorithm>
#include <cstdint>

#include "phi/kernels/cpu/array_terms.h"
#include "phi/kernels/cpu/block_loop.h"
#include "phi/kernels/cpu/vectorize.h"
#include "phi/kernels/funcs/reduce_job.h"

// The loops that a reducer and a program add to the reduce and segment engines.
namespace phi::inline v1::cpu {

// A block's terms as [slabs, rows, columns], which add to [slabs, columns] totals.
struct TermShape {
  int64_t slabs;
  int64_t rows;
  int64_t columns;
  // Of the first row.
  int64_t position;
  // Terms from one row to the next, if there is one slab of several columns.
  int64_t pitch = columns;
  bool prefetches = true;
};

struct BlockProgram {
  const void* program;
  const funcs::OperandTypes& types;
  int term_bytes;
  int total_bytes;
  int cost;
  // Null if the first input's elements are the terms.
  void (*terms)(const void* program, void* const* blocks, void* terms, int64_t count);
  void (*clear)(void* totals, int64_t count);
  void (*absorb)(void* totals, const void* terms, const TermShape& shape);
  void (*combine)(void* totals, const void* others, int64_t count);
  // Either this, which fills a block of the results,
  void (*results)(void* block, DataType dtype, const void* totals, int64_t divisor, int64_t count);
  // or these. `spread` takes one total for each element, and `spread_one` the same for all.
  void (*settle)(const void* program, void* totals, int64_t count);
  void (*spread)(const void* program, void* const* blocks, const void* totals, int64_t count);
  void (*spread_one)(const void* program, void* const* blocks, const void* total, int64_t count);
};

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
      if constexpr (kIsSum) {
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

template <typename Program>
struct ProgramLoops {
  using C = typename Program::C;
  using Total = funcs::TotalOf<Program>;

  template <typename Shape>
  [[gnu::always_inline]] static void Terms(Isa isa, const void* erased, void* const* blocks,
                                           void* terms, int64_t count) {
    const Program program = *static_cast<const Program*>(erased);
    BlockLoop<Shape, !funcs::kSpreads<Program>>(blocks).Run(
        isa, count, [&](int64_t i, C* out, const C* in) PHI_INLINE_LAMBDA {
          static_cast<C*>(terms)[i] = program.Term(out, in);
        });
  }

  [[gnu::always_inline]] static void Settle(Isa /*isa*/, const void* program, void* erased,
                                            int64_t count) {
    auto* totals = static_cast<Total*>(erased);
    for (int64_t i = 0; i < count; ++i)
      totals[i] = static_cast<const Program*>(program)->Settle(totals[i]);
  }

  [[gnu::always_inline]] static void Spread(Isa isa, const void* erased, void* const* blocks,
                                            const void* totals, int64_t count) {
    const Program program = *static_cast<const Program*>(erased);
    BlockLoop<typename Program::Shape>(blocks).Run(
        isa, count, [&](int64_t i, C* out, const C* in) PHI_INLINE_LAMBDA {
          program.Spread(out, in, static_cast<const Total*>(totals)[i]);
        });
  }

  [[gnu::always_inline]] static void SpreadOne(Isa isa, const void* erased, void* const* blocks,
                                               const void* settled, int64_t count) {
    const Program program = *static_cast<const Program*>(erased);
    const Total total = *static_cast<const Total*>(settled);
    BlockLoop<typename Program::Shape>(blocks).RunInAnyOrder(
        isa, count, [&](int64_t /*i*/, C* out, const C* in) PHI_INLINE_LAMBDA {
          program.Spread(out, in, total);
        });
  }
};

// `Shape` may leave out inputs that the terms do not depend on.
template <typename Program, typename Shape = typename Program::Shape>
BlockProgram LoopsOf(const Program& program, Isa isa) {
  using Reducer = ReducerLoops<typename Program::Reducer>;
  BlockProgram loops = {&program,
                        Shape::kTypes,
                        sizeof(typename Program::C),
                        sizeof(funcs::TotalOf<Program>),
                        Program::kCost,
                        nullptr,
                        Vectorized<&Reducer::Clear>::For(isa),
                        Vectorized<&Reducer::Absorb>::For(isa),
                        Vectorized<&Reducer::Combine>::For(isa),
                        nullptr,
                        nullptr,
                        nullptr,
                        nullptr};
  using FirstInput = InBlock<
      typename Program::template Stored<std::min(Program::kOutputs, Program::kOperands - 1)>>;
  if constexpr (!requires { Program::kTermIsInput; } ||
                !std::is_same_v<FirstInput, typename Program::C>)
    loops.terms = Vectorized<&ProgramLoops<Program>::template Terms<Shape>>::For(isa);
  if constexpr (funcs::kSpreads<Program>) {
    loops.settle = Vectorized<&ProgramLoops<Program>::Settle>::For(isa);
    loops.spread = Vectorized<&ProgramLoops<Program>::Spread>::For(isa);
    loops.spread_one = Vectorized<&ProgramLoops<Program>::SpreadOne>::For(isa);
  } else {
    loops.results = Vectorized<&Reducer::Results>::For(isa);
  }
  return loops;
}

}  // namespace phi::inline v1::cpu
