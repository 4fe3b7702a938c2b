#pragma once

#include <cstdint>

namespace phi::test {

// The tests replace operator new, to count this thread's use of it and to make it fail.
struct HeapUse {
  int64_t allocations = 0;
  int64_t frees = 0;
  // The value of `allocations` at which one fails, once.
  int64_t failing = -1;
};

HeapUse& Heap();

}  // namespace phi::test
