#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "phi/common/data_type.h"
#include "phi/common/macros.h"
#include "phi/common/place.h"
#include "phi/core/kernel_context.h"

namespace phi::inline v1 {

class KernelKey {
 public:
  // The layout takes no part in a look-up: every kernel accepts any strides.
  constexpr KernelKey(Backend backend, DataLayout /*layout*/, DataType dtype)
      : KernelKey(backend, dtype) {}
  constexpr KernelKey(Backend backend, DataType dtype) : backend_(backend), dtype_(dtype) {}

  Backend backend() const { return backend_; }
  DataType dtype() const { return dtype_; }
  bool operator==(const KernelKey&) const = default;

 private:
  Backend backend_;
  DataType dtype_;
};

// One instantiation of a kernel. MakeKernel in kernel_registry.h builds it.
class PHI_API Kernel {
 public:
  using Erased = void (*)();
  using Boxed = void (*)(Erased, std::string_view, const KernelContext&);

  Kernel() = default;
  Kernel(Erased function, const std::type_info& signature, Boxed boxed, std::string_view name = {})
      : function_(function), signature_(&signature), boxed_(boxed), name_(name) {}

  bool IsValid() const { return function_ != nullptr; }

  // `Function` is void (*)(const DeviceContext&, ...) with the kernel's exact parameter types.
  // Any other type is refused.
  template <typename Function>
  Function GetVariadicKernelFn() const {
    if (signature_ != &typeid(Function)) CheckSignature(typeid(Function));
    return reinterpret_cast<Function>(function_);
  }

  void operator()(KernelContext* call) const;

 private:
  friend class KernelFactory;
  void CheckSignature(const std::type_info& requested) const;

  Erased function_ = nullptr;
  const std::type_info* signature_ = nullptr;
  Boxed boxed_ = nullptr;
  std::string_view name_;
};

// All kernels of one name. It lives as long as the process, so a caller may keep it and skip the
// look-up by name.
class PHI_API KernelSet {
 public:
  const Kernel* Find(KernelKey key) const {
    const auto dtype = static_cast<int>(key.dtype());
    const auto backend = static_cast<int>(key.backend());
    if (dtype >= kDataTypeSlots || backend >= kBackendCount) return nullptr;
    return kernels_[backend][dtype].load(std::memory_order_acquire);
  }
  const Kernel& Select(KernelKey key) const {
    const Kernel* kernel = Find(key);
    return kernel != nullptr ? *kernel : SelectMissing(key);
  }
  std::vector<KernelKey> keys() const;

 private:
  friend class KernelFactory;
  const Kernel& SelectMissing(KernelKey key) const;

  std::string_view name_;
  std::array<std::array<std::atomic<const Kernel*>, kDataTypeSlots>, kBackendCount> kernels_ = {};
};

struct KernelResult {
  const Kernel& kernel;
};

// The registry. Any thread may look up or register at any time.
class PHI_API KernelFactory {
 public:
  static KernelFactory& Instance();

  // Refuses a key that the name already has.
  void Register(std::string_view name, KernelKey key, Kernel kernel);

  bool HasKernel(std::string_view name, KernelKey key) const;
  // An invalid Kernel if there is none.
  const Kernel& SelectKernel(std::string_view name, KernelKey key) const;
  // Throws NotFound, listing what there is. Never falls back to another device.
  KernelResult SelectKernelOrThrowError(std::string_view name, KernelKey key) const;
  const KernelSet& SelectKernelSet(std::string_view name) const;
  std::vector<std::string> KernelNames() const;

 private:
  KernelFactory();
  const KernelSet* FindSet(std::string_view name) const;

  mutable std::mutex mutex_;
  std::map<std::string, KernelSet, std::less<>> sets_;
  std::deque<Kernel> kernels_;
};

}  // namespace phi::inline v1
