#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "tests/harness/kernel_test.h"

namespace phi::test {

// What an op that only moves elements does: for each of the result's, the input's that it is.
struct Selection {
  static constexpr int64_t kNone = -1;

  // source(index) turns an index of `out` into one of `in`, which may lie outside it.
  Selection(const DDim& in, const DDim& out, const std::function<DDim(DDim)>& source);

  // `blank` gives those that come from nowhere.
  Array Of(const Array& x, const Scalar& blank = 0) const;
  std::vector<int64_t> GradientOf(const std::vector<int64_t>& out_grad) const;

  DDim in;
  DDim out;
  std::vector<int64_t> sources;
};

// Whole numbers in any dtype. Integers wrap, and a complex number is v - 2vi.
Array WholeNumbers(DataType dtype, const DDim& dims, const std::vector<int64_t>& values);

class MoveTest : public KernelTest {
 protected:
  // Every dtype in turn.
  DataType NextDtype() { return kAllDataTypes[turn_++ % kAllDataTypes.size()]; }
  DDim DrawShape(int rank, int64_t longest = 5);
  // Small, so that their sums are exact.
  std::vector<int64_t> DrawTerms(int64_t count);

  // `call` must give each output what is expected of it, on every route, and touch nothing else.
  void ExpectOutputs(const std::vector<Array>& expected, std::span<const Layout> layouts,
                     const std::function<void(const std::vector<DenseTensor*>&)>& call);
  void ExpectOutput(const Array& expected, Layout layout,
                    const std::function<void(DenseTensor*)>& call);

  // Checks `op`, and NAME_grad. Both take `more` after x, and the gradient takes x if `needs_x`.
  void ExpectSelects(const std::string& op, const Selection& selection,
                     const std::vector<Attribute>& attributes, bool needs_x,
                     const std::vector<KernelContext::Input>& more = {}, const Scalar& blank = 0);

  int64_t CountRoute(std::string_view route);

 private:
  size_t turn_ = 0;
};

}  // namespace phi::test
