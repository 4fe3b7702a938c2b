#pragma once

#include <string_view>
#include <type_traits>

#include "phi/common/errors.h"
#include "phi/common/macros.h"
#include "phi/core/kernel_factory.h"
#include "phi/core/kernel_unboxing.h"

namespace phi::inline v1 {

class CPUContext;
class GPUContext;

template <typename... Params>
Kernel EraseKernel(void (*function)(const DeviceContext&, Params...), std::string_view name = {}) {
  return {reinterpret_cast<Kernel::Erased>(function), typeid(function),
          &unboxing::CallBoxed<Params...>, name};
}

template <auto kFunction>
struct KernelAdapter;

// Gives a kernel the signature that all devices share, with DeviceContext first.
template <typename Context, typename... Params, void (*kFunction)(const Context&, Params...)>
struct KernelAdapter<kFunction> {
  static void Call(const DeviceContext& context, Params... params) {
    PADDLE_ENFORCE_EQ(context.GetPlace().GetType(), Context::kBackend,
                      errors::InvalidArgument("a %s kernel was called with a context on %s",
                                              Context::kBackend, context.GetPlace()));
    kFunction(static_cast<const Context&>(context), params...);
  }
};

template <auto kFunction>
Kernel MakeKernel() {
  return EraseKernel(&KernelAdapter<kFunction>::Call);
}

// A row of the generated registration table.
struct KernelRegistration {
  const char* name;
  KernelKey key;
  Kernel (*make)();
};

// Registers make(std::type_identity<T>{}) for each T, after showing it to `customize`.
template <typename... Types, typename Make>
bool RegisterKernels(std::string_view name, Backend backend, Make make,
                     void (*customize)(const KernelKey&, Kernel*)) {
  const auto add = [&](DataType dtype, Kernel kernel) {
    customize({backend, dtype}, &kernel);
    KernelFactory::Instance().Register(name, {backend, dtype}, kernel);
  };
  (add(kDataTypeOf<Types>, make(std::type_identity<Types>{})), ...);
  return true;
}

}  // namespace phi::inline v1

// At global scope, with the backend's context header included:
//   PD_REGISTER_KERNEL(name, CPU, ALL_LAYOUT, my::FooKernel, float, double) {}
#define PD_REGISTER_KERNEL(name, backend, layout, function, ...)                                   \
  static void PhiCustomize_##name##_##backend(const ::phi::KernelKey&, ::phi::Kernel*);            \
  extern const bool phi_registered_##name##_##backend;                                             \
  const bool phi_registered_##name##_##backend = ::phi::RegisterKernels<__VA_ARGS__>(              \
      #name, ::phi::Backend::backend,                                                              \
      [](auto type) {                                                                              \
        return ::phi::MakeKernel<                                                                  \
            &function<typename decltype(type)::type, ::phi::backend##Context>>();                  \
      },                                                                                           \
      &PhiCustomize_##name##_##backend);                                                           \
  static void PhiCustomize_##name##_##backend([[maybe_unused]] const ::phi::KernelKey& kernel_key, \
                                              [[maybe_unused]] ::phi::Kernel* kernel)

// Keeps a kernel that was registered in a static library from being dropped by the linker.
#define PD_DECLARE_KERNEL(name, backend, layout)                       \
  extern const bool phi_registered_##name##_##backend;                 \
  [[gnu::used]] static const bool* const phi_keep_##name##_##backend = \
      &phi_registered_##name##_##backend
