#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "phi/common/errors.h"

namespace phi::inline v1 {

inline constexpr int kMaxRank = 12;

// One integer an axis: a shape, or its strides.
class DDim {
 public:
  DDim() = default;
  DDim(std::initializer_list<int64_t> values) : DDim(std::span(values.begin(), values.size())) {}
  explicit DDim(std::span<const int64_t> values) {
    CheckRank(values.size());
    for (const int64_t value : values) values_[size_++] = value;
  }

  static DDim Filled(int rank, int64_t value) {
    CheckRank(rank);
    DDim dims;
    dims.values_.fill(value);
    dims.size_ = rank;
    return dims;
  }

  int size() const { return size_; }
  int64_t& operator[](int axis) { return values_[axis]; }
  int64_t operator[](int axis) const { return values_[axis]; }
  int64_t at(int axis) const {
    PADDLE_ENFORCE(axis >= 0 && axis < size_,
                   errors::OutOfRange("axis %d is outside the shape %s", axis, *this));
    return values_[axis];
  }
  const int64_t* Get() const { return values_.data(); }
  const int64_t* begin() const { return values_.data(); }
  const int64_t* end() const { return values_.data() + size_; }
  std::string to_str() const { return Format("%s", *this); }

  void push_back(int64_t value) {
    CheckRank(size_ + 1);
    values_[size_++] = value;
  }

  // The same with one more axis, or one less.
  DDim With(int axis, int64_t value) const {
    DDim more = *this;
    more.push_back(value);
    std::rotate(&more[axis], &more[size_], &more[size_] + 1);
    return more;
  }
  DDim Without(int axis) const {
    DDim fewer = *this;
    std::copy(begin() + axis + 1, end(), &fewer[axis]);
    --fewer.size_;
    return fewer;
  }
  DDim Picked(DDim axes) const {
    for (int i = 0; i < axes.size_; ++i) axes[i] = values_[axes[i]];
    return axes;
  }

  bool operator==(const DDim& other) const {
    bool same = size_ == other.size_;
    for (int axis = 0; same && axis < size_; ++axis) same = values_[axis] == other.values_[axis];
    return same;
  }

 private:
  static void CheckRank(size_t rank) {
    PADDLE_ENFORCE_LE(
        rank, size_t{kMaxRank},
        errors::InvalidArgument("the rank must be at most %d, got %d", kMaxRank, rank));
  }

  std::array<int64_t, kMaxRank> values_ = {};
  int size_ = 0;
};

// Wraps past int64. A tensor's shape is checked not to.
inline int64_t product(const DDim& dims) {
  uint64_t count = 1;
  for (const int64_t size : dims) count *= static_cast<uint64_t>(size);
  return static_cast<int64_t>(count);
}

inline DDim make_ddim(std::initializer_list<int64_t> sizes) { return sizes; }

template <typename Integer>
DDim make_ddim(const std::vector<Integer>& sizes) {
  DDim dims;
  for (const Integer size : sizes) dims.push_back(size);
  return dims;
}

template <typename Integer = int64_t>
std::vector<Integer> vectorize(const DDim& dims) {
  return {dims.begin(), dims.end()};
}

}  // namespace phi::inline v1
