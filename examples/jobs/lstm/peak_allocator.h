#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include "examples/host/caching_allocator.h"

namespace lstm {

// A caching allocator that notes the most bytes in use at once. One thread uses it, and it must
// outlive its blocks.
class PeakAllocator : public phi::Allocator {
 public:
  explicit PeakAllocator(tiny::CachingAllocator::Source source)
      : cache_(std::make_shared<tiny::CachingAllocator>(source)) {}

  std::shared_ptr<void> Allocate(size_t bytes) override {
    const std::shared_ptr<void> block = cache_->Allocate(bytes);
    in_use_ += bytes;
    peak_ = std::max(peak_, in_use_);
    return {block.get(), [this, block, bytes](void*) { in_use_ -= bytes; }};
  }

  // Beyond those in use before it.
  template <typename Work>
  size_t PeakBytesOf(Work work) {
    const size_t before = peak_ = in_use_;
    work();
    return peak_ - before;
  }

 private:
  std::shared_ptr<tiny::CachingAllocator> cache_;
  size_t in_use_ = 0;
  size_t peak_ = 0;
};

}  // namespace lstm
