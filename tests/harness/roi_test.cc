#include "tests/harness/roi_test.h"

#include <algorithm>
#include <deque>
#include "tests/harness/reduce_reference.h"

namespace phi::test {
namespace {

struct Shape {
  DDim map;
  std::array<int, 2> pooled;
  int boxes;
};

const std::vector<Shape> kShapes = {
    {{2, 16, 9, 11}, {3, 2}, 12},   // One full group of channels.
    {{1, 3, 17, 20}, {7, 7}, 9},    // Too few for one.
    {{3, 37, 6, 18}, {2, 3}, 8},    // A group and a warp that are not full.
    {{1, 21, 9, 7}, {3, 5}, 6},     // A last pack that is not full.
    {{1, 272, 9, 3}, {2, 2}, 6},    // Several blocks of them.
    {{1, 2, 3, 300}, {1, 1}, 10},   // More taps than a table holds.
    {{1, 1, 290, 2}, {9, 1}, 10},   // More rows of tiles than of marks.
    {{1, 1, 12, 13}, {11, 37}, 4},  // More bins than one stage holds.
    {{40, 1, 2, 3}, {1, 2}, 30},    // More images than rows of marks.
    {{1, 8, 5, 5}, {2, 1}, 600},    // A crowd.
    {{2, 4, 1, 1}, {2, 2}, 5},     {{2, 4, 0, 3}, {2, 2}, 3}, {{2, 0, 3, 3}, {2, 2}, 3},
    {{2, 4, 3, 3}, {2, 2}, 0},     {{0, 4, 3, 3}, {2, 2}, 0},
};

// It has no boxes yet.
RoiCase CallOf(const std::string& op, const Shape& shape, float scale) {
  RoiCase call = {op, {shape.map}, {scale}, shape.pooled};
  if (op == "psroi_pool") {
    for (int& side : call.pooled) side = std::min(side, 3);
    call.maps[0][1] = std::min<int64_t>(shape.map[1], 37) * call.pooled[0] * call.pooled[1];
  } else if (op == "multilevel_roi_align") {
    call.scales = {1, 0.5, 0.25};
    for (const int64_t step : {2, 4})
      call.maps.push_back(
          {shape.map[0], shape.map[1], shape.map[2] / step + 1, shape.map[3] / step + 1});
  }
  return call;
}

bool TakesScores(const RoiCase& call) { return call.op == "roi_align" || call.op == "roi_pool"; }

double LargestOf(const Numbers& numbers) {
  long double largest = 1;
  for (const long double number : numbers) {
    if (std::isfinite(number)) largest = std::max(largest, std::abs(number));
  }
  return static_cast<double>(largest);
}

// An output, and what it must hold after each call.
class Expected {
 public:
  Expected(TestTensor tensor, Numbers numbers, double scale)
      : tensor_(std::move(tensor)), numbers_(std::move(numbers)), scale_(scale) {}

  DenseTensor* Reset() {
    tensor_.Restore();
    return &tensor_.tensor();
  }

  testing::AssertionResult IsMet(const DeviceContext& context) {
    const Array found = ReadArray(context, tensor_.tensor());
    if (found == passed_) return testing::AssertionSuccess();
    if (auto close = IsClose(found, numbers_, scale_); !close) return close;
    passed_ = found;
    return tensor_.Holds(found);
  }

 private:
  TestTensor tensor_;
  Numbers numbers_;
  double scale_;
  std::optional<Array> passed_;
};

}  // namespace

RoiBox RoiTest::DrawBox(const RoiCase& call) {
  RoiBox box = {static_cast<int>(Draw(0, call.maps[0][0] - 1)), {}};
  const int64_t kind = Draw(0, 9);
  // Coarse steps put samples on the edges of cells and of the map.
  const int64_t steps = Draw(0, 1) == 0 ? 2 : 64;
  for (const int axis : {0, 1}) {
    const int64_t size = (call.maps[0][3 - axis] + 1) * steps;
    const int64_t start = kind < 5 ? Draw(0, size / 2) : Draw(-size, size + size / 4);
    const int64_t length = kind == 0   ? Draw(0, steps)
                           : kind == 5 ? Draw(-size, 0)
                                       : Draw(0, kind == 6 ? 5 * size : size);
    box.corners[axis] = static_cast<float>(static_cast<double>(start) / static_cast<double>(steps) /
                                           call.scales[0]);
    box.corners[2 + axis] = static_cast<float>(static_cast<double>(start + length) /
                                               static_cast<double>(steps) / call.scales[0]);
  }
  return box;
}

DenseTensor RoiTest::Boxes(const std::vector<std::vector<double>>& rows, DataType dtype) {
  const int64_t width = rows.empty() ? 4 : std::ssize(rows[0]);
  const Array values = Array::Generate(dtype, {std::ssize(rows), width},
                                       [&](int64_t i) { return rows[i / width][i % width]; });
  return Make(values, kOutputLayouts[Draw(0, kOutputLayouts.size() - 1)]).tensor();
}

void RoiTest::GiveBoxes(const RoiCase& call, Operands* operands) {
  const bool names_images = !std::ranges::is_sorted(call.boxes, {}, &RoiBox::image);
  std::vector<std::vector<double>> rows;
  for (const RoiBox& box : call.boxes) {
    auto& row = rows.emplace_back(box.corners.begin(), box.corners.end());
    if (names_images) row.insert(row.begin(), box.image);
  }
  operands->boxes = Boxes(rows, Draw(0, 1) == 0 ? DataType::FLOAT32 : DataType::FLOAT64);
  if (names_images || (call.maps[0][0] == 1 && Draw(0, 1) == 0)) return;
  const Array counts = Array::Generate(
      Draw(0, 1) == 0 ? DataType::INT32 : DataType::INT64, {call.maps[0][0]},
      [&](int64_t image) { return std::ranges::count(call.boxes, image, &RoiBox::image); });
  operands->boxes_num = Make(counts, Layout::kSpread).tensor();
}

std::vector<Attribute> RoiTest::AttributesOf(const RoiCase& call) {
  const auto [height, width] = call.pooled;
  if (call.op == "roi_align") return {height, width, call.scales[0], call.ratio, call.aligned};
  if (call.op == "roi_pool") return {height, width, call.scales[0]};
  if (call.op == "psroi_pool")
    return {height, width, static_cast<int>(call.PooledShape()[1]), call.scales[0]};
  return {height, width, call.scales, call.ratio, call.aligned, kCanonicalScale, 1};
}

std::vector<KernelContext::Input> RoiTest::InputsOf(const RoiCase& call, const Operands& operands,
                                                    const std::vector<const DenseTensor*>& more) {
  std::vector<KernelContext::Input> inputs = {operands.x[0], &operands.boxes,
                                              operands.boxes_num ? &*operands.boxes_num : nullptr};
  if (call.op == "multilevel_roi_align") inputs[0] = operands.x;
  inputs.insert(inputs.end(), more.begin(), more.end());
  if (TakesScores(call)) inputs.emplace_back(operands.scores ? &*operands.scores : nullptr);
  return inputs;
}

void RoiTest::ExpectMatches(const RoiCase& call, DataType dtype, Layout layout) {
  const auto draw_layout = [&] {
    return Draw(0, 2) > 0 && layout != Layout::kBroadcast
               ? layout
               : kOutputLayouts[Draw(0, kOutputLayouts.size() - 1)];
  };
  const bool is_max = call.op == "roi_pool";
  const DDim pooled = call.PooledShape();
  Operands operands;
  GiveBoxes(call, &operands);
  Numbers scores;
  if (TakesScores(call) && Draw(0, 1) == 0) {
    const Array values =
        DrawTerms("sum", Draw(0, 1) == 0 ? dtype : DataType::FLOAT32,
                  Draw(0, 1) == 0 ? DDim({pooled[0]}) : DDim({pooled[0], 1}), false, random());
    operands.scores = Make(values, Layout::kSpread).tensor();
    scores = NumbersOf(values);
  }
  std::deque<TestTensor> x;
  std::vector<Numbers> x_values;
  for (const DDim& dims : call.maps) {
    x.push_back(Make(DrawTerms("sum", dtype, dims, is_max && scores.empty(), random()), layout));
    operands.x.push_back(&x.back().tensor());
    x_values.push_back(NumbersOf(x.back().values()));
  }
  const TestTensor out_grad = Make(DrawTerms("sum", dtype, pooled, false, random()), draw_layout());
  const RoiResults results = RoiReference(call, x_values, scores, NumbersOf(out_grad.values()));

  std::deque<Expected> outputs;
  const auto expect = [&](DataType type, const DDim& dims, const Numbers& numbers, double terms) {
    const Layout order = dims.size() == 4 ? draw_layout() : Layout::kSpread;
    return &outputs.emplace_back(
        Make(type, dims, order), numbers,
        std::max(terms, LargestOf(numbers)) * (dtype == DataType::FLOAT64 ? 64 : 1));
  };
  Expected* out = expect(dtype, pooled, results.out, 40);
  Expected* arg_max = is_max ? expect(DataType::INT32, pooled, results.arg_max, 0) : nullptr;
  std::vector<Expected*> x_grad;
  x_grad.reserve(x.size());
  for (size_t level = 0; level < x.size(); ++level)
    x_grad.push_back(expect(dtype, call.maps[level], results.x_grad[level], 40));
  Expected* scores_grad =
      operands.scores
          ? expect(operands.scores->dtype(), operands.scores->dims(), results.scores_grad, 400)
          : nullptr;

  std::vector<std::string_view> routes = {"direct", "packed"};
  if (on_gpu()) routes.insert(routes.end(), {"sparse", "by_channel", "districts"});
  ForEachVariant(routes, [&] {
    std::vector<KernelContext::Output> pooling = {out->Reset()};
    std::vector<const DenseTensor*> more = {&out_grad.tensor()};
    if (is_max) {
      more.insert(more.begin(), arg_max->Reset());
      pooling.emplace_back(arg_max->Reset());
    }
    Call(call.op, dtype, InputsOf(call, operands, {}), AttributesOf(call), pooling);

    std::vector<DenseTensor*> levels;
    levels.reserve(x.size());
    for (Expected* level : x_grad) levels.push_back(level->Reset());
    std::vector<KernelContext::Output> gradients = {levels[0]};
    if (call.op == "multilevel_roi_align") gradients[0] = levels;
    if (TakesScores(call))
      gradients.emplace_back(scores_grad != nullptr ? scores_grad->Reset() : nullptr);
    Call(call.op + "_grad", dtype, InputsOf(call, operands, more), AttributesOf(call), gradients);
    for (size_t i = 0; i < outputs.size(); ++i)
      ASSERT_TRUE(outputs[i].IsMet(context())) << "in output " << i;
  });
}

void RoiTest::ExpectMatchesReference(const std::string& op) {
  const std::vector<DataType> dtypes = DataTypesOf(op);
  std::vector<Shape> shapes = kShapes;
  for (int drawn = 0; drawn < 6; ++drawn) {
    shapes.push_back({{Draw(1, 3), Draw(1, 5) * (drawn % 2 == 0 ? 8 : 1), Draw(1, 20), Draw(1, 20)},
                      {static_cast<int>(Draw(1, 6)), static_cast<int>(Draw(1, 6))},
                      static_cast<int>(Draw(1, 10))});
  }
  int64_t turn = Draw(0, 99);
  for (const Shape& shape : shapes) {
    RoiCase call = CallOf(op, shape, std::array{1.0F, 0.25F, 0.3F}[Draw(0, 2)]);
    call.ratio = std::array{-1, 0, 1, 2, 2, 5}[Draw(0, 5)];
    call.aligned = Draw(0, 1) == 0;
    while (std::ssize(call.boxes) < shape.boxes) call.boxes.push_back(DrawBox(call));
    if (Draw(0, 1) == 0) std::ranges::sort(call.boxes, {}, &RoiBox::image);
    for (const Layout layout :
         {Layout::kChannelsLast, kInputLayouts[Draw(0, 1) * Draw(0, kInputLayouts.size() - 1)]}) {
      const DataType dtype = dtypes[turn++ % dtypes.size()];
      SCOPED_TRACE(Format("%s of shape %s in layout %d, to %s, ratio %d, aligned %d", dtype,
                          call.maps[0], static_cast<int>(layout), call.PooledShape(), call.ratio,
                          call.aligned));
      ExpectMatches(call, dtype, layout);
      if (HasFailure()) return;
    }
    turn += Draw(0, 1);
  }
}

void RoiTest::ExpectMatchesOnALargeMap(const std::string& op) {
  const Shape shape = {{2, 1, 150, 270}, {2, 1}, 500};
  RoiCase call = CallOf(op, shape, 1);
  while (std::ssize(call.boxes) < shape.boxes) {
    RoiBox& box = call.boxes.emplace_back(static_cast<int>(Draw(0, 1)));
    for (const int axis : {0, 1}) {
      box.corners[axis] = static_cast<double>(Draw(-20, shape.map[3 - axis]));
      box.corners[2 + axis] = box.corners[axis] + static_cast<double>(Draw(0, 1 << Draw(1, 8)));
    }
  }
  ExpectMatches(call, DataType::FLOAT32, Layout::kContiguous);
}

}  // namespace phi::test
