#include "python/src/op_call.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "phi/backends/cpu_context.h"
#include "phi/kernels/promotion.h"
#include "python/src/attribute.h"
#include "python/src/frame.h"
#include "python/src/host.h"
#include "python/src/host_allocator.h"
#include "python/src/runtime.h"

namespace phi_python {
namespace {

namespace errors = phi::errors;
using phi::DenseTensor;
using phi::TensorKind;

// Python's and NumPy's numbers, but not arrays.
bool IsNumber(PyObject* value) { return Host::Of(value) == nullptr && PyNumber_Check(value) != 0; }

class OpCall {
 public:
  OpCall(const Binding& binding, const Binding::Slots& slots)
      : binding_(binding), schema_(binding.schema()), slots_(slots) {
    if (SpareFrames().empty()) SpareFrames().push_back(std::make_unique<Frame>());
    frame_ = std::move(SpareFrames().back());
    SpareFrames().pop_back();
  }

  ~OpCall() {
    if (IsExiting()) return;
    for (int slot = 0; slot < binding_.slot_count(); ++slot) {
      if (!IsAttribute(slot)) frame_->operands[slot].Clear();
    }
    frame_->arguments.Clear();
    frame_->borrowed.kept.clear();
    frame_->borrowed.lead = nullptr;
    frame_->borrowed.must_wait = false;
    frame_->borrowed.has_duals.reset();
    SpareFrames().push_back(std::move(frame_));
  }

  Ref Run() {
    ForEachSlot([&](int slot) { FindLead(slot); });
    if (frame_->borrowed.lead == nullptr) frame_->borrowed.lead = DefaultHost();
    ForEachSlot([&](int slot) {
      slot < binding_.first_attribute() ? AddInput(slot)
      : IsAttribute(slot)               ? AddAttribute(slot)
                                        : AddOutput(slot);
    });
    const Host& lead = *frame_->borrowed.lead;
    if (place_.value_or(phi::CPUPlace()).is_gpu()) {
      phi::GPUContext context = GPUContextFor(lead, *place_);
      return RunOn(context);
    }
    phi::CPUContext context;
    context.SetExecutor(lead.has_runtime() ? lead.Threads() : OwnThreads());
    return RunOn(context);
  }

 private:
  // The GIL guards it.
  static std::vector<std::unique_ptr<Frame>>& SpareFrames() {
    static auto* const frames = new std::vector<std::unique_ptr<Frame>>;
    return *frames;
  }

  bool IsAttribute(int slot) const {
    return slot >= binding_.first_attribute() && slot < binding_.first_output();
  }
  bool IsGiven(int slot) const { return slots_[slot] != nullptr && slots_[slot] != Py_None; }
  const phi::Attribute& AttributeAt(int slot) const {
    return frame_->arguments.attributes()[slot - binding_.first_attribute()];
  }

  bool IsTouchedAtEntry(int slot) const {
    const int output = slot - binding_.first_output();
    return schema_.entry >= 0 &&
           (output >= 0 ? schema_.outputs[output].kind : schema_.inputs[slot].kind) ==
               TensorKind::kTensorArray;
  }
  // One that is no index is refused later, under its own name.
  Py_ssize_t EntryIndex() const {
    const auto& given = schema_.attributes[schema_.entry - binding_.first_attribute()].prototype;
    try {
      const phi::Scalar index =
          IsGiven(schema_.entry) ? ToScalar(slots_[schema_.entry]) : std::get<phi::Scalar>(given);
      return index.to<Py_ssize_t>();
    } catch (const phi::EnforceNotMet&) {
      return -1;
    }
  }

  // Errors gain the names of the op and the argument.
  template <typename Visit>
  void ForEachSlot(Visit visit) {
    for (int slot = 0; slot < binding_.slot_count(); ++slot) {
      const auto where = [&] { return phi::Format("%s: %s", schema_.name, binding_.NameOf(slot)); };
      try {
        visit(slot);
      } catch (phi::EnforceNotMet& error) {
        error.AddContext(where());
        throw;
      } catch (const PythonError&) {
        if (PyErr_ExceptionMatches(PyExc_Exception) == 0 ||
            PyErr_ExceptionMatches(PyExc_MemoryError) != 0)
          throw;
        const bool wrong_type = PyErr_ExceptionMatches(PyExc_TypeError) != 0;
        PADDLE_THROW(phi::EnforceNotMet(
            wrong_type ? phi::ErrorCode::INVALID_TYPE : phi::ErrorCode::INVALID_ARGUMENT,
            where() + ": " + TakeErrorText()));
      }
    }
  }

  void FindLead(int slot) {
    if (IsAttribute(slot) || !IsGiven(slot)) return;
    const auto consider = [&](PyObject* value) {
      const Host*& lead = frame_->borrowed.lead;
      const Host* host = Host::Of(value);
      if (host != nullptr && (lead == nullptr || (host->has_runtime() && !lead->has_runtime())))
        lead = host;
    };
    if (!IsSequence(slots_[slot])) return consider(slots_[slot]);
    const Items& items = frame_->operands[slot].items.emplace(slots_[slot]);
    for (Py_ssize_t i = 0; i < items.size(); ++i) consider(items[i]);
  }

  const Host* DefaultHost() const {
    static constinit HostsFunction default_type("default_type");
    int count = 0;
    for (int slot = 0; slot < binding_.slot_count(); ++slot) count += IsGiven(slot) ? 1 : 0;
    const Ref types(PyTuple_New(count));
    for (int slot = 0; slot < binding_.slot_count(); ++slot) {
      if (IsGiven(slot)) PyTuple_SetItem(types.get(), --count, PyObject_Type(slots_[slot]));
    }
    return Host::OfType(Ref(PyObject_Call(default_type.get(), types.get(), nullptr)).get());
  }

  DenseTensor Import(PyObject* array, Use use) {
    const Host* host = Host::Of(array);
    PADDLE_ENFORCE_NOT_NULL(
        host, errors::InvalidType("expected an array with __dlpack__, got %s", TypeNameOf(array)));
    DenseTensor tensor = host->Import(array, use, &frame_->borrowed);
    // An input whose values are not read decides only if nothing else does.
    if (!place_ || (use != Use::kShape && place_is_weak_)) {
      place_ = tensor.place();
      place_is_weak_ = use == Use::kShape;
    }
    bytes_ += tensor.numel() * phi::SizeOf(tensor.dtype());
    return tensor;
  }

  // None stands for an entry that is not written.
  void ImportList(int slot, Use use) {
    Operand& operand = frame_->operands[slot];
    PADDLE_ENFORCE(operand.items, errors::InvalidType("expected a list of arrays, got %s",
                                                      TypeNameOf(slots_[slot])));
    operand.list.resize(operand.items->size());
    const bool is_one_entry = IsTouchedAtEntry(slot);
    const Py_ssize_t entry = is_one_entry ? EntryIndex() : 0;
    bool has_dtype = false;
    for (Py_ssize_t i = 0; i < operand.items->size(); ++i) {
      if ((*operand.items)[i] == Py_None || (is_one_entry && has_dtype && i != entry)) continue;
      operand.list[i] = Import((*operand.items)[i], use);
      has_dtype = true;
    }
  }

  void AddInput(int slot) {
    const phi::InputSchema& input = schema_.inputs[slot];
    const Use use = input.shape_only ? Use::kShape : Use::kRead;
    Operand& operand = frame_->operands[slot];
    if (input.optional && !IsGiven(slot)) return frame_->arguments.EmplaceBackInput(nullptr);
    if (input.kind == TensorKind::kTensor) {
      if (input.promoted && IsNumber(slots_[slot])) {
        operand.number = ToScalar(slots_[slot]);
      } else {
        operand.tensor = Import(slots_[slot], use);
      }
      return frame_->arguments.EmplaceBackInput(&operand.tensor);
    }
    ImportList(slot, use);
    if (input.kind == TensorKind::kTensorArray)
      return frame_->arguments.EmplaceBackInput(&operand.list);
    frame_->arguments.EmplaceBackInputs(phi::PointersTo(std::as_const(operand.list)));
  }

  void AddAttribute(int slot) {
    const phi::AttributeSchema& attribute = schema_.attributes[slot - binding_.first_attribute()];
    if (!IsGiven(slot) && attribute.has_default)
      return frame_->arguments.EmplaceBackAttr(attribute.prototype);
    phi_python::AddAttribute(slots_[slot], attribute.prototype, &frame_->arguments);
    if (const auto* place = std::get_if<phi::Place>(&AttributeAt(slot))) place_ = *place;
  }

  void AddOutput(int slot) {
    const phi::OutputSchema& output = schema_.outputs[slot - binding_.first_output()];
    Operand& operand = frame_->operands[slot];
    if (slots_[slot] == Py_False && output.optional) {
      if (output.kind != TensorKind::kTensorList)
        return frame_->arguments.EmplaceBackOutput(nullptr);
      return frame_->arguments.EmplaceBackOutputs(
          std::vector<DenseTensor*>(schema_.CountOf(output, frame_->arguments)));
    }
    if (output.kind == TensorKind::kTensor) {
      if (IsGiven(slot)) operand.tensor = Import(slots_[slot], Use::kWrite);
      return frame_->arguments.EmplaceBackOutput(&operand.tensor);
    }
    if (IsTouchedAtEntry(slot)) {
      PADDLE_ENFORCE(
          !IsGiven(slot) || PyList_Check(slots_[slot]),
          errors::InvalidType("expected a list to change, got %s", TypeNameOf(slots_[slot])));
      return frame_->arguments.EmplaceBackOutput(&frame_->operands[output.overwrites].list);
    }
    if (IsGiven(slot)) ImportList(slot, Use::kWrite);
    if (output.kind == TensorKind::kTensorArray)
      return frame_->arguments.EmplaceBackOutput(&operand.list);
    if (!IsGiven(slot)) operand.list.resize(schema_.CountOf(output, frame_->arguments));
    frame_->arguments.EmplaceBackOutputs(phi::PointersTo(operand.list));
  }

  void Promote(const phi::DeviceContext& context) {
    phi::SmallVector<Operand*, 8> promoted;
    bool is_mixed = false;
    for (int slot = 0; slot < binding_.first_attribute(); ++slot) {
      if (!schema_.inputs[slot].promoted) continue;
      Operand& operand = frame_->operands[slot];
      promoted.push_back(&operand);
      is_mixed |= operand.number || operand.tensor.dtype() != promoted[0]->tensor.dtype();
    }
    if (!is_mixed) return;
    std::vector<phi::TensorOrNumber> given;
    for (const Operand* operand : promoted)
      operand->number ? given.emplace_back(*operand->number) : given.emplace_back(operand->tensor);
    const phi::Promotion promotion(context, schema_.name, given);
    for (size_t i = 0; i < given.size(); ++i) promoted[i]->tensor = promotion[i];
  }

  Ref RunOn(phi::DeviceContext& context) {
    const phi::Place place = context.GetPlace();
    GilRelease gil;
    HostAllocator allocator(*frame_->borrowed.lead, place, context.GetAllocator(), gil,
                            frame_->borrowed.kept);
    context.SetAllocator({std::shared_ptr<void>(), &allocator});
    frame_->arguments.SetDeviceContext(&context);

    if (!place.is_gpu() && bytes_ >= GilRelease::kFewestBytes) gil.Release();
    Promote(context);
    binding_.kernels().Select({place.GetType(), schema_.KernelDataType(frame_->arguments)})(
        &frame_->arguments);
    if (place.is_gpu() && (frame_->borrowed.must_wait || !frame_->borrowed.lead->has_runtime())) {
      gil.Release();
      context.Wait();
    }
    gil.Acquire();

    if (schema_.outputs.size() == 1) return Result(binding_.first_output(), allocator);
    Ref results(PyTuple_New(std::ssize(schema_.outputs)));
    for (int i = 0; i < std::ssize(schema_.outputs); ++i) {
      PyTuple_SetItem(results.get(), i, Result(binding_.first_output() + i, allocator).release());
    }
    return results;
  }

  Ref Result(int slot, const HostAllocator& allocator) const {
    const auto array_of = [&](const DenseTensor& tensor, PyObject* buffer) {
      if (!tensor.initialized()) return Ref::Share(Py_None);
      return buffer != nullptr && buffer != Py_None ? Ref::Share(buffer)
                                                    : allocator.ArrayOf(tensor);
    };
    const Operand& operand = frame_->operands[slot];
    if (schema_.outputs[slot - binding_.first_output()].kind == TensorKind::kTensor ||
        slots_[slot] == Py_False) {
      return array_of(operand.tensor, slots_[slot]);
    }
    if (IsTouchedAtEntry(slot)) return EditedList(slot, allocator);
    Ref list(PyList_New(std::ssize(operand.list)));
    for (Py_ssize_t i = 0; i < std::ssize(operand.list); ++i) {
      PyObject* buffer = operand.items && i < operand.items->size() ? (*operand.items)[i] : nullptr;
      PyList_SetItem(list.get(), i, array_of(operand.list[i], buffer).release());
    }
    return list;
  }

  // The input's own arrays, but for one entry.
  Ref EditedList(int slot, const HostAllocator& allocator) const {
    const Operand& input =
        frame_->operands[schema_.outputs[slot - binding_.first_output()].overwrites];
    const Py_ssize_t entry = EntryIndex();
    Ref list(PyList_New(std::ssize(input.list)));
    for (Py_ssize_t i = 0; i < std::ssize(input.list); ++i) {
      Ref item =
          i == entry && input.list[i].initialized()
              ? allocator.ArrayOf(input.list[i])
              : Ref::Share(i != entry && i < input.items->size() ? (*input.items)[i] : Py_None);
      PyList_SetItem(list.get(), i, item.release());
    }
    if (!IsGiven(slot)) return list;
    if (PyList_SetSlice(slots_[slot], 0, PY_SSIZE_T_MAX, list.get()) != 0) throw PythonError();
    return Ref::Share(slots_[slot]);
  }

  const Binding& binding_;
  const phi::OpSchema& schema_;
  const Binding::Slots& slots_;
  std::unique_ptr<Frame> frame_;
  std::optional<phi::Place> place_;
  bool place_is_weak_ = false;
  int64_t bytes_ = 0;
};

}  // namespace

Ref CallOp(const Binding& binding, const Binding::Slots& slots) {
  return OpCall(binding, slots).Run();
}

}  // namespace phi_python
