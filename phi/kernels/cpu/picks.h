#pragma once

#include <memory>
#include <span>

#include "phi/kernels/funcs/gather_job.h"

// What is done to a list of indices before its rows are moved or summed.
namespace phi::inline v1::cpu {

// Throws at the first that is bad.
void CheckPicks(const CPUContext& context, const funcs::Picks& picks);

// A stable counting sort makes the picks of each row a range of `order`.
class SortedPicks {
 public:
  SortedPicks(const CPUContext& context, const funcs::Picks& picks);

  funcs::Ranges ranges() const {
    return funcs::Ranges::Between(boundaries_.data(), std::ssize(boundaries_) - 1,
                                  std::ssize(order_));
  }
  std::span<const int32_t> order() const { return order_; }

 private:
  std::shared_ptr<void> memory_;
  std::span<int32_t> order_;
  std::span<int32_t> boundaries_;
};

}  // namespace phi::inline v1::cpu
