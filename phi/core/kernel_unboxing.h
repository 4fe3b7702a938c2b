#pragma once

#include <array>
#include <optional>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>

#include "phi/common/errors.h"
#include "phi/common/macros.h"
#include "phi/core/kernel_context.h"

// Turns a KernelContext into a kernel's typed arguments.
namespace phi::inline v1::unboxing {

PHI_API std::string TypeName(const std::type_info& type);

enum Group : uint8_t { kInput, kAttribute, kOutput };

template <typename T, typename... Options>
inline constexpr bool kIsOneOf = (std::is_same_v<T, Options> || ...);

template <typename Param, typename T = std::remove_cvref_t<Param>>
inline constexpr Group kGroupOf =
    kIsOneOf<T, DenseTensor, std::optional<DenseTensor>, TensorArray,
             std::vector<const DenseTensor*>>
        ? kInput
    : kIsOneOf<T, DenseTensor*, TensorArray*, std::vector<DenseTensor*>> ? kOutput
                                                                         : kAttribute;

template <typename T, typename Variant>
const T& Expect(const std::vector<Variant>& boxes, size_t index, const char* group) {
  const T* value = std::get_if<T>(&boxes[index]);
  const auto name_of = [](const auto& held) { return TypeName(typeid(held)); };
  PADDLE_ENFORCE_NOT_NULL(
      value, errors::InvalidType("%s %d must be %s, got %s", group, index, TypeName(typeid(T)),
                                 std::visit(name_of, boxes[index])));
  return *value;
}

template <typename Param, typename T = std::remove_cvref_t<Param>>
decltype(auto) Unbox(const KernelContext& call, size_t index) {
  if constexpr (kGroupOf<T> == kAttribute) {
    return Expect<T>(call.attributes(), index, "attribute");
  } else if constexpr (kGroupOf<T> == kOutput) {
    const auto* tensor = std::get_if<DenseTensor*>(&call.outputs()[index]);
    return tensor != nullptr && *tensor == nullptr ? T{}
                                                   : Expect<T>(call.outputs(), index, "output");
  } else if constexpr (std::is_same_v<T, std::optional<DenseTensor>>) {
    const auto* tensor = Expect<const DenseTensor*>(call.inputs(), index, "input");
    return tensor != nullptr ? T(*tensor) : T();
  } else if constexpr (kIsOneOf<T, DenseTensor, TensorArray>) {
    const T* input = Expect<const T*>(call.inputs(), index, "input");
    PADDLE_ENFORCE_NOT_NULL(input, errors::InvalidArgument("input %d must not be null", index));
    return *input;
  } else {
    return Expect<T>(call.inputs(), index, "input");
  }
}

// Instantiated once a signature, not once a kernel.
template <typename... Params>
void CallBoxed(void (*erased)(), std::string_view name, const KernelContext& call) {
  // Each parameter's position within its group, and the size of each group.
  static constexpr auto kLayout = [] {
    std::pair<std::array<size_t, sizeof...(Params)>, std::array<size_t, 3>> layout = {};
    size_t param = 0;
    ((layout.first[param++] = layout.second[kGroupOf<Params>]++), ...);
    return layout;
  }();
  const auto unbox = [&]<size_t... kParam>(std::index_sequence<kParam...>) {
    try {
      const std::array given = {call.inputs().size(), call.attributes().size(),
                                call.outputs().size()};
      PADDLE_ENFORCE_NOT_NULL(call.device_context(),
                              errors::InvalidArgument("the KernelContext has no device context"));
      PADDLE_ENFORCE_EQ(given, kLayout.second,
                        errors::InvalidArgument("the counts of inputs, attributes and outputs must "
                                                "be %s, got %s",
                                                kLayout.second, given));
      return std::tuple<decltype(Unbox<Params>(call, 0))...>{
          Unbox<Params>(call, kLayout.first[kParam])...};
    } catch (EnforceNotMet& error) {
      error.AddContext(name);
      throw;
    }
  };
  const auto kernel = reinterpret_cast<void (*)(const DeviceContext&, Params...)>(erased);
  std::apply([&](const auto&... args) { kernel(*call.device_context(), args...); },
             unbox(std::index_sequence_for<Params...>{}));
}

}  // namespace phi::inline v1::unboxing
