#pragma once

#include <limits>

#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/gpu/addresses.h"
#include "phi/kernels/gpu/carries.cuh"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/pack_bits.cuh"
#include "phi/kernels/gpu/roi_boxes.h"
#include "phi/kernels/gpu/roi_gather_plan.h"

// A block pools some channels and bins of one box into shared memory, and stores them in the
// output's own order.
namespace phi::inline v1::gpu {

template <typename T, int kLanes, bool kIsMax>
class BlockPooler {
 public:
  using C = funcs::ComputeType<T>;
  struct alignas(16) Tap {
    int64_t offset;
    C weight;
  };
  struct Tables {
    funcs::Bin bins[2][kWarpThreads];
    int tap_counts[2][kWarpThreads];
    int most_taps[2];
    Tap taps[2][kIsMax ? 1 : kTapsAnAxis];
  };

  __device__ BlockPooler(const funcs::RoiJob& job, const PoolLaunch& launch, Tables* tables)
      : job_(job), launch_(launch), tables_(*tables), stage_(reinterpret_cast<C*>(tables + 1)) {
    uint32_t column = blockIdx.x;
    uint32_t row = launch.tiles[1].Split(column);
    box_ = launch.tiles[0].Split(row);
    const uint32_t channel_block = launch.box_count.Split(box_);
    first_bin_[0] = row * launch.side[0].value();
    first_bin_[1] = column * launch.side[1].value();
    first_channel_ = channel_block * launch.channels.value();
    part_ = ((launch.first_channel_block + channel_block) * launch.tiles[0].value() + row) *
                launch.tiles[1].value() +
            column;
  }

  __device__ void Run() {
    WaitForKernelAhead();
    const funcs::PlacedBox& box = launch_.boxes[box_];
    if (const uint32_t axis = threadIdx.x / kWarpThreads; axis < 2) FindBins(box, axis);
    const funcs::RoiLevel& level = job_.levels[box.level];
    const std::byte* const map = level.planes.At(box.is_bad() ? 0 : box.image, first_channel_);
    const C score = box.is_bad() ? std::numeric_limits<C>::quiet_NaN() : static_cast<C>(box.score);
    __syncthreads();
    const Share share = ShareOf(level, map);
    if constexpr (kIsMax) {
#pragma unroll 1
      for (int row = share.first_row; row < share.rows; row += launch_.row_step)
        Maximize(level, share, row);
      __syncthreads();
    } else {
      Weigh(level, share);
    }
    if (launch_.dots != nullptr) return Dot(box.is_bad() ? score : 0);
    ForEachResult<T>(job_.pooled, [&](std::byte* address, int at) {
      *InGlobalMemory<T>(address) = static_cast<T>(stage_[at] * score);
    });
    if (kIsMax && job_.arg_max.data != nullptr)
      ForEachResult<int>(job_.arg_max, [&](std::byte* address, int at) {
        *InGlobalMemory<int>(address) = places()[at];
      });
  }

 private:
  // A thread's part of the block. One with no part has no rows.
  struct Share {
    const std::byte* plane;
    int column;
    int pack;
    int first_row;
    int rows;
  };

  __device__ int StageIndex(int bin, int pack, int lane) const {
    return bin * launch_.bin_pitch + pack * launch_.pack_pitch + lane * launch_.lane_pitch;
  }
  __device__ int* places() const { return reinterpret_cast<int*>(stage_ + launch_.stage_size); }
  __device__ int BinsAlong(int axis) const {
    return min(static_cast<int>(launch_.side[axis].value()),
               job_.sampling.pooled[axis] - first_bin_[axis]);
  }
  __device__ int channels() const {
    return min(static_cast<int>(launch_.channels.value()), job_.channels - first_channel_);
  }

  __device__ void FindBins(const funcs::PlacedBox& box, int axis) {
    const uint32_t own = threadIdx.x % kWarpThreads;
    const int index = (axis == 0 ? first_bin_[0] : first_bin_[1]) + own;
    funcs::Bin bin = {};
    if (own < launch_.side[axis].value() && index < job_.sampling.pooled[axis]) {
      if constexpr (kIsMax) {
        bin.cells = job_.BinsOf(box, axis).WholeCells(index);
      } else {
        bin = job_.BinsOf(box, axis)[index];
      }
    }
    tables_.bins[axis][own] = bin;
    if constexpr (!kIsMax) {
      tables_.tap_counts[axis][own] = bin.taps();
      const int most = __reduce_max_sync(~0U, bin.taps());
      if (own == 0) tables_.most_taps[axis] = most;
    }
  }

  // Neighbouring threads read neighbouring memory.
  __device__ Share ShareOf(const funcs::RoiLevel& level, const std::byte* map) const {
    const bool packs_first = kLanes > 1 || level.planes.has_channels_last();
    uint32_t inner = threadIdx.x;
    uint32_t outer = (packs_first ? launch_.packs : launch_.side[1]).Split(inner);
    const int row = (packs_first ? launch_.side[1] : launch_.packs).Split(outer);
    const int column = packs_first ? outer : inner;
    const int pack = packs_first ? inner : outer;
    const bool exists =
        row < launch_.row_step && column < BinsAlong(1) && pack * kLanes < channels();
    map += pack * kLanes * level.planes.channel_stride;
    if constexpr (kLanes == 1) map += (first_bin_[1] + column) * level.bin_stride[1];
    return {map, column, pack, row, exists ? BinsAlong(0) : 0};
  }

  // A bin with more taps than the table holds takes several rounds.
  __device__ void Weigh(const funcs::RoiLevel& level, const Share& share) {
    int slots[2];
    for (const int axis : {0, 1}) {
      uint32_t room = kTapsAnAxis;
      slots[axis] = launch_.side[axis].Split(room);
    }
    // A block has two warps or more.
    Carries<C, kBlockBins*(kBlockChannels + 1) / (2 * kWarpThreads)> carries;
    const auto own_sums = [&] { return carries.ShareOf(stage_, launch_.stage_size); };
    for (int down = 0; down == 0 || down < tables_.most_taps[0]; down += slots[0]) {
      for (int across = 0; across == 0 || across < tables_.most_taps[1]; across += slots[1]) {
        if (down + across > 0 && carries.IsDueAfter(1, kMaxSerialRounds)) carries.Take(own_sums());
        for (uint32_t entry = threadIdx.x; entry < 2 * kTapsAnAxis; entry += blockDim.x) {
          const int axis = entry / kTapsAnAxis;
          uint32_t bin = entry % kTapsAnAxis;
          const int tap = launch_.side[axis].Split(bin) + (axis == 0 ? down : across);
          if (tap >= tables_.tap_counts[axis][bin]) continue;
          const auto [cell, weight] = tables_.bins[axis][bin].TapAt(tap);
          tables_.taps[axis][entry % kTapsAnAxis] = {cell * level.planes.stride[axis],
                                                     static_cast<C>(weight)};
        }
        __syncthreads();
        const int columns = min(tables_.tap_counts[1][share.column] - across, slots[1]);
#pragma unroll 1
        for (int x = 0; x == 0 || x < columns; x += kTapsAtOnce)
          AddColumns(level, share, x, columns - x, down, slots[0], down + across + x == 0);
        __syncthreads();
      }
    }
    if (!carries.has_any()) return;
    carries.GiveBack(own_sums());
    __syncthreads();
  }

  // Adds up to kTapsAtOnce of the table's columns to each of the thread's bins.
  __device__ void AddColumns(const funcs::RoiLevel& level, const Share& share, int first, int count,
                             int rows_done, int slots, bool is_first) {
    const std::byte* columns[kTapsAtOnce];
    C weights[kTapsAtOnce];
    PHI_UNROLL
    for (int i = 0; i < kTapsAtOnce; ++i) {
      Tap tap = {};
      if (i < count) tap = tables_.taps[1][(first + i) * launch_.side[1].value() + share.column];
      columns[i] = Pinned(share.plane + tap.offset);
      weights[i] = tap.weight;
    }
    // Those that are not loaded stay 0.
    PackBits<T, kLanes> cells[kTapsAtOnce] = {};
#pragma unroll 1
    for (int row = share.first_row; row < share.rows; row += launch_.row_step) {
      const int64_t own_channels = kLanes == 1 ? (first_bin_[0] + row) * level.bin_stride[0] : 0;
      const Tap* line = &tables_.taps[0][row];
      C sums[kLanes] = {};
#pragma unroll 1
      for (int left = min(tables_.tap_counts[0][row] - rows_done, slots); left > 0;
           --left, line += launch_.side[0].value()) {
        const auto [offset, line_weight] = *line;
        PHI_UNROLL
        for (int i = 0; i < kTapsAtOnce; ++i) {
          if (i < count)
            cells[i].LoadAligned(InGlobalMemory<std::byte>(columns[i] + offset + own_channels));
        }
        PHI_UNROLL
        for (int i = 0; i < kTapsAtOnce; ++i) {
          const C weight = line_weight * weights[i];
          PHI_UNROLL
          for (int lane = 0; lane < kLanes; ++lane)
            sums[lane] += weight * static_cast<C>(cells[i][lane]);
        }
      }
      PHI_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        C& total =
            stage_[StageIndex(row * launch_.side[1].value() + share.column, share.pack, lane)];
        total = is_first ? sums[lane] : total + sums[lane];
      }
    }
  }

  __device__ void Maximize(const funcs::RoiLevel& level, const Share& share, int row) {
    const funcs::Interval down = tables_.bins[0][row].cells;
    const funcs::Interval across = tables_.bins[1][share.column].cells;
    const int bin = row * launch_.side[1].value() + share.column;
    const int pack = share.pack;
    const bool is_empty = down.count() == 0 || across.count() == 0;
    const std::byte* const plane = share.plane;
    const int64_t step = level.planes.stride[1];
    const int width = across.count();
    int line_place = down.begin * level.size[1] + across.begin;
    C best[kLanes];
    int place[kLanes];
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      best[lane] = is_empty ? 0 : -std::numeric_limits<C>::infinity();
      place[lane] = is_empty ? -1 : line_place;
    }
    const std::byte* next = plane + down.begin * level.planes.stride[0] + across.begin * step;
    // Rows and their pieces are one loop, which has fewer instructions than two.
    const int overrun = (width + kTapsAtOnce - 1) / kTapsAtOnce * kTapsAtOnce;
    const int64_t to_next_line = Pinned(level.planes.stride[0] - (overrun - kTapsAtOnce) * step);
    const int to_next_place = Pinned(level.size[1] - (overrun - kTapsAtOnce));
    int left = width;
#pragma unroll 1
    for (int pieces = down.count() * (overrun / kTapsAtOnce); pieces > 0; --pieces) {
      PackBits<T, kLanes> cells[kTapsAtOnce];
      PHI_UNROLL
      for (int i = 0; i < kTapsAtOnce; ++i) {
        if (i == 0 || i < left) cells[i].LoadAligned(InGlobalMemory<std::byte>(next + i * step));
      }
      PHI_UNROLL
      for (int i = 0; i < kTapsAtOnce; ++i) {
        if (i > 0 && i >= left) break;
        PHI_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) {
          const auto value = static_cast<C>(cells[i][lane]);
          if (value > best[lane]) place[lane] = line_place + i;
          best[lane] = math::Maximum(value, best[lane]);
        }
      }
      const bool ends_line = left <= kTapsAtOnce;
      next += ends_line ? to_next_line : kTapsAtOnce * step;
      line_place += ends_line ? to_next_place : kTapsAtOnce;
      left = ends_line ? width : left - kTapsAtOnce;
    }
    bool has_nan = false;
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      stage_[StageIndex(bin, pack, lane)] = best[lane];
      places()[StageIndex(bin, pack, lane)] = place[lane];
      has_nan |= std::isnan(best[lane]);
    }
    // Finding the first NaN apart saves the loop above a test for each cell.
#pragma unroll 1
    for (int i = has_nan ? down.count() * across.count() - 1 : -1; i >= 0; --i) {
      const int y = down.begin + i / across.count();
      const int x = across.begin + i % across.count();
      const auto* cell = reinterpret_cast<const T*>(plane + y * level.planes.stride[0] + x * step);
      for (int lane = 0; lane < kLanes; ++lane) {
        if (std::isnan(static_cast<C>(cell[lane])))
          places()[StageIndex(bin, pack, lane)] = y * level.size[1] + x;
      }
    }
  }

  // Calls visit(address in `planes`, index in the stage). A thread keeps one channel or one bin, as
  // neighbouring threads are to touch neighbouring memory.
  template <typename Element, typename Visit>
  __device__ void ForEachResult(const funcs::Planes& planes, const Visit& visit) const {
    if (launch_.is_flat) return ForEachInRun<Element>(planes, visit);
    const bool channels_first = planes.has_channels_last();
    const funcs::Divisor& inner = channels_first ? launch_.channels : launch_.bins;
    uint32_t kept = threadIdx.x;
    uint32_t spare = blockDim.x;
    const int first = inner.Split(kept);
    const int step = inner.Split(spare);
    if (first >= step) return;
    if (channels_first) {
      if (kept >= channels()) return;
      for (int row = first; row < BinsAlong(0); row += step) {
        std::byte* address =
            planes.At(box_, first_channel_ + kept, first_bin_[0] + row, first_bin_[1]);
        int at = StageIndex(row * launch_.side[1].value(), kept / kLanes, kept % kLanes);
        for (int left = BinsAlong(1); left > 0;
             --left, at += launch_.bin_pitch, address += planes.stride[1])
          visit(address, at);
      }
      return;
    }
    uint32_t column = kept;
    const int row = launch_.side[1].Split(column);
    if (row >= BinsAlong(0) || column >= BinsAlong(1)) return;
    std::byte* address = planes.At(box_, first_channel_ + first * kLanes, first_bin_[0] + row,
                                   first_bin_[1] + column);
#pragma unroll 1
    for (int pack = first; pack * kLanes < channels();
         pack += step, address = Pinned(address + step * kLanes * planes.channel_stride)) {
      std::byte* next = address;
      PHI_UNROLL
      for (int lane = 0; lane < kLanes; ++lane, next += planes.channel_stride) {
        if (lane == 0 || pack * kLanes + lane < channels())
          visit(next, StageIndex(kept, pack, lane));
      }
    }
  }

  // A warp takes several neighbouring lines at a time, as their offsets then cost no instructions.
  template <typename Element, typename Visit>
  __device__ void ForEachInRun(const funcs::Planes& planes, const Visit& visit) const {
    constexpr int kLines = 4;
    const int count = channels() * launch_.bins.value();
    std::byte* const run = planes.At(box_, first_channel_);
    const int lane = threadIdx.x % kWarpThreads;
#pragma unroll 1
    for (int at = (threadIdx.x - lane) * kLines + lane; at < count; at += kLines * blockDim.x) {
      std::byte* const address = Pinned(run + at * sizeof(Element));
      PHI_UNROLL
      for (int line = 0; line < kLines * kWarpThreads; line += kWarpThreads) {
        if (line == 0 || at < count - line) visit(address + line * sizeof(Element), at + line);
      }
    }
  }

  __device__ void Dot(C sum) const {
    ForEachResult<T>(job_.pooled, [&](const std::byte* address, int at) {
      sum += stage_[at] * static_cast<C>(*InGlobalMemory<T>(address));
    });
    for (int distance = kWarpThreads / 2; distance > 0; distance /= 2)
      sum += __shfl_xor_sync(~0U, sum, distance);
    if (threadIdx.x % kWarpThreads != 0) return;
    static_cast<C*>(launch_.dots)[int64_t{box_} * launch_.dots_a_box +
                                  (part_ * blockDim.x + threadIdx.x) / kWarpThreads] = sum;
  }

  const funcs::RoiJob& job_;
  const PoolLaunch& launch_;
  Tables& tables_;
  C* stage_;
  uint32_t box_;
  int64_t part_;
  int first_bin_[2];
  int first_channel_;
};

template <typename T, int kLanes, bool kIsMax>
__global__ void __launch_bounds__(kBlockThreads, kResidentThreads / kBlockThreads)
    GatherRegionsKernel(const __grid_constant__ funcs::RoiJob job,
                        const __grid_constant__ PoolLaunch launch) {
  using Pooler = BlockPooler<T, kLanes, kIsMax>;
  Pooler(job, launch, SharedMemory<typename Pooler::Tables>()).Run();
}

}  // namespace phi::inline v1::gpu
