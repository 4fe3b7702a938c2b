#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "phi/core/allocator.h"

namespace tiny {

// Keeps freed blocks, by size. On a GPU it serves one stream, so a block may be reused at once:
// the kernels of its next owner queue behind those of its last.
class CachingAllocator : public phi::Allocator,
                         public std::enable_shared_from_this<CachingAllocator> {
 public:
  using Block = std::shared_ptr<void>;
  using Source = Block (*)(size_t bytes);
  struct Counts {
    int64_t requests = 0;
    int64_t blocks = 0;
    int64_t in_use = 0;
  };

  explicit CachingAllocator(Source source) : source_(source) {}

  Block Allocate(size_t bytes) override {
    const size_t size = std::bit_ceil(std::max<size_t>(bytes, 256));
    const Block block = Take(size);
    // A tensor may outlive its context, so the deleter keeps the allocator alive.
    return {block.get(), [self = shared_from_this(), size, block](void*) {
              const std::scoped_lock lock(self->mutex_);
              self->free_.emplace(size, block);
              --self->counts_.in_use;
            }};
  }

  Counts counts() const {
    const std::scoped_lock lock(mutex_);
    return counts_;
  }

 private:
  Block Take(size_t size) {
    const std::scoped_lock lock(mutex_);
    auto cached = free_.extract(size);
    Block block = cached ? std::move(cached.mapped()) : source_(size);
    if (!cached) ++counts_.blocks;
    ++counts_.requests;
    ++counts_.in_use;
    return block;
  }

  Source source_;
  mutable std::mutex mutex_;
  std::multimap<size_t, Block> free_;
  Counts counts_;
};

}  // namespace tiny
