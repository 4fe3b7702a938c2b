#include "tests/harness/roi_reference.h"

#include <algorithm>
#include <cmath>

namespace phi::test {
namespace {

// A cell of a plane, and its part in a bin.
struct Term {
  int64_t cell;
  double weight;
};

int LevelOf(const RoiCase& call, const std::array<double, 4>& box) {
  const double side = std::sqrt((box[2] - box[0]) * (box[3] - box[1]));
  const double lowest = -std::log2(call.scales.front());
  const double level = std::floor(1 + std::log2(side / kCanonicalScale) + 1e-6);
  if (call.maps.size() == 1 || std::isnan(level)) return 0;
  return static_cast<int>(std::clamp<double>(level, lowest, -std::log2(call.scales.back())) -
                          lowest);
}

std::vector<Term> Samples(const RoiCase& call, const std::array<double, 4>& box, int level,
                          std::array<int, 2> bin) {
  const std::array size = {call.maps[level][2], call.maps[level][3]};
  std::array<std::vector<double>, 2> places;
  for (const int axis : {0, 1}) {
    const double shift = call.aligned ? 0.5 : 0;
    const double start = box[1 - axis] * call.scales[level] - shift;
    const double side = box[3 - axis] * call.scales[level] - shift - start;
    const double length = (call.aligned ? side : std::max(side, 1.0)) / call.pooled[axis];
    const int grid = call.ratio > 0 ? call.ratio : static_cast<int>(std::ceil(length));
    for (int i = 0; i < grid; ++i)
      places[axis].push_back(start + bin[axis] * length + (i + 0.5) * length / grid);
  }
  std::vector<Term> terms;
  const auto count = static_cast<double>(places[0].size() * places[1].size());
  const auto height = static_cast<double>(size[0]);
  const auto width = static_cast<double>(size[1]);
  for (double y : places[0]) {
    if (y < -1 || y > height || size[0] * size[1] == 0) continue;
    y = std::clamp(y, 0.0, height - 1);
    for (double x : places[1]) {
      if (x < -1 || x > width) continue;
      x = std::clamp(x, 0.0, width - 1);
      for (const double row : {std::floor(y), std::floor(y) + 1}) {
        for (const double column : {std::floor(x), std::floor(x) + 1}) {
          terms.push_back({static_cast<int64_t>(std::min(row, height - 1) * width +
                                                std::min(column, width - 1)),
                           (1 - std::abs(y - row)) * (1 - std::abs(x - column)) / count});
        }
      }
    }
  }
  return terms;
}

std::vector<Term> Cells(const RoiCase& call, const std::array<double, 4>& box,
                        std::array<int, 2> bin) {
  std::array<int64_t, 2> begin;
  std::array<int64_t, 2> end;
  const double scale = call.scales[0];
  for (const int axis : {0, 1}) {
    const int64_t pooled = call.pooled[axis];
    if (call.op == "roi_pool") {
      const int64_t start = std::llround(box[1 - axis] * scale);
      const int64_t side = std::max<int64_t>(std::llround(box[3 - axis] * scale) - start + 1, 1);
      begin[axis] = start + bin[axis] * side / pooled;
      end[axis] = start + ((bin[axis] + 1) * side + pooled - 1) / pooled;
    } else {
      const long double start = std::round(box[1 - axis]) * scale;
      const long double side = std::max((std::round(box[3 - axis]) + 1) * scale - start, 0.1L);
      begin[axis] = std::llround(std::floor(start + bin[axis] * side / pooled));
      end[axis] = std::llround(std::ceil(start + (bin[axis] + 1) * side / pooled));
    }
    begin[axis] = std::max<int64_t>(begin[axis], 0);
    end[axis] = std::min(end[axis], call.maps[0][2 + axis]);
  }
  std::vector<Term> terms;
  for (int64_t y = begin[0]; y < end[0]; ++y) {
    for (int64_t x = begin[1]; x < end[1]; ++x)
      terms.push_back({y * call.maps[0][3] + x,
                       1 / static_cast<double>((end[0] - begin[0]) * (end[1] - begin[1]))});
  }
  return terms;
}

// The first NaN, or the first of the largest.
std::vector<Term> Largest(const std::vector<Term>& terms, const long double* plane) {
  if (terms.empty()) return {};
  const auto largest = std::ranges::max_element(terms, [&](Term a, Term b) {
    return !std::isnan(plane[a.cell]) && !(plane[a.cell] >= plane[b.cell]);
  });
  return {{largest->cell, 1}};
}

}  // namespace

DDim RoiCase::PooledShape() const {
  return {std::ssize(boxes), maps[0][1] / (op == "psroi_pool" ? pooled[0] * pooled[1] : 1),
          pooled[0], pooled[1]};
}

RoiResults RoiReference(const RoiCase& call, const std::vector<Numbers>& x, const Numbers& scores,
                        const Numbers& out_grad) {
  const int64_t channels = call.PooledShape()[1];
  const int bins = call.pooled[0] * call.pooled[1];
  RoiResults results = {
      Numbers(out_grad.size()), Numbers(out_grad.size()), {}, Numbers(call.boxes.size())};
  for (const Numbers& level : x) results.x_grad.emplace_back(level.size());
  for (int64_t box = 0; box < std::ssize(call.boxes); ++box) {
    const auto [image, corners] = call.boxes[box];
    const int level = LevelOf(call, corners);
    const DDim& dims = call.maps[level];
    const long double score = scores.empty() ? 1 : scores[box];
    for (int bin = 0; bin < bins; ++bin) {
      const std::array place = {bin / call.pooled[1], bin % call.pooled[1]};
      const auto all = call.op.ends_with("align") ? Samples(call, corners, level, place)
                                                  : Cells(call, corners, place);
      for (int64_t channel = 0; channel < channels; ++channel) {
        const int64_t plane =
            (image * dims[1] + (call.op == "psroi_pool" ? channel * bins + bin : channel)) *
            dims[2] * dims[3];
        const int64_t at = (box * channels + channel) * bins + bin;
        results.arg_max[at] = -1;
        for (const auto [cell, weight] :
             call.op == "roi_pool" ? Largest(all, x[level].data() + plane) : all) {
          results.out[at] += weight * x[level][plane + cell] * score;
          results.arg_max[at] = static_cast<long double>(cell);
          results.x_grad[level][plane + cell] += weight * out_grad[at] * score;
          results.scores_grad[box] += weight * x[level][plane + cell] * out_grad[at];
        }
      }
    }
  }
  return results;
}

}  // namespace phi::test
