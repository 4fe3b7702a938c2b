// The gradient of averages whose bins have channels of their own. Each plane gets one rectangle of
// each box, so it is cleared, and then only those rectangles are summed and stored.
#include <vector>

#include "phi/kernels/cpu/roi_tile_boxes.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/funcs/roi_tiles.h"

namespace phi::inline v1::cpu {
namespace {

using funcs::Interval;

template <typename T>
class PlaneSums {
 public:
  using Table = BoxTable<funcs::ComputeType<T>>;
  using Finder = TileBoxes<funcs::ComputeType<T>>;

  PlaneSums(const funcs::RoiJob& job, const Finder& finder, const funcs::RoiTiling& tiling)
      : job_(job), finder_(finder), table_(finder.table()), sums_(tiling.most_cells()) {}

  void MoveTo(const funcs::RoiTile& tile) {
    tile_ = tile;
    finder_.Find(tile, &boxes_);
  }

  // The tile of each channel that one bin reads.
  void Write(int bin) {
    const int row = bin / job_.sampling.pooled[1];
    const int column = bin % job_.sampling.pooled[1];
    FindPieces(row, column);
    const funcs::Planes map = job_.MapOf(bin);
    for (int channel = 0; channel < job_.channels && !pieces_.empty(); ++channel) {
      for (const Piece& piece : pieces_) {
        const T given =
            *reinterpret_cast<const T*>(job_.pooled.At(piece.box, channel, row, column));
        const double each = static_cast<double>(static_cast<C>(given)) * piece.share;
        ForEachCell(piece, [&](int /*y*/, int /*x*/, double& sum) { sum += each; });
      }
      for (const Piece& piece : touched_) {
        ForEachCell(piece, [&](int y, int x, double sum) {
          *reinterpret_cast<T*>(map.At(tile_.image, channel, y, x)) =
              static_cast<T>(static_cast<C>(sum));
        });
      }
      for (const Piece& piece : touched_)
        ForEachCell(piece, [](int /*y*/, int /*x*/, double& sum) { sum = 0; });
    }
  }

 private:
  using C = funcs::ComputeType<T>;

  // The part of a bin that lies in the tile.
  struct Piece {
    Interval rows;
    Interval columns;
    int box;
    double share;
  };

  void FindPieces(int row, int column) {
    pieces_.clear();
    int64_t cells = 0;
    for (const int box : boxes_) {
      const auto cells_of = [&](int axis, int bin) {
        const Interval taps = table_[box].bins[axis][bin];
        const int first = taps.count() > 0 ? table_[box].taps[axis][taps.begin].cell : 0;
        return Interval{first, first + taps.count()};
      };
      const Interval rows = cells_of(0, row);
      const Interval columns = cells_of(1, column);
      const Piece piece = {rows.Within(tile_.cells[0]), columns.Within(tile_.cells[1]), box,
                           1 / (static_cast<double>(rows.count()) * columns.count())};
      if (piece.rows.count() == 0 || piece.columns.count() == 0) continue;
      pieces_.push_back(piece);
      cells += int64_t{piece.rows.count()} * piece.columns.count();
    }
    if (2 * cells < tile_.cell_count()) {
      touched_ = pieces_;
    } else {
      touched_ = {{tile_.cells[0], tile_.cells[1], 0, 0}};
    }
  }

  template <typename Visit>
  void ForEachCell(const Piece piece, const Visit& visit) {
    const int left = tile_.cells[1].begin;
    for (int y = piece.rows.begin; y < piece.rows.end; ++y) {
      double* const line = &sums_[int64_t{y - tile_.cells[0].begin} * tile_.cells[1].count()];
      for (int x = piece.columns.begin; x < piece.columns.end; ++x) visit(y, x, line[x - left]);
    }
  }

  const funcs::RoiJob& job_;
  const Finder& finder_;
  const Table& table_;
  funcs::RoiTile tile_ = {};
  std::vector<int> boxes_;
  std::vector<Piece> pieces_;
  std::vector<Piece> touched_;
  // Zeros between planes.
  std::vector<double> sums_;
};

template <typename T>
void Spread(const CPUContext& context, const funcs::RoiJob& job, const DenseTensor& x_grad) {
  const typename PlaneSums<T>::Table table(context, job);
  funcs::Zero(context, x_grad);
  if (x_grad.numel() == 0) return;
  const bool acts_large = funcs::Routing(context.route_probe()).act_large();
  const auto tiling =
      funcs::RoiTiling::InBands(job, acts_large ? funcs::kProbeTileCells : kGradientTileBytes / 64);
  const TileBoxes finder(job, table, tiling);
  const double cells = table.reads() + 4.0 * job.boxes * job.bins();
  ParallelByTraffic(context, tiling.count() * job.bins(), GroupTraffic(cells, job.channels),
                    [&](int64_t begin, int64_t end) {
                      PlaneSums<T> sums(job, finder, tiling);
                      for (int64_t item = begin; item < end; ++item) {
                        const auto bin = static_cast<int>(item % job.bins());
                        if (item == begin || bin == 0)
                          sums.MoveTo(tiling.At(job, item / job.bins()));
                        sums.Write(bin);
                      }
                    });
}

}  // namespace
}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

void SpreadAverages(const CPUContext& context, const RoiJob& job, const DenseTensor& x_grad) {
  VisitFloating(job.dtype,
                [&]<typename T>(std::type_identity<T>) { cpu::Spread<T>(context, job, x_grad); });
}

}  // namespace phi::inline v1::funcs
