#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace phi::inline v1::cpu {

// The numbers below `count` by their keys, which are below `keys`. Those of one key rise.
class Buckets {
 public:
  Buckets() = default;
  template <typename KeyOf>
  Buckets(int count, int64_t keys, const KeyOf& key_of) : order_(count), starts_(keys + 2) {
    for (int i = 0; i < count; ++i) ++starts_[key_of(i) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (int i = 0; i < count; ++i) order_[starts_[key_of(i) + 1]++] = i;
  }

  const std::vector<int>& order() const { return order_; }
  std::span<const int> Of(int64_t first_key, int64_t last_key) const {
    return {order_.data() + starts_[first_key], order_.data() + starts_[last_key + 1]};
  }

 private:
  std::vector<int> order_;
  std::vector<int> starts_;
};

}  // namespace phi::inline v1::cpu
