#pragma once

#include <array>
#include <vector>

#include "phi/core/kernel_factory.h"
#include "phi/core/op_schema.h"
#include "python/src/object.h"

namespace phi_python {

// One Python function: an op, or its in-place form.
class Binding {
 public:
  // A call's values, by schema order: inputs, attributes, then output buffers. Null if not given.
  static constexpr int kMaxSlots = 64;
  using Slots = std::array<PyObject*, kMaxSlots>;

  Binding(const phi::OpSchema& schema, bool in_place);

  const phi::OpSchema& schema() const { return schema_; }
  const phi::KernelSet& kernels() const { return kernels_; }
  int first_attribute() const { return first_attribute_; }
  int first_output() const { return first_output_; }
  int slot_count() const { return static_cast<int>(names_.size()); }
  const char* NameOf(int slot) const;

  // Sorts the arguments of a vectorcall into slots.
  void Parse(PyObject* const* args, Py_ssize_t count, PyObject* keywords, Slots* slots) const;

 private:
  int SlotOf(PyObject* keyword) const;
  void SpreadOut(PyObject* out, Slots* slots) const;
  void Fill(int slot, PyObject* value, Slots* slots) const;

  const phi::OpSchema& schema_;
  const phi::KernelSet& kernels_;
  bool in_place_;
  int first_attribute_;
  int first_output_;
  std::vector<Ref> names_;
};

}  // namespace phi_python
