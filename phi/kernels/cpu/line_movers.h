#pragma once

#include <cstddef>
#include <cstdint>

#include "phi/backends/cpu_context.h"

namespace phi::inline v1::cpu {

// Lines of elements in a tensor. Strides count bytes.
struct Lines {
  std::byte* first;
  int64_t length;
  int64_t step;
  int64_t count;
  int64_t line_step;
};

// Copies lines into a block, or back. Filling one may write a cache line past its end.
using Mover = void (*)(std::byte* block, const Lines& lines);
Mover GatherFor(int width, Isa isa);
Mover ScatterFor(int width, Isa isa);

}  // namespace phi::inline v1::cpu
