#include "phi/capi/values.h"

#include <array>
#include <string>
#include <type_traits>

#include "phi/capi/dl_tensor.h"
#include "phi/core/kernel_unboxing.h"

namespace phi::inline v1::capi {
namespace {

using unboxing::kIsOneOf;

std::string NameOf(int32_t kind) {
  static constexpr std::array kNames = {"NONE",    "TENSOR",  "TENSORS", "BOOL",   "INT",
                                        "FLOAT",   "COMPLEX", "STRING",  "INTS",   "FLOATS",
                                        "STRINGS", "DTYPE",   "DEVICE",  "NUMBER", "NUMBERS"};
  return kind >= 0 && kind < std::ssize(kNames) ? Format("PHI_%s", kNames[kind])
                                                : Format("the kind %d", kind);
}

template <typename T>
constexpr PhiKind kKindOf =
    std::is_same_v<T, bool>                                         ? PHI_BOOL
    : std::is_integral_v<T>                                         ? PHI_INT
    : std::is_floating_point_v<T>                                   ? PHI_FLOAT
    : std::is_same_v<T, Scalar>                                     ? PHI_NUMBER
    : std::is_same_v<T, std::string>                                ? PHI_STRING
    : std::is_same_v<T, DataType>                                   ? PHI_DTYPE
    : std::is_same_v<T, Place>                                      ? PHI_DEVICE
    : kIsOneOf<T, IntArray, std::vector<int>, std::vector<int64_t>> ? PHI_INTS
    : std::is_same_v<T, std::vector<float>>                         ? PHI_FLOATS
    : std::is_same_v<T, std::vector<Scalar>>                        ? PHI_NUMBERS
                                                                    : PHI_STRINGS;

bool Suits(int32_t given, PhiKind kind) {
  switch (kind) {
    case PHI_FLOAT:
      return given == PHI_FLOAT || given == PHI_INT;
    case PHI_NUMBER:
      return given >= PHI_BOOL && given <= PHI_COMPLEX;
    case PHI_FLOATS:
    case PHI_NUMBERS:
      return given == PHI_FLOATS || given == PHI_INTS;
    default:
      return given == kind;
  }
}

Scalar NumberOf(const PhiValue& value) {
  if (value.kind == PHI_BOOL) return value.as.integer != 0;
  if (value.kind == PHI_INT) return value.as.integer;
  if (value.kind == PHI_FLOAT) return value.as.real;
  return complex128{value.as.parts[0], value.as.parts[1]};
}

template <typename T>
T As(const Scalar& number) {
  if constexpr (std::is_same_v<T, Scalar>) {
    return number;
  } else {
    return number.to<T>();
  }
}

template <typename T>
T Convert(const PhiValue& value) {
  ExpectKind(value, kKindOf<T>);
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Scalar>) {
    return As<T>(NumberOf(value));
  } else if constexpr (kKindOf<T> == PHI_STRING) {
    return NonNull("a string", value.as.string);
  } else if constexpr (kKindOf<T> == PHI_DTYPE) {
    return FromDLType(value.as.dtype);
  } else if constexpr (kKindOf<T> == PHI_DEVICE) {
    return FromDLDevice(value.as.device);
  } else {
    T list;
    const auto add = [&](const auto* items) {
      for (const auto item : ListAt(items, value.count)) {
        if constexpr (kKindOf<T> == PHI_STRINGS) {
          list.push_back(NonNull("a string", item));
        } else {
          list.push_back(As<std::remove_cvref_t<decltype(list[0])>>(item));
        }
      }
    };
    if constexpr (kKindOf<T> == PHI_STRINGS) {
      add(value.as.strings);
    } else {
      value.kind == PHI_INTS ? add(value.as.integers) : add(value.as.reals);
    }
    return list;
  }
}

}  // namespace

PhiKind KindOf(const Attribute& prototype) {
  return std::visit([]<typename T>(const T& /*type*/) { return kKindOf<T>; }, prototype);
}

void ExpectKind(const PhiValue& value, PhiKind kind) {
  PADDLE_ENFORCE(Suits(value.kind, kind),
                 errors::InvalidType("expected %s, got %s", NameOf(kind), NameOf(value.kind)));
}

void AddAttribute(const PhiValue& value, const Attribute& prototype, KernelContext* call) {
  std::visit([&]<typename T>(const T& /*type*/) { call->EmplaceBackAttr(Convert<T>(value)); },
             prototype);
}

}  // namespace phi::inline v1::capi
