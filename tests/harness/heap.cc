#include "tests/harness/heap.h"

#include <cstdlib>
#include <new>

phi::test::HeapUse& phi::test::Heap() {
  thread_local HeapUse use;
  return use;
}

void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  phi::test::HeapUse& use = phi::test::Heap();
  if (use.allocations == use.failing) {
    use.failing = -1;
    return nullptr;
  }
  ++use.allocations;
  return std::malloc(bytes);
}

void* operator new(size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  phi::test::Heap().frees += memory != nullptr ? 1 : 0;
  std::free(memory);
}

void operator delete(void* memory, size_t /*bytes*/) noexcept { operator delete(memory); }
