#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/harness/numbers.h"

// What the ops on regions give, one sample or cell at a time.
namespace phi::test {

struct RoiBox {
  int image;
  // x1, y1, x2, y2.
  std::array<double, 4> corners;
};

struct RoiCase {
  DDim PooledShape() const;

  // roi_align, roi_pool, psroi_pool or multilevel_roi_align.
  std::string op;
  std::vector<DDim> maps;
  std::vector<float> scales;
  std::array<int, 2> pooled;
  int ratio = -1;
  bool aligned = false;
  std::vector<RoiBox> boxes = {};
};

struct RoiResults {
  Numbers out;
  Numbers arg_max;
  std::vector<Numbers> x_grad;
  Numbers scores_grad;
};

// For a pyramid, the canonical box has this side and lies on level 1.
inline constexpr float kCanonicalScale = 12;

RoiResults RoiReference(const RoiCase& call, const std::vector<Numbers>& x, const Numbers& scores,
                        const Numbers& out_grad);

}  // namespace phi::test
