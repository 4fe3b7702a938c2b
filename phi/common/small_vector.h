#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace phi::inline v1 {

// A list of plain values that stays off the heap up to kInline of them.
template <typename T, size_t kInline>
class SmallVector {
 public:
  SmallVector() = default;
  SmallVector(const SmallVector& other) { Append(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this == &other) return *this;
    size_ = 0;
    Append(other);
    return *this;
  }
  ~SmallVector() = default;

  void push_back(const T& value) {
    if (size_ < kInline) {
      inline_[size_] = value;
    } else {
      if (size_ == kInline) spilled_.assign(inline_.begin(), inline_.end());
      spilled_.push_back(value);
    }
    ++size_;
  }

  template <typename Range>
  void Append(const Range& values) {
    for (const auto& value : values) push_back(value);
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return size_ <= kInline ? inline_.data() : spilled_.data(); }
  const T* begin() const { return size_ <= kInline ? inline_.data() : spilled_.data(); }
  T* end() { return begin() + size_; }
  const T* end() const { return begin() + size_; }
  T& operator[](size_t index) { return begin()[index]; }
  const T& operator[](size_t index) const { return begin()[index]; }

 private:
  std::array<T, kInline> inline_;
  std::vector<T> spilled_;
  size_t size_ = 0;
};

}  // namespace phi::inline v1
