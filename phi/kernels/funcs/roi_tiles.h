#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/roi_job.h"

// The gradient of a map is cut into tiles, each with one owner, so it needs no atomics.
namespace phi::inline v1::funcs {

// The size of a tile when a RouteProbe asks small tensors to act large.
inline constexpr int kProbeTileCells = 24;

struct alignas(16) Rectangle {
  static PHI_INLINE Rectangle Of(Interval rows, Interval columns) {
    return {static_cast<uint32_t>(rows.begin), static_cast<uint32_t>(columns.begin),
            static_cast<uint32_t>(rows.count()), static_cast<uint32_t>(columns.count())};
  }

  uint32_t top;
  uint32_t left;
  uint32_t height;
  uint32_t width;
};

// The cell that an arg_max names. One that is negative gets a row or a column outside every map.
class NamedCell {
 public:
  PHI_INLINE NamedCell(int arg_max, const Divisor& map_width)
      : is_named_(arg_max != -1), column_(arg_max), row_(map_width.Split(column_)) {}

  PHI_INLINE bool IsIn(const Rectangle& cells) const {
    return ((row_ - cells.top < cells.height) & (column_ - cells.left < cells.width)) != 0;
  }
  PHI_INLINE bool IsIn(Interval rows, Interval columns) const {
    const auto row = static_cast<int>(row_);
    const auto column = static_cast<int>(column_);
    return ((row >= rows.begin) & (row < rows.end) & (column >= columns.begin) &
            (column < columns.end)) != 0;
  }
  PHI_INLINE bool StraysFrom(const Rectangle& bin) const { return (is_named_ & !IsIn(bin)) != 0; }
  // Counted in rows of `pitch`.
  PHI_INLINE uint32_t NumberIn(const Rectangle& cells, uint32_t pitch) const {
    return (row_ - cells.top) * pitch + (column_ - cells.left);
  }

 private:
  bool is_named_;
  uint32_t column_;
  uint32_t row_;
};

struct RoiTile {
  PHI_INLINE int cell_count() const { return cells[0].count() * cells[1].count(); }

  PHI_INLINE Interval BinsReaching(const RoiJob& job, const PlacedBox& box, int axis) const {
    return job.BinsOf(box, axis).Reaching(cells[axis]);
  }

  bool Meets(const std::array<Interval, 2>& footprint) const {
    return footprint[0].Meets(cells[0]) && footprint[1].Meets(cells[1]);
  }
  PHI_INLINE Rectangle rectangle() const { return Rectangle::Of(cells[0], cells[1]); }

  int level;
  int image;
  // Its place among the map's tiles, and its cells.
  int index[2];
  Interval cells[2];
};

class RoiTiling {
 public:
  RoiTiling() = default;
  RoiTiling(const RoiJob& job, int height, int width) : side_{height, width} {
    for (int i = 0; i < job.level_count; ++i) {
      starts_[i] = count_;
      count_ += int64_t{job.images} * Along(job.levels[i], 0) * Along(job.levels[i], 1);
    }
  }

  // Tiles of at most `cells`, as wide as the map if that leaves them a few rows.
  static RoiTiling InBands(const RoiJob& job, int64_t cells) {
    constexpr int64_t kFewestRows = 8;
    const int64_t size[2] = {job.Longest(0), job.Longest(1)};
    const int64_t width = Evenly(size[1], cells / std::min(size[0], kFewestRows));
    return {job, static_cast<int>(Evenly(size[0], cells / width)), static_cast<int>(width)};
  }

  PHI_INLINE int64_t count() const { return count_; }
  PHI_INLINE int side(int axis) const { return side_[axis]; }
  PHI_INLINE int most_cells() const { return side_[0] * side_[1]; }

  PHI_INLINE RoiTile At(const RoiJob& job, int64_t number) const {
    RoiTile tile = {};
    tile.level = job.level_count - 1;
    while (number < starts_[tile.level]) --tile.level;
    number -= starts_[tile.level];
    const RoiLevel& level = job.levels[tile.level];
    PHI_UNROLL
    for (int axis = 1; axis >= 0; --axis) {
      tile.index[axis] = static_cast<int>(number % Along(level, axis));
      number /= Along(level, axis);
      const int begin = tile.index[axis] * side_[axis];
      tile.cells[axis] = {
          begin, begin + side_[axis] < level.size[axis] ? begin + side_[axis] : level.size[axis]};
    }
    tile.image = static_cast<int>(number);
    return tile;
  }

  PHI_INLINE int64_t NumberOf(const RoiJob& job, int level, int image, int row, int column) const {
    const RoiLevel& map = job.levels[level];
    return starts_[level] + (int64_t{image} * Along(map, 0) + row) * Along(map, 1) + column;
  }

  // The rows or columns of tiles that a box may touch.
  PHI_INLINE Interval TilesUnder(const RoiJob& job, const PlacedBox& box, int axis) const {
    const Interval cells = job.BinsOf(box, axis).Footprint();
    if (cells.count() == 0) return {};
    return {cells.begin / side_[axis], (cells.end - 1) / side_[axis] + 1};
  }

 private:
  PHI_INLINE int Along(const RoiLevel& level, int axis) const {
    return (level.size[axis] + side_[axis] - 1) / side_[axis];
  }

  int side_[2] = {};
  int64_t starts_[kMaxRoiLevels] = {};
  int64_t count_ = 0;
};

}  // namespace phi::inline v1::funcs
