#include "phi/core/kernel_factory.h"

#include <cxxabi.h>
#include <pthread.h>

#include <cstdlib>
#include <memory>

#include "phi/common/errors.h"
#include "phi/core/kernel_unboxing.h"
#include "phi/core/op_pack.h"

namespace phi::inline v1 {

std::string unboxing::TypeName(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : type.name();
}

void Kernel::operator()(KernelContext* call) const {
  PADDLE_ENFORCE(IsValid(), errors::NotFound("the kernel is not valid"));
  PADDLE_ENFORCE_NOT_NULL(call, errors::InvalidArgument("%s: the KernelContext is null", name_));
  boxed_(function_, name_, *call);
}

void Kernel::CheckSignature(const std::type_info& requested) const {
  PADDLE_ENFORCE(IsValid(), errors::NotFound("the kernel is not valid"));
  PADDLE_ENFORCE_EQ(
      *signature_, requested,
      errors::InvalidType("%s: the kernel's type is %s, got %s", name_,
                          unboxing::TypeName(*signature_), unboxing::TypeName(requested)));
}

std::vector<KernelKey> KernelSet::keys() const {
  std::vector<KernelKey> found;
  for (const Backend backend : {Backend::CPU, Backend::GPU}) {
    for (const DataType dtype : kAllDataTypes) {
      if (Find({backend, dtype}) != nullptr) found.emplace_back(backend, dtype);
    }
  }
  return found;
}

const Kernel& KernelSet::SelectMissing(KernelKey key) const {
  std::array<std::vector<DataType>, kBackendCount> dtypes;
  for (const KernelKey held : keys()) {
    // An empty TensorArray has no dtype, and suits any kernel.
    if (key.dtype() == DataType::UNDEFINED && held.backend() == key.backend()) return *Find(held);
    dtypes[static_cast<int>(held.backend())].push_back(held.dtype());
  }
  PADDLE_THROW(errors::NotFound("%s: no kernel for %s on %s; there are CPU %s and GPU %s", name_,
                                key.dtype(), key.backend(), dtypes[0], dtypes[1]));
}

KernelFactory& KernelFactory::Instance() {
  // Never destroyed: kernels may be called from other static destructors.
  static auto* const factory = new KernelFactory;
  return *factory;
}

KernelFactory::KernelFactory() {
  packs::builtin().register_kernels(*this);
  // A child of fork() must not inherit the lock held.
  const auto unlock = [] { Instance().mutex_.unlock(); };
  pthread_atfork([] { Instance().mutex_.lock(); }, unlock, unlock);
}

void KernelFactory::Register(std::string_view name, KernelKey key, Kernel kernel) {
  PADDLE_ENFORCE(
      SizeOf(key.dtype()) > 0 && kernel.IsValid(),
      errors::InvalidArgument("%s: a registration needs a dtype and a valid kernel", name));
  const std::scoped_lock lock(mutex_);
  auto& [stored_name, set] = *sets_.try_emplace(std::string(name)).first;
  PADDLE_ENFORCE_EQ(set.Find(key), nullptr,
                    errors::AlreadyExists("%s: a kernel for %s on %s is already registered", name,
                                          key.dtype(), key.backend()));
  if (set.name_.empty()) set.name_ = stored_name;
  kernel.name_ = stored_name;
  set.kernels_[static_cast<int>(key.backend())][static_cast<int>(key.dtype())].store(
      &kernels_.emplace_back(kernel), std::memory_order_release);
}

const KernelSet* KernelFactory::FindSet(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = sets_.find(name);
  return found == sets_.end() ? nullptr : &found->second;
}

bool KernelFactory::HasKernel(std::string_view name, KernelKey key) const {
  return SelectKernel(name, key).IsValid();
}

const Kernel& KernelFactory::SelectKernel(std::string_view name, KernelKey key) const {
  static const Kernel invalid;
  const KernelSet* set = FindSet(name);
  const Kernel* kernel = set != nullptr ? set->Find(key) : nullptr;
  return kernel != nullptr ? *kernel : invalid;
}

KernelResult KernelFactory::SelectKernelOrThrowError(std::string_view name, KernelKey key) const {
  return {SelectKernelSet(name).Select(key)};
}

const KernelSet& KernelFactory::SelectKernelSet(std::string_view name) const {
  const KernelSet* set = FindSet(name);
  PADDLE_ENFORCE_NOT_NULL(
      set, errors::NotFound("%s: no kernel has this name; there are %s", name, KernelNames()));
  return *set;
}

std::vector<std::string> KernelFactory::KernelNames() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(sets_.size());
  for (const auto& [name, set] : sets_) names.push_back(name);
  return names;
}

}  // namespace phi::inline v1
