#pragma once

#include "phi/kernels/gpu/combine.cuh"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/segment_launch.h"
#include "phi/kernels/gpu/terms.cuh"

namespace phi::inline v1::gpu {

// A thread's columns: runs of `kRun`, a group's width apart. With several runs, it spends less of
// its time on finding the range.
template <typename T, int kLanes, int kRun>
struct LaneRuns {
  __device__ T operator[](int lane) const { return runs[lane / kRun][lane % kRun]; }

  PackBits<T, kRun> runs[kLanes / kRun] = {};
};

// One thread's totals for a pack of columns, over every `down`th row, from row `y`, of the runs
// that it is given.
template <typename Program, int kLanes, int kRun>
class ColumnTotals {
 public:
  using Reducer = typename Program::Reducer;
  using Total = typename Reducer::Total;

  __device__ ColumnTotals(const GatherLaunch& launch, const Program& program, int outer, int column,
                          int y)
      : launch_(launch), program_(program), y_(y), columns_left_(launch.width - column) {
    for (Total& total : totals) total = Reducer::Identity();
    PHI_UNROLL
    for (int k = 0; k < kInputs; ++k) first_rows_[k] = launch.inputs[k].FirstRow(outer, column);
  }

  __device__ void AddRows(int64_t row, int count) {
    if constexpr (kLanes == 1 && kInputs == 1) {
      // A lone contiguous column is read in packs too, between its unaligned ends.
      constexpr int kPack = kReduceLanes<Program>;
      const std::byte* first = first_rows_[0] + row * sizeof(T);
      const int head = -reinterpret_cast<uintptr_t>(first) / sizeof(T) % kPack;
      if (launch_.is_one_run && count >= 4 * kPack) {
        const int packs = (count - head) / kPack;
        const int tail = head + packs * kPack;
        const std::byte* const starts[] = {first + (head + y_ * kPack) * sizeof(T)};
        const int64_t strides[] = {launch_.down * kPack * int64_t{sizeof(T)}};
        AddPacks<kPack, kReduceBatch>(starts, strides, packs);
#pragma unroll 1
        for (int i = y_; i < head + count - tail; i += launch_.down) {
          PackBits<T, 1> edge[1];
          edge[0].LoadAligned(first + (i < head ? i : i - head + tail) * sizeof(T));
          Add<1>(edge);
        }
        return;
      }
    }
    const std::byte* starts[kInputs];
    int64_t strides[kInputs];
    PHI_UNROLL
    for (int k = 0; k < kInputs; ++k) {
      starts[k] = first_rows_[k] + (row + y_) * launch_.inputs[k].row_stride;
      strides[k] = launch_.down * launch_.inputs[k].row_stride;
    }
    AddPacks<kLanes, (kLanes == 1 ? 2 : 1) * kReduceBatch / kInputs>(starts, strides, count);
  }

  // The rows that some places of the launch's order name.
  __device__ void AddPickedRows(int64_t place, int count) {
    constexpr int kBatch = kLanes == 1              ? 2 * kReduceBatch
                           : kLanes == kPickedLanes ? 2
                                                    : kReduceBatch;
    const int32_t* order = launch_.order + place + y_;
    count = OwnShare(count);
    // The next batch's numbers load along with this one's rows.
    int rows[kBatch] = {};
    const auto load_numbers = [&](int left) {
      PHI_UNROLL
      for (int turn = 0; turn < kBatch; ++turn, order += launch_.down) {
        if (turn < left) rows[turn] = *order;
      }
    };
    load_numbers(count);
#pragma unroll 1
    for (; count > 0; count -= kBatch) {
      Row<kLanes> batch[kBatch][1];
      PHI_UNROLL
      for (int turn = 0; turn < kBatch; ++turn) {
        if (turn < count)
          Load(batch[turn][0], first_rows_[0] + rows[turn] * launch_.inputs[0].row_stride);
      }
      load_numbers(count - kBatch);
      PHI_UNROLL
      for (int turn = 0; turn < kBatch; ++turn) {
        if (turn < count) Add<kLanes>(batch[turn]);
      }
    }
  }

  __device__ void AddTotals(const Total* row, int count) {
    using Totals = funcs::Pack<Total, kRun>;
    constexpr int kBatch = std::clamp<int>(64 / sizeof(totals), kLanes == kPickedLanes ? 2 : 1, 8);
    const int64_t stride = int64_t{launch_.down} * launch_.width;
    row += int64_t{y_} * launch_.width;
#pragma unroll 1
    for (count = OwnShare(count); count > 0; count -= kBatch) {
      Totals batch[kBatch][kLanes / kRun] = {};
      PHI_UNROLL
      for (int turn = 0; turn < kBatch; ++turn, row += stride) {
        if (turn >= count) continue;
        ForEachRun([&](int run, int column) {
          batch[turn][run] = *reinterpret_cast<const Totals*>(row + column);
        });
      }
      PHI_UNROLL
      for (int turn = 0; turn < kBatch && turn < count; ++turn) {
        PHI_UNROLL
        for (int lane = 0; lane < kLanes; ++lane)
          totals[lane] = Reducer::Combine(totals[lane], batch[turn][lane / kRun].lane[lane % kRun]);
      }
    }
  }

  // Leaves the group's totals with its first row of threads. The whole warp must call it.
  __device__ void CombineDown() {
#pragma unroll 1
    for (int distance = 1; distance < launch_.down; distance *= 2) {
      PHI_UNROLL
      for (Total& total : totals) {
        const Total other = Shuffled(total, [&](uint32_t word) {
          return __shfl_down_sync(~0U, word, distance * launch_.across.value());
        });
        if (y_ + distance < launch_.down) total = Reducer::Combine(total, other);
      }
    }
  }

  // Calls visit(run, its column less the thread's first) on those that lie in the row.
  template <typename Visit>
  __device__ void ForEachRun(const Visit& visit) const {
    PHI_UNROLL
    for (int run = 0; run < kLanes / kRun; ++run) {
      const int column = run * kRun * launch_.across.value();
      if (run == 0 || column < columns_left_) visit(run, column);
    }
  }

  Total totals[kLanes];

 private:
  using C = typename Program::C;
  using T = typename Program::template Stored<Program::kOutputs>;
  static constexpr int kInputs = funcs::RowShape<Program>::kOperands - Program::kOutputs;

  static constexpr bool kIsSpaced = kRun < kLanes;

  template <int kWidth>
  using Row = std::conditional_t<kIsSpaced, LaneRuns<T, kWidth, kRun>, PackBits<T, kWidth>>;

  template <typename Bits>
  __device__ void Load(Bits& row, const std::byte* address) const {
    if constexpr (kIsSpaced) {
      ForEachRun(
          [&](int run, int column) { row.runs[run].LoadAligned(address + column * sizeof(T)); });
    } else {
      row.LoadAligned(address);
    }
  }

  __device__ int OwnShare(int count) const {
    return (count - y_ + launch_.down - 1) >> launch_.down_bits;
  }

  // Takes every `down`th of `count` packs.
  template <int kWidth, int kBatch>
  __device__ void AddPacks(const std::byte* const (&starts)[kInputs],
                           const int64_t (&strides)[kInputs], int count) {
    const std::byte* addresses[kInputs];
    PHI_UNROLL
    for (int k = 0; k < kInputs; ++k) addresses[k] = starts[k];
#pragma unroll 1
    for (count = OwnShare(count); count > 0; count -= kBatch) {
      Row<kWidth> batch[kBatch][kInputs];
      PHI_UNROLL
      for (int turn = 0; turn < kBatch; ++turn) {
        PHI_UNROLL
        for (int k = 0; k < kInputs; addresses[k] += strides[k], ++k) {
          if (turn < count) Load(batch[turn][k], addresses[k]);
        }
      }
      PHI_UNROLL
      for (int turn = 0; turn < kBatch; ++turn) {
        if (turn < count) Add<kWidth>(batch[turn]);
      }
    }
  }

  template <int kWidth, typename Bits>
  __device__ void Add(const Bits (&packs)[kInputs]) {
    PHI_UNROLL
    for (int lane = 0; lane < kWidth; ++lane) {
      C in[Program::kOperands] = {};
      PHI_UNROLL
      for (int k = 0; k < kInputs; ++k) in[k] = static_cast<C>(packs[k][lane]);
      Total& total = totals[lane % kLanes];
      total = Reducer::Combine(total, Reducer::Of(program_.Term(nullptr, in), 0));
    }
  }

  const GatherLaunch& launch_;
  const Program& program_;
  int y_;
  int columns_left_;
  const std::byte* first_rows_[kInputs];
};

template <typename Program, int kLanes, int kRun>
__device__ void StoreRangeResults(const GatherLaunch& launch, const Program& program,
                                  const ColumnTotals<Program, kLanes, kRun>& own, int outer,
                                  int64_t entry, int column, const funcs::Ranges::Range& range) {
  using Total = funcs::TotalOf<Program>;
  const auto& totals = own.totals;
  if (range.is_bad) launch.failure.Raise();
  if constexpr (funcs::kSpreads<Program>) {
    if (range.begin == range.end) return;
    funcs::Pack<Total, kLanes> settled;
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) settled.lane[lane] = program.Settle(totals[lane]);
    *reinterpret_cast<decltype(settled)*>(static_cast<Total*>(launch.settled) +
                                          (outer * launch.ranges.count + entry) * launch.width +
                                          column) = settled;
  } else {
    const int64_t length = range.end - range.begin;
    Total results[kLanes];
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      results[lane] = length == 0 && launch.empty_gives_zero ? 0 : totals[lane];
      if (range.is_bad) results[lane] = std::numeric_limits<Total>::quiet_NaN();
    }
    if (launch.is_mean && length > 1) {
      PHI_UNROLL
      for (Total& result : results) result = Program::Reducer::Result(result, length);
    }
    using T = typename Program::template Stored<0>;
    std::byte* const first =
        launch.results.FirstRow(outer, column) + entry * launch.results.row_stride;
    own.ForEachRun([&](int run, int at) {
      Total values[kRun];
      PHI_UNROLL
      for (int lane = 0; lane < kRun; ++lane) values[lane] = results[run * kRun + lane];
      PackBits<T, kRun> bits;
      bits.Assign(values);
      bits.StoreAligned(first + at * sizeof(T));
    });
  }
}

template <typename Program, int kLanes, bool kIsPicked, int kRun = kLanes>
__global__ void __launch_bounds__(kBlockThreads)
    GatherRangesKernel(const __grid_constant__ GatherLaunch launch, Program program) {
  using Total = funcs::TotalOf<Program>;
  const Pyramid& pyramid = launch.pyramid;
  uint32_t x = threadIdx.x % kWarpThreads;
  const int group = launch.group.Split(x);
  const int y = launch.across.Split(x);
  uint32_t strip = (blockIdx.x * (blockDim.x / kWarpThreads) + threadIdx.x / kWarpThreads) *
                       launch.groups_in_warp +
                   group;
  bool has_work = group < launch.groups_in_warp && strip < launch.items;
  uint32_t own_entry = launch.strips.Split(strip);
  const int outer = launch.first_outer + launch.entries.Split(own_entry);
  const int64_t entry = launch.first_entry + own_entry;
  const int column = strip * launch.across.value() * kLanes + x * kRun;
  has_work &= column < launch.width;
  const auto totals_at = [&](int level, int64_t row) {
    return static_cast<Total*>(pyramid.totals) +
           (outer * pyramid.starts[pyramid.levels] + pyramid.starts[level] + row) * launch.width +
           column;
  };

  if (pyramid.levels > 1) {
    LetNextKernelStart();
    WaitForKernelAhead();
  }
  funcs::Ranges::Range range = {};
  Pyramid::Runs runs = {};
  if (launch.level == 0) {
    if (has_work) range = launch.ranges[entry];
    runs = {0, pyramid.levels, range.begin, range.end};
  } else {
    has_work = has_work && pyramid.IsWanted(launch.level, entry);
    if (!__any_sync(~0U, has_work)) return;
    if (has_work)
      runs = {launch.level - 1, launch.level, entry << pyramid.bits, (entry + 1) << pyramid.bits};
  }
  ColumnTotals<Program, kLanes, kRun> own(launch, program, outer, column, y);
  // Rows and totals are taken in separate loops, which then share their registers.
  if (runs.level == 0) {
    runs = pyramid.TakeEnds(runs, [&](int /*level*/, int64_t begin, int count) {
      if constexpr (kIsPicked) {
        own.AddPickedRows(begin, count);
      } else {
        own.AddRows(begin, count);
      }
    });
  }
  while (runs.begin < runs.end) {
    runs = pyramid.TakeEnds(runs, [&](int level, int64_t begin, int count) {
      own.AddTotals(totals_at(level, begin), count);
    });
  }
  own.CombineDown();
  if (!has_work || y != 0) return;
  if (launch.level == 0)
    return StoreRangeResults(launch, program, own, outer, entry, column, range);
  own.ForEachRun([&](int run, int at) {
    funcs::Pack<Total, kRun> totals;
    PHI_UNROLL
    for (int lane = 0; lane < kRun; ++lane) totals.lane[lane] = own.totals[run * kRun + lane];
    *reinterpret_cast<decltype(totals)*>(totals_at(launch.level, entry) + at) = totals;
  });
}

}  // namespace phi::inline v1::gpu
