#pragma once

#include <limits>

#include "phi/kernels/gpu/combine.cuh"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/segment_tiles.h"
#include "phi/kernels/gpu/staging.cuh"

namespace phi::inline v1::gpu {

// The whole block must call it.
__device__ inline bool HasBadBoundary(const TileLaunch& launch) {
  return __syncthreads_or(threadIdx.x < launch.checkers ? launch.findings[threadIdx.x] : 0) != 0;
}

template <typename T>
__device__ void FillWithNan(void* out, int64_t count) {
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count;
       i += int64_t{gridDim.x} * blockDim.x)
    static_cast<T*>(out)[i] = math::Convert<T>(std::numeric_limits<float>::quiet_NaN());
}

// The block lists the first row of each piece, and the end of the last.
__device__ inline void ListStarts(const TileLaunch& launch, const RangeTile& tile,
                                  uint16_t* starts) {
  for (int piece = threadIdx.x; piece <= tile.pieces; piece += blockDim.x) {
    starts[piece] = piece == 0 ? 0
                    : piece == tile.pieces
                        ? tile.rows
                        : launch.BoundaryAt(tile.first_range + piece) - tile.first_row;
  }
}

// A program's steps on one element. Those of the row tensors lie at one index of `inputs`.
template <typename Program>
struct TileSteps {
  using C = typename Program::C;
  using T = typename Program::template Stored<0>;
  using Reducer = typename Program::Reducer;
  using Total = typename Reducer::Total;
  static constexpr int kInputs = funcs::RowShape<Program>::kOperands - Program::kOutputs;

  struct Element {
    C in[Program::kOperands] = {};
  };

  __device__ Element At(int index) const {
    Element element;
    PHI_UNROLL
    for (int k = 0; k < kInputs; ++k) element.in[k] = static_cast<C>(inputs[k][index]);
    return element;
  }

  __device__ C Given(int range, int column) const {
    if constexpr (!funcs::kHasPerRangeInput<Program>) return 0;
    return static_cast<C>(*launch.PerRangeAt<T>(range, column));
  }

  __device__ T Spread(Element element, C given, Total settled) const {
    element.in[kInputs] = given;
    C out;
    program.Spread(&out, element.in, settled);
    return math::Convert<T>(out);
  }

  __device__ void StoreResult(int range, int column, Total total, int length) const {
    if (length == 0 && launch.empty_gives_zero) total = 0;
    if (launch.is_mean && length > 1) total = Reducer::Result(total, length);
    *launch.PerRangeAt<T>(range, column) = math::Convert<T>(total);
  }

  __device__ Total& Partial(int tile, bool is_last, int column) const {
    return *launch.PartialAt<Total>(tile, is_last, column);
  }

  const TileLaunch& launch;
  const Program& program;
  const T* inputs[kMaxRowInputs];
};

// Some rows of one column, as a run of terms.
template <typename Program>
struct ColumnTerms {
  using C = typename Program::C;

  template <typename Visit>
  __device__ void ForEachIndex(const Visit& visit) const {
#pragma unroll 2
    for (int index = begin; index < end; index += step) visit(index);
  }
  template <typename Visit>
  __device__ void ForEach(const Visit& visit) const {
    ForEachIndex([&](int index) { visit(steps.program.Term(nullptr, steps.At(index).in)); });
  }
  template <typename Folder, typename Map>
  __device__ typename Folder::Total Fold(const Map& map) const {
    typename Folder::Total total = Folder::Identity();
    ForEach([&](C term) { total = Folder::Combine(total, map(term)); });
    return total;
  }

  const TileSteps<Program>& steps;
  int begin;
  int end;
  int step;
};

// One tile in shared memory. Outputs take the place of the first input.
template <typename Program>
class SharedTile {
 public:
  using Steps = TileSteps<Program>;
  using T = typename Steps::T;

  __device__ SharedTile(const TileLaunch& launch, const Program& program, const RangeTile& tile)
      : launch_(launch),
        tile_(tile),
        width_(static_cast<int>(launch.width.value())),
        first_(tile.first_row * width_),
        rows_(SharedMemory<T>() + first_ % kLanes),
        starts_(SharedMemory<uint16_t>(std::max(Steps::kInputs, 1) * launch.buffer_bytes)),
        steps_{launch, program, {rows_, SharedMemory<T>(launch.buffer_bytes) + first_ % kLanes}} {}

  __device__ void Load() const {
    PHI_UNROLL
    for (int k = 0; k < Steps::kInputs; ++k) {
      const T* const from = static_cast<const T*>(launch_.inputs[k]);
      T* const to = const_cast<T*>(steps_.inputs[k]);
      if (!funcs::kSpreads<Program> && launch_.order != nullptr) {
        width_ % kLanes == 0 ? LoadPicked<kLanes>(from) : LoadPicked<1>(from);
        continue;
      }
      CopyElementsToShared(to, from + first_, first_ % kLanes, tile_.rows * width_);
    }
    ListStarts(launch_, tile_, starts_);
    WaitForCopiesToShared();
    __syncthreads();
  }

  __device__ void RunPieces() const {
    uint32_t column = threadIdx.x % kWarpThreads;
    const auto group = static_cast<int>(launch_.width.Split(column));
    const int step = launch_.groups * static_cast<int>(blockDim.x / kWarpThreads);
    for (int first = threadIdx.x / kWarpThreads * launch_.groups; first < tile_.pieces;
         first += step) {
      const int own = first + group;
      const bool has_own = group < launch_.groups && own < tile_.pieces;
      const bool is_long = has_own && starts_[own + 1] - starts_[own] > launch_.longest_short;
      uint32_t long_ones = __ballot_sync(~0U, is_long && column == 0);
      if (has_own && !is_long) RunPiece(own, column, 0, 1);
      for (; long_ones != 0; long_ones &= long_ones - 1) {
        const int piece = __shfl_sync(~0U, own, __ffs(long_ones) - 1);
        if (group < launch_.down) RunPiece(piece, column, group, launch_.down);
      }
    }
  }

  __device__ void Store() const {
    using Word = funcs::Word<funcs::kMaxWordBytes>;
    T* const to = static_cast<T*>(launch_.spread);
    const int waiting = funcs::kGathers<Program> ? 1 : 0;
    __syncthreads();
    if (tile_.pieces <= waiting) return;
    ForEachPackAndEnd<T>(
        first_ + starts_[waiting] * width_, first_ + starts_[tile_.pieces - waiting] * width_,
        [&](int i) { to[i] = rows_[i - first_]; },
        [&](int i) {
          *reinterpret_cast<Word*>(to + i) = *reinterpret_cast<const Word*>(rows_ + (i - first_));
        });
  }

 private:
  using Reducer = typename Steps::Reducer;
  using Total = typename Steps::Total;
  static constexpr int kLanes = funcs::kMaxWordBytes / sizeof(T);

  template <int kCount>
  __device__ void LoadPicked(const T* from) const {
    const int count = tile_.rows * width_;
    const int step = static_cast<int>(blockDim.x) * kCount;
    for (int first = threadIdx.x * kCount; first < count; first += kReduceBatch * step) {
      const T* sources[kReduceBatch];
      T values[kReduceBatch];
      PHI_UNROLL
      for (int turn = 0; turn < kReduceBatch; ++turn) {
        uint32_t column = min(first + turn * step, count - kCount);
        const int row = launch_.order[tile_.first_row + launch_.width.Split(column)];
        sources[turn] = from + row * width_ + column;
        if constexpr (kCount == 1) values[turn] = *sources[turn];
      }
      PHI_UNROLL
      for (int turn = 0; turn < kReduceBatch && first + turn * step < count; ++turn) {
        if constexpr (kCount == 1) {
          rows_[first + turn * step] = values[turn];
        } else {
          CopyPackToShared(rows_ + first + turn * step, sources[turn]);
        }
      }
    }
  }

  // Row `y` of `down` threads, which are the first of the warp if there are several.
  __device__ void RunPiece(int piece, int column, int y, int down) const {
    const int range = tile_.first_range + piece;
    const int begin = starts_[piece];
    const int end = starts_[piece + 1];
    const ColumnTerms<Program> terms = {steps_, (begin + y) * width_ + column, end * width_,
                                        down * width_};
    Total total;
    if constexpr (funcs::kGathers<Program>) {
      total = Reducer::Absorb(Reducer::Identity(), terms);
      const uint32_t threads = ~0U >> (kWarpThreads - down * width_);
#pragma unroll 1
      for (int distance = 1; distance < down; distance *= 2) {
        total =
            Reducer::Combine(total, Shuffled(total, [&](uint32_t word) {
                               return __shfl_sync(threads, word, (y ^ distance) * width_ + column);
                             }));
      }
      if (piece == 0 || piece == tile_.pieces - 1) {
        if (y == 0) steps_.Partial(blockIdx.x, piece > 0, column) = total;
        return;
      }
    } else {
      if (!launch_.IsRange(range)) return terms.ForEachIndex([&](int i) { rows_[i] = T(0); });
      total = funcs::ShareOf<Total>(launch_.ranges, range, launch_.is_mean);
    }
    if constexpr (funcs::kSpreads<Program>) {
      if constexpr (funcs::kGathers<Program>) total = steps_.program.Settle(total);
      const auto given = steps_.Given(range, column);
      terms.ForEachIndex([&](int i) { rows_[i] = steps_.Spread(steps_.At(i), given, total); });
    } else {
      if (y == 0) steps_.StoreResult(range, column, total, end - begin);
    }
  }

  const TileLaunch& launch_;
  RangeTile tile_;
  int width_;
  int first_;
  T* rows_;
  uint16_t* starts_;
  Steps steps_;
};

template <typename Program>
__global__ void __launch_bounds__(kBlockThreads)
    TileRangesKernel(const __grid_constant__ TileLaunch launch, Program program) {
  using T = typename Program::template Stored<0>;
  constexpr bool kSpreads = funcs::kSpreads<Program>;
  WaitForKernelAhead();
  LetNextKernelStart();
  const RangeTile place = launch.TileAt(blockIdx.x);
  if (HasBadBoundary(launch)) {
    return FillWithNan<T>(
        kSpreads ? launch.spread : launch.per_range,
        (kSpreads ? launch.ranges.rows : launch.ranges.count) * launch.width.value());
  }
  const SharedTile<Program> tile(launch, program, place);
  tile.Load();
  tile.RunPieces();
  if constexpr (kSpreads) tile.Store();
}

// A block adds up the partial totals of the range that begins last in its tile.
template <typename Program>
__global__ void __launch_bounds__(kCrossingThreads)
    TileCrossingsKernel(const __grid_constant__ TileLaunch launch, Program program) {
  using Reducer = typename Program::Reducer;
  using Total = typename Reducer::Total;
  __shared__ Total totals[kCrossingThreads];
  uint32_t strip = blockIdx.x;
  const auto number = static_cast<int>(launch.strips.Split(strip));
  // The cuts were made before the kernel ahead let this one start.
  const RangeTile tile = launch.TileAt(number);
  const int range = tile.first_range + tile.pieces - 1;
  const bool has_range = !HasBadBoundary(launch) && tile.pieces > 1 && launch.IsRange(range);
  const int begin = has_range ? launch.BoundaryAt(range) : 0;
  const int end = has_range ? launch.BoundaryAt(range + 1) : 0;
  const int count = (end + range + 1) / launch.steps_each - number + 1;
  const int down = min(kCrossingThreads / launch.strip, count);
  const int y = static_cast<int>(threadIdx.x) / launch.strip;
  const int column = static_cast<int>(strip * launch.strip + threadIdx.x) - y * launch.strip;
  const bool has_work = y < down && column < launch.width.value();
  LetNextKernelStart();
  WaitForKernelAhead();
  if (!has_range) return;
  const TileSteps<Program> steps = {launch, program, {}};
  Total total = Reducer::Identity();
  // In two levels, which bounds the rounding error.
  for (int first = y; has_work && first < count; first += down * kSerialPartials) {
    Total part = Reducer::Identity();
#pragma unroll 8
    for (int i = first; i < min(first + down * kSerialPartials, count); i += down)
      part = Reducer::Combine(part, steps.Partial(number + i, i == 0, column));
    total = Reducer::Combine(total, part);
  }
  totals[threadIdx.x] = total;
  CombineRows<Reducer>(totals, down, launch.strip);
  if (y > 0 || !has_work) return;
  if constexpr (funcs::kSpreads<Program>) {
    steps.Partial(number, true, column) = program.Settle(totals[threadIdx.x]);
  } else {
    steps.StoreResult(range, column, totals[threadIdx.x], end - begin);
  }
}

// Spreads the rows of a tile's first and last piece.
template <typename Program>
__global__ void __launch_bounds__(kBlockThreads)
    TileEndsKernel(const __grid_constant__ TileLaunch launch, Program program) {
  using Steps = TileSteps<Program>;
  using T = typename Steps::T;
  constexpr int kBatch = 2 * kReduceBatch;
  const RangeTile tile = launch.TileAt(blockIdx.x);
  const bool is_bad = HasBadBoundary(launch);
  // A lone piece has the whole block.
  const int threads = tile.pieces > 1 ? kBlockThreads / 2 : kBlockThreads;
  const int range = tile.first_range + (threadIdx.x < threads ? 0 : tile.pieces - 1);
  const bool is_range = launch.IsRange(range);
  const int begin = range >= 0 ? launch.BoundaryAt(range) : 0;
  const int end = range < launch.ranges.count ? launch.BoundaryAt(range + 1) : INT32_MAX;
  WaitForKernelAhead();
  const auto width = static_cast<int>(launch.width.value());
  const int down = threads / width;
  uint32_t column = threadIdx.x & (threads - 1);
  const auto y = static_cast<int>(launch.width.Split(column));
  if (is_bad || y >= down) return;
  const Steps steps = {
      launch,
      program,
      {static_cast<const T*>(launch.inputs[0]), static_cast<const T*>(launch.inputs[1])}};
  typename Steps::Total settled = {};
  typename Steps::C given = 0;
  if (is_range) {
    settled = steps.Partial((begin + range) / launch.steps_each, true, column);
    given = steps.Given(range, column);
  }
  const int step = down * width;
  const int stop = min(end, tile.first_row + tile.rows) * width;
  for (int first = (max(begin, tile.first_row) + y) * width + column; first < stop;
       first += kBatch * step) {
    typename Steps::Element batch[kBatch];
    PHI_UNROLL
    for (int turn = 0; turn < kBatch; ++turn) {
      if (first + turn * step < stop) batch[turn] = steps.At(first + turn * step);
    }
    PHI_UNROLL
    for (int turn = 0; turn < kBatch && first + turn * step < stop; ++turn) {
      static_cast<T*>(launch.spread)[first + turn * step] =
          is_range ? steps.Spread(batch[turn], given, settled) : T(0);
    }
  }
}

}  // namespace phi::inline v1::gpu
