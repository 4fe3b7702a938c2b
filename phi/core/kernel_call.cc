#include "phi/core/kernel_call.h"

#include <algorithm>
#include <span>
#include <utility>

#include "phi/common/errors.h"

namespace phi::inline v1 {

std::string KernelCall::Name::ToString() const {
  return entry < 0 ? argument : Format("%s[%d]", argument, entry);
}

void KernelCall::ExpectDataType(const char* name, DataType actual, DataType kernel) const {
  PADDLE_ENFORCE(
      actual == kernel || context_ == nullptr || actual == DataType::UNDEFINED,
      errors::InvalidType("%s must be %s for this kernel, got %s", name, kernel, actual));
}

void KernelCall::Input(const char* name, const DenseTensor& tensor, int flags) {
  objects_.push_back({{name, -1}, &tensor, false});
  AddInput({name, -1}, tensor, flags);
}

void KernelCall::Input(const char* name, const std::optional<DenseTensor>& tensor, int flags) {
  if (tensor) Input(name, *tensor, flags);
}

void KernelCall::Input(const char* name, const std::vector<const DenseTensor*>& tensors,
                       int flags) {
  for (int64_t entry = 0; entry < std::ssize(tensors); ++entry) {
    PADDLE_ENFORCE_NOT_NULL(tensors[entry],
                            errors::InvalidArgument("%s[%d] must not be null", name, entry));
    objects_.push_back({{name, entry}, tensors[entry], false});
    AddInput({name, entry}, *tensors[entry], flags);
  }
}

void KernelCall::Input(const char* name, const TensorArray& array, int flags) {
  objects_.push_back({{name, -1}, &array, false});
  const DataType dtype = array.dtype();
  for (int64_t entry = 0; entry < std::ssize(array); ++entry) {
    if (array[entry].dtype() == DataType::UNDEFINED) continue;
    PADDLE_ENFORCE_EQ(array[entry].dtype(), dtype,
                      errors::InvalidType("%s[%d] must be %s like the entries before it, got %s",
                                          name, entry, dtype, array[entry].dtype()));
    AddInput({name, entry}, array[entry], flags);
  }
}

void KernelCall::Entry(const char* name, const TensorArray& array, const Scalar& i, int flags) {
  const size_t entry = EntryIndex(i);
  if (entry >= array.size() || array[entry].dtype() == DataType::UNDEFINED) return;
  const Name own = {name, static_cast<int64_t>(entry)};
  objects_.push_back({own, &array[entry], false});
  AddInput(own, array[entry], flags);
}

void KernelCall::ExpectArray(const char* name, const TensorArray* output, int flags) {
  PADDLE_ENFORCE(output != nullptr || (flags & kOptional) != 0,
                 errors::InvalidArgument("%s must not be null", name));
}

void KernelCall::AddInput(Name name, const DenseTensor& tensor, int flags) {
  if ((flags & kShapeOnly) != 0 || context_ == nullptr) return;
  PADDLE_ENFORCE(tensor.initialized(),
                 errors::PreconditionNotMet("%s has no memory", name.ToString()));
  PADDLE_ENFORCE_EQ(tensor.place(), context_->GetPlace(),
                    errors::InvalidArgument("%s must be on %s, got a tensor on %s", name.ToString(),
                                            context_->GetPlace(), tensor.place()));
  accesses_.push_back({name, &tensor, false, (flags & kInPlace) != 0, {}});
}

void KernelCall::Output(const char* name, DenseTensor* output, DenseTensor& inferred, int flags) {
  AddOutput({name, -1}, output, inferred, flags);
}

void KernelCall::Output(const char* name, const std::vector<DenseTensor*>& outputs,
                        TensorArray& inferred, int flags) {
  PADDLE_ENFORCE_EQ(outputs.size(), inferred.size(),
                    errors::InvalidArgument("%s must have %d tensors, got %d", name,
                                            inferred.size(), outputs.size()));
  for (int64_t entry = 0; entry < std::ssize(outputs); ++entry) {
    AddOutput({name, entry}, outputs[entry], inferred[entry], flags);
  }
}

void KernelCall::Output(const char* name, TensorArray* output, TensorArray& inferred, int flags) {
  ExpectArray(name, output, flags);
  if (output == nullptr) return;
  objects_.push_back({{name, -1}, output, true});
  const DenseTensor unwritten;
  for (int64_t entry = 0; entry < std::ssize(*output); ++entry) {
    const bool kept = entry < std::ssize(inferred);
    if (CheckOutput({name, entry}, (*output)[entry], kept ? inferred[entry] : unwritten, flags)) {
      inferred[entry] = (*output)[entry];
    }
  }
  new_arrays_.push_back({output, &inferred});
}

void KernelCall::AddOutput(Name name, DenseTensor* output, DenseTensor& inferred, int flags) {
  if (output == nullptr) {
    PADDLE_ENFORCE(flags & kOptional,
                   errors::InvalidArgument("%s must not be null", name.ToString()));
    return;
  }
  if (CheckOutput(name, *output, inferred, flags)) return;
  objects_.push_back({name, output, true});
  new_outputs_.push_back({output, &inferred});
}

bool KernelCall::CheckOutput(Name name, const DenseTensor& output, const DenseTensor& inferred,
                             int flags) {
  if (!output.initialized()) return false;
  PADDLE_ENFORCE_NOT_NULL(
      context_, errors::InvalidArgument("%s must have no memory to be inferred", name.ToString()));
  PADDLE_ENFORCE(
      !output.read_only(),
      errors::InvalidArgument("%s must be writable, got read-only memory", name.ToString()));
  const bool fits = output.dtype() == inferred.dtype() && output.dims() == inferred.dims() &&
                    output.place() == context_->GetPlace();
  if (!fits) {
    PADDLE_ENFORCE(output.is_sole_owner() || inferred.dtype() != DataType::UNDEFINED,
                   errors::InvalidArgument("%s is given, but %s", name.ToString(),
                                           name.entry < 0 ? "these arguments give it no shape"
                                                          : "the result has no such entry"));
    PADDLE_ENFORCE(output.is_sole_owner(),
                   errors::InvalidArgument(
                       "%s must be %s of shape %s on %s, got %s of shape %s on %s", name.ToString(),
                       inferred.dtype(), inferred.dims(), context_->GetPlace(), output.dtype(),
                       output.dims(), output.place()));
  }
  PADDLE_ENFORCE(!OverlapsItself(output),
                 errors::InvalidArgument("%s must not overlap itself, got shape %s with strides %s",
                                         name.ToString(), output.dims(), output.strides()));
  // Memory about to be replaced is listed too: freeing it must not take an input away.
  accesses_.push_back({name, &output, true, fits && (flags & kInPlace) != 0, {}});
  reuses_memory_ = true;
  return fits;
}

// An object that Commit() will overwrite must not also be an input or another output.
void KernelCall::RefuseSharedObjects() {
  Object* const replaced = std::partition(objects_.begin(), objects_.end(),
                                          [](const Object& object) { return !object.is_replaced; });
  const std::span sorted(replaced, objects_.end());
  std::ranges::sort(sorted, {}, &Object::address);
  for (const Object& object : objects_) {
    const auto found = std::ranges::lower_bound(sorted, object.address, {}, &Object::address);
    PADDLE_ENFORCE(found == sorted.end() || found->address != object.address || &*found == &object,
                   errors::InvalidArgument(
                       "%s must not overlap another argument, got the same object for both",
                       found->name.ToString()));
  }
}

void KernelCall::RefuseOverlaps() {
  for (Access& access : accesses_) access.bytes = ByteRangeOf(*access.tensor);
  std::sort(accesses_.begin(), accesses_.end(),
            [](const Access& a, const Access& b) { return a.bytes.begin < b.bytes.begin; });
  for (const Access* a = accesses_.begin(); a != accesses_.end(); ++a) {
    for (const Access* b = a + 1; b != accesses_.end() && b->bytes.begin < a->bytes.end; ++b) {
      if (!a->written && !b->written) continue;
      const bool may_coincide = a->written != b->written && a->in_place && b->in_place;
      if (may_coincide && IsSameView(*a->tensor, *b->tensor)) continue;
      const auto [output, other] = a->written ? std::pair(a, b) : std::pair(b, a);
      PADDLE_ENFORCE(
          !Overlaps(*a->tensor, *b->tensor),
          errors::InvalidArgument("%s must not overlap %s%s", output->name.ToString(),
                                  other->name.ToString(),
                                  may_coincide ? ", unless they are the same view" : ""));
    }
  }
}

void KernelCall::Commit() {
  if (!new_outputs_.empty() || !new_arrays_.empty()) RefuseSharedObjects();
  if (reuses_memory_) RefuseOverlaps();
  const auto allocate = [&](DenseTensor& tensor) {
    if (context_ != nullptr && tensor.dtype() != DataType::UNDEFINED)
      context_->Alloc(&tensor, tensor.dtype());
  };
  for (const auto [output, inferred] : new_outputs_) allocate(*inferred);
  for (const auto [output, inferred] : new_arrays_) std::ranges::for_each(*inferred, allocate);
  for (const auto [output, inferred] : new_outputs_) *output = std::move(*inferred);
  for (const auto [output, inferred] : new_arrays_) *output = std::move(*inferred);
}

}  // namespace phi::inline v1
