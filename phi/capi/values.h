#pragma once

#include <span>

#include "phi/capi/phi.h"
#include "phi/core/kernel_context.h"

// Reads the C interface's values.
namespace phi::inline v1::capi {

// The kind that an attribute of this type takes.
PhiKind KindOf(const Attribute& prototype);
void ExpectKind(const PhiValue& value, PhiKind kind);
// Adds `value` to the call as an attribute of the prototype's type.
void AddAttribute(const PhiValue& value, const Attribute& prototype, KernelContext* call);

template <typename T>
std::span<T> ListAt(T* items, int64_t count) {
  PADDLE_ENFORCE(count == 0 || (count > 0 && items != nullptr),
                 errors::InvalidArgument("a list of %d cannot be at %p", count,
                                         static_cast<const void*>(items)));
  return {items, static_cast<size_t>(count)};
}

template <typename T>
T* NonNull(const char* name, T* pointer) {
  PADDLE_ENFORCE_NOT_NULL(pointer, errors::InvalidArgument("%s must not be null", name));
  return pointer;
}

}  // namespace phi::inline v1::capi
