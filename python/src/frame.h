#pragma once

#include <array>
#include <optional>

#include "python/src/binding.h"
#include "python/src/host.h"

namespace phi_python {

// One tensor argument or output.
struct Operand {
  // Keeps the storage of a list that is not huge.
  void Clear() {
    constexpr size_t kKeptEntries = 4096;
    if (tensor.dtype() != phi::DataType::UNDEFINED) tensor = {};
    list.clear();
    if (list.capacity() > kKeptEntries) list.shrink_to_fit();
    items.reset();
    number.reset();
  }

  phi::DenseTensor tensor;
  phi::TensorArray list;
  // The Python list's entries, as they were when the call began.
  std::optional<Items> items;
  // In place of the tensor, for an input that is promoted.
  std::optional<phi::Scalar> number;
};

// A call's storage. It is reused, so that a small call allocates little but its result.
struct Frame {
  std::array<Operand, Binding::kMaxSlots> operands;
  phi::KernelContext arguments;
  Borrowed borrowed;
};

}  // namespace phi_python
