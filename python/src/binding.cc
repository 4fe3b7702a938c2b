#include "python/src/binding.h"

#include <algorithm>

namespace phi_python {

namespace errors = phi::errors;

Binding::Binding(const phi::OpSchema& schema, bool in_place)
    : schema_(schema),
      kernels_(phi::KernelFactory::Instance().SelectKernelSet(schema.kernel)),
      in_place_(in_place),
      first_attribute_(static_cast<int>(schema.inputs.size())),
      first_output_(first_attribute_ + static_cast<int>(schema.attributes.size())) {
  for (int slot = 0; slot < first_output_ + std::ssize(schema.outputs); ++slot)
    names_.push_back(Intern(NameOf(slot)));
}

const char* Binding::NameOf(int slot) const {
  if (slot < first_attribute_) return schema_.inputs[slot].name;
  if (slot < first_output_) return schema_.attributes[slot - first_attribute_].name;
  return schema_.outputs[slot - first_output_].name;
}

int Binding::SlotOf(PyObject* keyword) const {
  const auto end = names_.begin() + (in_place_ ? first_output_ : slot_count());
  // Keywords are nearly always interned.
  auto found =
      std::find_if(names_.begin(), end, [&](const Ref& name) { return name.get() == keyword; });
  if (found == end) {
    found = std::find_if(names_.begin(), end, [&](const Ref& name) {
      return PyUnicode_Compare(name.get(), keyword) == 0;
    });
  }
  return found == end ? -1 : static_cast<int>(found - names_.begin());
}

void Binding::Fill(int slot, PyObject* value, Slots* slots) const {
  PADDLE_ENFORCE_EQ((*slots)[slot], nullptr,
                    errors::InvalidType("%s: %s is given twice", schema_.name, NameOf(slot)));
  (*slots)[slot] = value;
}

void Binding::SpreadOut(PyObject* out, Slots* slots) const {
  if (out == Py_None) return;
  const int count = slot_count() - first_output_;
  if (count == 1) return Fill(first_output_, out, slots);
  PADDLE_ENFORCE(PyTuple_Check(out) && PyTuple_Size(out) == count,
                 errors::InvalidType("%s: out must be a tuple of %d, got %s", schema_.name, count,
                                     TypeNameOf(out)));
  for (int i = 0; i < count; ++i) Fill(first_output_ + i, PyTuple_GetItem(out, i), slots);
}

void Binding::Parse(PyObject* const* args, Py_ssize_t count, PyObject* keywords,
                    Slots* slots) const {
  PADDLE_ENFORCE_LE(count, first_output_,
                    errors::InvalidType("%s: expected at most %d positional arguments, got %d",
                                        schema_.name, first_output_, count));
  std::fill(std::copy(args, args + count, slots->begin()), slots->begin() + slot_count(), nullptr);
  if (schema_.trailing_inputs > 0) {
    auto* const end = slots->begin() + first_output_;
    std::rotate(slots->begin() + first_attribute_ - schema_.trailing_inputs,
                end - schema_.trailing_inputs, end);
  }
  for (Py_ssize_t i = 0; keywords != nullptr && i < PyTuple_Size(keywords); ++i) {
    PyObject* keyword = PyTuple_GetItem(keywords, i);
    PyObject* value = args[count + i];
    const int slot = SlotOf(keyword);
    const bool is_out = !in_place_ && (slot < 0 || slot >= first_output_) &&
                        PyUnicode_CompareWithASCIIString(keyword, "out") == 0;
    if (is_out && (slot < 0 || PyTuple_Check(value))) {
      SpreadOut(value, slots);
    } else {
      PADDLE_ENFORCE_GE(
          slot, 0,
          errors::InvalidType("%s: there is no argument named '%s'", schema_.name, Text(keyword)));
      Fill(slot, value, slots);
    }
  }
  for (int slot = static_cast<int>(count); slot < first_output_; ++slot) {
    const bool omittable = slot < first_attribute_
                               ? schema_.inputs[slot].optional
                               : schema_.attributes[slot - first_attribute_].has_default;
    PADDLE_ENFORCE(omittable || (*slots)[slot] != nullptr,
                   errors::InvalidType("%s: %s is missing", schema_.name, NameOf(slot)));
  }
  for (int i = 0; in_place_ && i < std::ssize(schema_.outputs); ++i) {
    if (const int input = schema_.outputs[i].overwrites; input >= 0)
      (*slots)[first_output_ + i] = (*slots)[input];
  }
}

}  // namespace phi_python
