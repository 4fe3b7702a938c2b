#include "phi/core/allocator.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "phi/common/errors.h"

namespace phi::inline v1 {
namespace {

class CPUAllocator : public Allocator {
 public:
  std::shared_ptr<void> Allocate(size_t bytes) override {
    // Fresh 4 KiB pages fault in several times slower than a kernel writes them.
    const bool huge = bytes >= 2 * kHugePage;
    void* memory = nullptr;
    PADDLE_ENFORCE_EQ(
        posix_memalign(&memory, huge ? kHugePage : kCacheLine, std::max<size_t>(bytes, 1)), 0,
        errors::ResourceExhausted("could not allocate %d bytes on the CPU", bytes));
    if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, std::free};
  }

 private:
  static constexpr size_t kCacheLine = 64;
  static constexpr size_t kHugePage = size_t{2} << 20;
};

}  // namespace

const std::shared_ptr<Allocator>& DefaultCPUAllocator() {
  static const std::shared_ptr<Allocator> allocator = std::make_shared<CPUAllocator>();
  return allocator;
}

}  // namespace phi::inline v1
