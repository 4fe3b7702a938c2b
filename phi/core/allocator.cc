#include "phi/core/allocator.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "phi/common/errors.h"

namespace phi::inline v1 {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;

void* AllocateAligned(size_t alignment, size_t bytes) {
  void* memory = nullptr;
  PADDLE_ENFORCE_EQ(posix_memalign(&memory, alignment, std::max<size_t>(bytes, 1)), 0,
                    errors::ResourceExhausted("could not allocate %d bytes on the CPU", bytes));
  return memory;
}

// Fresh pages fault in four times slower than a kernel writes them, and malloc gives large blocks
// straight back to the system. So the last few are kept. Nobody waits for the lock, which a fork()
// could leave held.
class LargeBlocks {
 public:
  void* Take(size_t bytes) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
      if (const auto kept = std::ranges::find(blocks_, bytes, &Block::bytes);
          kept != blocks_.end()) {
        kept_bytes_ -= std::exchange(kept->bytes, 0);
        void* memory = std::exchange(kept->memory, nullptr);
        std::rotate(kept, kept + 1, blocks_.end());
        return memory;
      }
    }
    void* memory = AllocateAligned(kHugePage, bytes);
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }

  void Give(void* memory, size_t bytes) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || bytes > kMaxKeptBytes) return std::free(memory);
    // Newest first. The oldest go until there is a free place and the rest fit.
    for (auto old = blocks_.rbegin();
         old == blocks_.rbegin() || kept_bytes_ + bytes > kMaxKeptBytes; ++old) {
      kept_bytes_ -= std::exchange(old->bytes, 0);
      std::free(std::exchange(old->memory, nullptr));
    }
    std::shift_right(blocks_.begin(), blocks_.end(), 1);
    blocks_[0] = {memory, bytes};
    kept_bytes_ += bytes;
  }

 private:
  static constexpr size_t kMaxKeptBytes = size_t{512} << 20;
  struct Block {
    void* memory;
    size_t bytes;
  };

  std::mutex mutex_;
  std::array<Block, 8> blocks_ = {};
  size_t kept_bytes_ = 0;
};

class CPUAllocator : public Allocator {
 public:
  std::shared_ptr<void> Allocate(size_t bytes) override {
    if (bytes < 2 * kHugePage) return {AllocateAligned(kCacheLine, bytes), std::free};
    // Never destroyed: a static tensor may be freed later still.
    static auto* const large = new LargeBlocks;
    const size_t rounded = std::max(bytes, (bytes + kHugePage - 1) / kHugePage * kHugePage);
    return {large->Take(rounded), [rounded](void* memory) { large->Give(memory, rounded); }};
  }
};

}  // namespace

const std::shared_ptr<Allocator>& DefaultCPUAllocator() {
  // Never destroyed: another thread may be inside a kernel when the process exits.
  static const auto* const allocator =
      new std::shared_ptr<Allocator>(std::make_shared<CPUAllocator>());
  return *allocator;
}

}  // namespace phi::inline v1
