#include "tests/harness/move_test.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "phi/kernels/funcs/copy_job.h"

namespace phi::test {

Selection::Selection(const DDim& in, const DDim& out, const std::function<DDim(DDim)>& source)
    : in(in), out(out), sources(product(out)) {
  for (int64_t flat = 0; flat < std::ssize(sources); ++flat) {
    DDim index = out;
    for (int64_t rest = flat, axis = out.size() - 1; axis >= 0; --axis) {
      index[static_cast<int>(axis)] = rest % out[static_cast<int>(axis)];
      rest /= out[static_cast<int>(axis)];
    }
    const DDim from = source(index);
    int64_t& found = sources[flat];
    for (int axis = 0; axis < in.size() && found != kNone; ++axis)
      found = from[axis] >= 0 && from[axis] < in[axis] ? found * in[axis] + from[axis] : kNone;
  }
}

Array Selection::Of(const Array& x, const Scalar& blank) const {
  const Array filler = Array::Generate(x.dtype, {}, [&](int64_t) { return blank; });
  Array result(x.dtype, out);
  for (int64_t i = 0; i < result.numel(); ++i)
    sources[i] != kNone ? result.CopyElement(i, x, sources[i]) : result.CopyElement(i, filler, 0);
  return result;
}

std::vector<int64_t> Selection::GradientOf(const std::vector<int64_t>& out_grad) const {
  std::vector<int64_t> sums(product(in));
  for (size_t i = 0; i < sources.size(); ++i) {
    if (sources[i] != kNone) sums[sources[i]] += out_grad[i];
  }
  return sums;
}

Array WholeNumbers(DataType dtype, const DDim& dims, const std::vector<int64_t>& values) {
  Array array(dtype, dims);
  VisitDataType(dtype, [&]<typename T>(std::type_identity<T>) {
    for (int64_t i = 0; i < array.numel(); ++i) {
      T element;
      if constexpr (kIsComplex<T>) {
        element =
            Scalar(complex128{static_cast<double>(values[i]), static_cast<double>(-2 * values[i])})
                .to<T>();
      } else {
        element = std::is_integral_v<T> ? static_cast<T>(values[i]) : Scalar(values[i]).to<T>();
      }
      std::memcpy(array.element(i), &element, sizeof(T));
    }
  });
  return array;
}

DDim MoveTest::DrawShape(int rank, int64_t longest) {
  DDim dims;
  while (dims.size() < rank) dims.push_back(Draw(0, 30) == 0 ? 0 : Draw(1, longest));
  return dims;
}

std::vector<int64_t> MoveTest::DrawTerms(int64_t count) {
  std::vector<int64_t> terms(count);
  for (int64_t& term : terms) term = Draw(0, 3);
  return terms;
}

void MoveTest::ExpectOutputs(const std::vector<Array>& expected, std::span<const Layout> layouts,
                             const std::function<void(const std::vector<DenseTensor*>&)>& call) {
  using namespace std::literals;
  namespace route = funcs::copy_route;
  std::deque<TestTensor> outputs;
  std::vector<DenseTensor*> pointers;
  pointers.reserve(expected.size());
  for (size_t i = 0; i < expected.size(); ++i)
    pointers.push_back(
        &outputs
             .emplace_back(Make(expected[i].dtype, expected[i].dims, layouts[i % layouts.size()]))
             .tensor());
  ForEachVariant(std::array{route::kInterleave, route::kRuns, route::kEigenBatch, route::kTile,
                            on_gpu() ? "counting"sv : "scatter"sv},
                 [&] {
                   for (TestTensor& output : outputs) output.Restore();
                   call(pointers);
                   for (size_t i = 0; i < expected.size(); ++i)
                     ASSERT_TRUE(outputs[i].Holds(expected[i])) << "in output " << i;
                 });
}

void MoveTest::ExpectOutput(const Array& expected, Layout layout,
                            const std::function<void(DenseTensor*)>& call) {
  ExpectOutputs({expected}, {&layout, 1},
                [&](const std::vector<DenseTensor*>& outputs) { call(outputs[0]); });
}

void MoveTest::ExpectSelects(const std::string& op, const Selection& selection,
                             const std::vector<Attribute>& attributes, bool needs_x,
                             const std::vector<KernelContext::Input>& more, const Scalar& blank) {
  if (HasFailure()) return;
  const DataType dtype = NextDtype();
  SCOPED_TRACE(Format("%s from %s to %s", dtype, selection.in, selection.out));
  const TestTensor x = Make(dtype, selection.in, DrawLayout());
  std::vector<KernelContext::Input> inputs = {&x.tensor()};
  inputs.insert(inputs.end(), more.begin(), more.end());
  ExpectOutput(selection.Of(x.values(), blank), DrawLayout(true),
               [&](DenseTensor* out) { Call(op, dtype, inputs, attributes, {out}); });

  const std::vector<int64_t> terms = DrawTerms(product(selection.out));
  const TestTensor out_grad = Make(WholeNumbers(dtype, selection.out, terms), DrawLayout(true));
  if (!needs_x) inputs.erase(inputs.begin());
  inputs.emplace_back(&out_grad.tensor());
  ExpectOutput(
      WholeNumbers(dtype, selection.in, selection.GradientOf(terms)), DrawLayout(true),
      [&](DenseTensor* x_grad) { Call(op + "_grad", dtype, inputs, attributes, {x_grad}); });
}

int64_t MoveTest::CountRoute(std::string_view route) {
  return std::ranges::count_if(probe().taken,
                               [&](const auto& taken) { return taken.route == route; });
}

}  // namespace phi::test
