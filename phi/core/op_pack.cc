#include "phi/core/op_pack.h"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string_view>

namespace phi::inline v1 {
namespace {

class Catalogue {
 public:
  // Never destroyed, like the kernels.
  static Catalogue& Instance() {
    static auto* const catalogue = new Catalogue;
    return *catalogue;
  }

  void Add(const OpPack& pack) {
    const std::scoped_lock lock(mutex_);
    if (packs_.contains(&pack)) return;
    PADDLE_ENFORCE_EQ(std::string_view(pack.version), kVersion,
                      errors::PreconditionNotMet(
                          "the op pack was built for version %s, and this is %s; rebuild it",
                          pack.version, kVersion));
    KernelFactory& factory = KernelFactory::Instance();
    const std::vector<std::string> kernels = factory.KernelNames();
    for (const auto make : pack.schemas) {
      const OpSchema op = make();
      PADDLE_ENFORCE(!by_name_.contains(op.name) && !std::ranges::binary_search(kernels, op.kernel),
                     errors::AlreadyExists("the op pack %s defines '%s', whose name is taken",
                                           pack.name, op.name));
    }
    pack.register_kernels(factory);
    List(pack);
  }

  std::vector<const OpSchema*> All() const {
    const std::scoped_lock lock(mutex_);
    std::vector<const OpSchema*> all;
    all.reserve(schemas_.size());
    for (const OpSchema& op : schemas_) all.push_back(&op);
    return all;
  }

  const OpSchema& Find(std::string_view name) const {
    const std::scoped_lock lock(mutex_);
    const auto found = by_name_.find(name);
    PADDLE_ENFORCE(found != by_name_.end(), errors::NotFound("there is no op named '%s'", name));
    return *found->second;
  }

 private:
  Catalogue() {
    // It must set its fork handlers first, so that its lock is taken after this one.
    KernelFactory::Instance();
    List(packs::builtin());
    const auto unlock = [] { Instance().mutex_.unlock(); };
    pthread_atfork([] { Instance().mutex_.lock(); }, unlock, unlock);
  }

  void List(const OpPack& pack) {
    packs_.insert(&pack);
    for (const auto make : pack.schemas) {
      const OpSchema& op = schemas_.emplace_back(make());
      by_name_[op.name] = &op;
    }
  }

  mutable std::mutex mutex_;
  std::set<const OpPack*> packs_;
  std::deque<OpSchema> schemas_;
  std::map<std::string_view, const OpSchema*> by_name_;
};

}  // namespace

void RegisterOps(const OpPack& pack) { Catalogue::Instance().Add(pack); }

const OpPack& LoadOps(const std::string& path) {
  // dlopen would look for a bare name in the system's folders.
  const std::filesystem::path file = std::filesystem::path(".") / path;
  // It stays loaded, since the registry points into it.
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  PADDLE_ENFORCE_NOT_NULL(library, errors::Unavailable("cannot load the op pack: %s", dlerror()));
  const auto pack = reinterpret_cast<const OpPack* (*)()>(dlsym(library, "phi_op_pack"));
  PADDLE_ENFORCE(pack != nullptr, errors::InvalidArgument("%s is not an op pack", path));
  RegisterOps(*pack());
  return *pack();
}

std::vector<const OpSchema*> OpSchemas() { return Catalogue::Instance().All(); }
const OpSchema& FindOpSchema(std::string_view name) { return Catalogue::Instance().Find(name); }

}  // namespace phi::inline v1
