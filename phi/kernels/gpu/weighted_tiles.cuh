#pragma once

#include "phi/kernels/funcs/gather_job.h"
#include "phi/kernels/gpu/pack_bits.cuh"
#include "phi/kernels/gpu/segment_tiles.cuh"

// Weighted sums over the segment engine's tiles. Groups of threads share a tile's places evenly, so
// that their loads never wait for a range to end. Through the pyramid, which gives each range a
// group, short ranges take 1.3 to 1.7 times as long.
namespace phi::inline v1::gpu {

// In a list of rows: a pick that has none.
inline constexpr int32_t kNoRow = -1;

template <typename T>
struct PitchedRows {
  template <int kLanes>
  __device__ void Load(PackBits<T, kLanes>& pack, int row, int column) const {
    pack.LoadAligned(reinterpret_cast<const std::byte*>(first + column + row * pitch));
  }

  const T* first;
  int64_t pitch;
};

template <typename T, int kLanes, typename C = funcs::ComputeType<T>>
__device__ C DotOfPacks(const PackBits<T, kLanes>& a, const PackBits<T, kLanes>& b) {
  C dot = 0;
  PHI_UNROLL
  for (int lane = 0; lane < kLanes; ++lane)
    dot = std::fma(static_cast<C>(a[lane]), static_cast<C>(b[lane]), dot);
  return dot;
}

// Each place of a list names a pick, which has a row of `terms` and a row of weights.
template <typename T>
struct WeightedList {
  PitchedRows<T> terms;
  const T* weights;
  int heads;
  funcs::Divisor depth;
  funcs::Picks picks;
  DataErrorFlag failure;
  // For a gradient, each pick's row of `terms`. Otherwise null, and its index names the row.
  const int32_t* owners;
  // Takes the products of each pick's terms with the row of `partners` that its index names.
  T* dots;
  PitchedRows<T> partners;
};

__device__ inline int PieceOf(const RangeTile& tile, const uint16_t* starts, int row) {
  return funcs::PartitionPoint(0, tile.pieces - 1,
                               [&](int piece) { return starts[piece + 1] <= row; });
}

struct alignas(16) Link {
  int pick;
  int row;
  int piece;
};

// A block takes one strip of a tile's columns, 2^across_bits packs wide.
struct WeightedCut {
  funcs::Divisor strips;
  int across_bits;
};

// With kDots, a head is a power of two of packs, up to a strip's.
template <typename T, int kLanes, bool kDots>
class WeightedTile {
 public:
  using C = funcs::ComputeType<T>;
  using Totals = funcs::Pack<C, kLanes>;

  // The totals of each group's first and last piece, which other groups may share.
  struct Ends {
    Totals totals[2 * kBlockThreads];
    int pieces[2 * kBlockThreads];
  };

  __device__ WeightedTile(const TileLaunch& launch, const WeightedList<T>& list, int across_bits,
                          int number, const RangeTile& tile, int strip, Ends& ends)
      : launch_(launch),
        list_(list),
        number_(number),
        tile_(tile),
        across_bits_(across_bits),
        groups_(kBlockThreads >> across_bits),
        group_(static_cast<int>(threadIdx.x) >> across_bits),
        x_(static_cast<int>(threadIdx.x) & ((1 << across_bits) - 1)),
        column_(((strip << across_bits) + x_) * kLanes),
        has_column_(column_ < launch.width.value()),
        links_(SharedMemory<Link>()),
        starts_(reinterpret_cast<uint16_t*>(links_ + launch.steps_each)),
        ends_(ends) {}

  __device__ void ListLinks() const {
    ListStarts(launch_, tile_, starts_);
    for (int place = threadIdx.x; place < tile_.rows; place += kBlockThreads) {
      Link& link = links_[place];
      if (list_.owners != nullptr) {
        link.pick = launch_.order[tile_.first_row + place];
        link.row = list_.owners[link.pick];
      } else {
        link.pick = tile_.first_row + place;
        const int64_t index = list_.picks.indices[link.pick];
        link.row = list_.picks.Allows(index) ? static_cast<int>(index) : kNoRow;
        if (link.row == kNoRow) list_.failure.Raise();
      }
    }
    __syncthreads();
    for (int place = threadIdx.x; place < tile_.rows; place += kBlockThreads)
      links_[place].piece = PieceOf(tile_, starts_, place);
    __syncthreads();
  }

  __device__ void SumShare() const {
    const int each = (tile_.rows + groups_ - 1) >> (kBlockBits - across_bits_);
    const int begin = min(group_ * each, tile_.rows);
    const int end = min(begin + each, tile_.rows);
    uint32_t in_head = column_;
    const auto head = static_cast<int>(list_.depth.Split(in_head));
    // A bad index spoils its sum. In a gradient, a pick without a row adds nothing.
    const T missing = math::Convert<T>(list_.owners != nullptr ? 0 : NAN);
    const int first_piece = begin < end ? links_[begin].piece : kNoPiece;
    int piece = first_piece;
    Totals totals = {};
    // Every thread takes as many turns, for the shuffles.
#pragma unroll 1
    for (int first = begin; first < begin + each; first += kBatch) {
      PackBits<T, kLanes> terms[kBatch] = {};
      PackBits<T, kLanes> partners[kBatch] = {};
      T weights[kBatch];
      PHI_UNROLL
      for (int turn = 0; turn < kBatch; ++turn) {
        weights[turn] = missing;
        const Link link = LinkAt(first + turn, end);
        if (link.row == kNoRow) continue;
        list_.terms.Load(terms[turn], link.row, column_);
        weights[turn] = list_.weights[int64_t{link.pick} * list_.heads + head];
        if constexpr (kDots)
          list_.partners.Load(partners[turn], tile_.first_range + link.piece, column_);
      }
      PHI_UNROLL
      for (int turn = 0; turn < kBatch && first + turn < end; ++turn) {
        if (const int next = links_[first + turn].piece; next != piece) {
          piece == first_piece ? Leave(0, piece, totals) : Store(piece, totals);
          totals = {};
          piece = next;
        }
        PHI_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) {
          totals.lane[lane] = std::fma(static_cast<C>(weights[turn]),
                                       static_cast<C>(terms[turn][lane]), totals.lane[lane]);
        }
      }
      if constexpr (kDots) {
        C dots[kBatch];
        PHI_UNROLL
        for (int turn = 0; turn < kBatch; ++turn)
          dots[turn] = DotOfPacks(terms[turn], partners[turn]);
#pragma unroll 1
        for (int distance = 1; distance * kLanes < list_.depth.value(); distance *= 2) {
          for (C& dot : dots) dot += __shfl_xor_sync(~0U, dot, distance);
        }
        PHI_UNROLL
        for (int turn = 0; turn < kBatch; ++turn) {
          if (const Link link = LinkAt(first + turn, end); in_head == 0 && link.row != kNoRow)
            list_.dots[int64_t{link.pick} * list_.heads + head] = math::Convert<T>(dots[turn]);
        }
      }
    }
    if (piece == first_piece) Leave(0, piece, {});
    Leave(1, piece, totals);
  }

  __device__ void FinishPieces() const {
    for (int piece = group_; piece < tile_.pieces; piece += groups_) {
      if (starts_[piece] == starts_[piece + 1]) Store(piece, {});
    }
    __syncthreads();
    for (int first = 2 * group_; first < 2 * group_ + 2; ++first) {
      const int piece = ends_.pieces[first];
      if (piece == kNoPiece || (first > 0 && ends_.pieces[first - 1] == piece)) continue;
      Totals totals = {};
      for (int i = first; i < 2 * groups_ && ends_.pieces[i] == piece; ++i) {
        const Totals part = ends_.totals[(i << across_bits_) + x_];
        PHI_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) totals.lane[lane] += part.lane[lane];
      }
      Store(piece, totals);
    }
  }

 private:
  static constexpr int kBatch = WeightedBatch(kDots);
  static constexpr int kNoPiece = -1;
  static constexpr int kBlockBits = std::countr_zero<unsigned>(kBlockThreads);

  __device__ Link LinkAt(int place, int end) const {
    return has_column_ && place < end ? links_[place] : Link{0, kNoRow, 0};
  }

  __device__ void Leave(int side, int piece, const Totals& totals) const {
    ends_.totals[((2 * group_ + side) << across_bits_) + x_] = totals;
    if (x_ == 0) ends_.pieces[2 * group_ + side] = piece;
  }

  __device__ void Store(int piece, const Totals& totals) const {
    if (!has_column_) return;
    if (piece == 0 || piece == tile_.pieces - 1) {
      *reinterpret_cast<Totals*>(launch_.PartialAt<C>(number_, piece > 0, column_)) = totals;
      return;
    }
    PackBits<T, kLanes> bits;
    bits.Assign(totals.lane);
    bits.StoreAligned(
        reinterpret_cast<std::byte*>(launch_.PerRangeAt<T>(tile_.first_range + piece, column_)));
  }

  const TileLaunch& launch_;
  const WeightedList<T>& list_;
  int number_;
  RangeTile tile_;
  int across_bits_;
  int groups_;
  int group_;
  int x_;
  int column_;
  bool has_column_;
  Link* links_;
  uint16_t* starts_;
  Ends& ends_;
};

template <typename T, int kLanes, bool kDots>
__global__ void __launch_bounds__(kBlockThreads, kWeightedResidentBlocks)
    WeightedTilesKernel(const __grid_constant__ TileLaunch launch,
                        const __grid_constant__ WeightedList<T> list, WeightedCut cut) {
  using Tile = WeightedTile<T, kLanes, kDots>;
  __shared__ typename Tile::Ends ends;
  WaitForKernelAhead();
  LetNextKernelStart();
  uint32_t strip = blockIdx.x;
  const auto number = static_cast<int>(cut.strips.Split(strip));
  const RangeTile place = launch.TileAt(number);
  if (HasBadBoundary(launch))
    return FillWithNan<T>(launch.per_range, launch.ranges.count * launch.width.value());
  const Tile tile(launch, list, cut.across_bits, number, place, static_cast<int>(strip), ends);
  tile.ListLinks();
  tile.SumShare();
  tile.FinishPieces();
}

}  // namespace phi::inline v1::gpu
