#include "phi/core/overlap.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

namespace phi::inline v1 {
namespace {

// Decides whether sum(stride[i] * k[i]) can equal a target, with each k[i] in [0, steps[i]].
class StrideEquation {
 public:
  void Add(int64_t stride, int64_t steps) {
    if (stride == 0 || steps == 0) return;
    for (int i = 0; i < count_; ++i) {
      if (terms_[i].stride != stride) continue;
      terms_[i].steps += steps;
      return;
    }
    terms_[count_++] = {stride, steps};
  }

  bool MayReach(int64_t target) {
    std::sort(terms_.begin(), terms_.begin() + count_,
              [](const Term& a, const Term& b) { return a.stride > b.stride; });
    for (int i = count_ - 1; i >= 0; --i) {
      reach_[i] = reach_[i + 1] + terms_[i].stride * terms_[i].steps;
      divisor_[i] = std::gcd(divisor_[i + 1], terms_[i].stride);
    }
    return Search(0, target);
  }

 private:
  struct Term {
    int64_t stride;
    int64_t steps;
  };
  static constexpr int kMaxTerms = 2 * kMaxRank + 1;

  bool Search(int term, int64_t target) {
    if (target == 0 || --budget_ < 0) return true;
    if (target < 0 || target > reach_[term] || target % divisor_[term] != 0) return false;
    const auto [stride, steps] = terms_[term];
    for (int64_t k = std::min(steps, target / stride);
         k >= 0 && target - k * stride <= reach_[term + 1]; --k) {
      if (Search(term + 1, target - k * stride)) return true;
    }
    return false;
  }

  std::array<Term, kMaxTerms> terms_ = {};
  std::array<int64_t, kMaxTerms + 1> reach_ = {};
  std::array<int64_t, kMaxTerms + 1> divisor_ = {};
  int count_ = 0;
  int budget_ = 1 << 14;
};

}  // namespace

ByteRange ByteRangeOf(const DenseTensor& tensor) {
  if (!tensor.initialized() || tensor.numel() == 0) return {};
  const OffsetRange range = OffsetRangeOf(tensor.dims(), tensor.strides());
  const auto address = reinterpret_cast<int64_t>(tensor.data());
  const int width = SizeOf(tensor.dtype());
  return {address + range.low * width, address + (range.high + 1) * width};
}

bool Overlaps(const DenseTensor& a, const DenseTensor& b) {
  const ByteRange in_a = ByteRangeOf(a);
  const ByteRange in_b = ByteRangeOf(b);
  if (in_a.begin >= in_b.end || in_b.begin >= in_a.end) return false;
  // Count up from a's first byte and down from b's last: they overlap if the two can meet.
  StrideEquation equation;
  for (const DenseTensor* tensor : {&a, &b}) {
    const int width = SizeOf(tensor->dtype());
    equation.Add(1, width - 1);
    for (int axis = 0; axis < tensor->dims().size(); ++axis) {
      equation.Add(std::abs(tensor->strides()[axis]) * width, tensor->dims()[axis] - 1);
    }
  }
  return equation.MayReach(in_b.end - 1 - in_a.begin);
}

bool OverlapsItself(const DenseTensor& tensor) {
  if (tensor.is_contiguous()) return false;
  // Two indices first differ on some axis, by 1 or more; on later axes they differ freely.
  const DDim& dims = tensor.dims();
  for (int first = 0; first < dims.size(); ++first) {
    if (dims[first] == 1) continue;
    StrideEquation equation;
    equation.Add(std::abs(tensor.strides()[first]), dims[first] - 2);
    int64_t target = -std::abs(tensor.strides()[first]);
    for (int axis = first + 1; axis < dims.size(); ++axis) {
      equation.Add(std::abs(tensor.strides()[axis]), 2 * (dims[axis] - 1));
      target += std::abs(tensor.strides()[axis]) * (dims[axis] - 1);
    }
    if (equation.MayReach(target)) return true;
  }
  return false;
}

bool IsSameView(const DenseTensor& a, const DenseTensor& b) {
  if (a.data() != b.data() || SizeOf(a.dtype()) != SizeOf(b.dtype()) || a.dims() != b.dims()) {
    return false;
  }
  for (int axis = 0; axis < a.dims().size(); ++axis) {
    if (a.dims()[axis] > 1 && a.strides()[axis] != b.strides()[axis]) return false;
  }
  return true;
}

}  // namespace phi::inline v1
