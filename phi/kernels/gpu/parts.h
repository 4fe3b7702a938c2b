#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "phi/kernels/funcs/interleaving.h"
#include "phi/kernels/funcs/ranges.h"
#include "phi/kernels/gpu/tuning.h"

namespace phi::inline v1::gpu {

// An Interleaving's parts, as a kernel's argument.
template <int kCapacity>
struct PartTable {
  struct Part {
    std::byte* data;
    // Where it starts in a row of the whole, in bytes.
    int column;
    // The kernel's own.
    int extra;
  };

  // extra_of(part) is called on them in order, and then once with null.
  template <typename ExtraOf>
  PartTable(const funcs::Interleaving& job, int64_t first_row, const ExtraOf& extra_of) {
    int column = 0;
    for (const funcs::Interleaving::Part& part : job.parts) {
      parts[count++] = {part.data + first_row * part.pitch, column, extra_of(&part)};
      column += static_cast<int>(part.run);
    }
    parts[count] = {nullptr, column, extra_of(nullptr)};
  }

  // The last part whose key, which must rise from 0, is at most `value`.
  PHI_INLINE int Find(int Part::* key, int value) const {
    return funcs::PartitionPoint(1, count, [&](int i) { return parts[i].*key <= value; }) - 1;
  }
  PHI_INLINE int RunOf(int part) const { return parts[part + 1].column - parts[part].column; }

  int count = 0;
  Part parts[kCapacity + 1];
};

// Calls visit(std::integral_constant<int, kCapacity>()). Large arguments make a launch slower.
template <typename Visit>
void VisitCapacity(size_t parts, const Visit& visit) {
  parts <= kFewParts ? visit(std::integral_constant<int, kFewParts>())
                     : visit(std::integral_constant<int, kMostParts>());
}

// The interleave route. Returns whether the job suits it. It has at most kMostParts.
bool InterleaveInTiles(const GPUContext& context, const funcs::Interleaving& job, int word);

}  // namespace phi::inline v1::gpu
