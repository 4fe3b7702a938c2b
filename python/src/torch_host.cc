#include <dlfcn.h>
#include <pthread.h>

#include <map>
#include <utility>

#include "python/src/dlpack.h"
#include "python/src/host.h"

// torch is reached through Python, DLPack's exchange table and its stable C functions. Nothing here
// links to it.
namespace phi_python {
namespace {

namespace errors = phi::errors;

// torch's intra-op pool. Ours beside it would spin on the same cores.
class TorchThreads : public phi::Executor {
 public:
  // Null if torch does not export its pool.
  static std::shared_ptr<phi::Executor> Find() {
    void* library = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) return nullptr;
    auto threads = std::make_shared<TorchThreads>();
    threads->parallel_for_ =
        reinterpret_cast<decltype(parallel_for_)>(dlsym(library, "torch_parallel_for"));
    threads->get_num_threads_ =
        reinterpret_cast<decltype(get_num_threads_)>(dlsym(library, "torch_get_num_threads"));
    return threads->parallel_for_ != nullptr && threads->get_num_threads_ != nullptr ? threads
                                                                                     : nullptr;
  }

  int num_threads() const override {
    uint32_t threads = 1;
    get_num_threads_(&threads);
    return static_cast<int>(threads);
  }

  void Run(int threads, Task task, void* state) override {
    // OpenMP hangs in the child of a fork() once the parent has used it.
    if (forked) return phi::DefaultExecutor()->Run(threads, task, state);
    std::pair job(task, state);
    const auto run = [](int64_t /*begin*/, int64_t /*end*/, void* erased) {
      const auto [job_task, job_state] = *static_cast<decltype(job)*>(erased);
      job_task(job_state);
    };
    if (parallel_for_(0, threads, 1, run, &job) != 0) task(state);
  }

  static inline bool forked = false;

 private:
  int32_t (*parallel_for_)(int64_t, int64_t, int64_t, void (*)(int64_t, int64_t, void*),
                           void*) = nullptr;
  int32_t (*get_num_threads_)(uint32_t*) = nullptr;
};

[[maybe_unused]] const int kWatchesForks =
    pthread_atfork(nullptr, nullptr, [] { TorchThreads::forked = true; });

class TorchHost : public Host {
 public:
  explicit TorchHost(PyObject* torch)
      : Host(Ref()),
        torch_(Ref::Share(torch)),
        empty_(Attr(torch, "empty")),
        empty_strided_(Attr(torch, "empty_strided")),
        is_neg_(Attr(Attr(torch, "Tensor").get(), "is_neg")),
        is_conj_(Attr(Attr(torch, "Tensor").get(), "is_conj")),
        is_grad_enabled_(Attr(torch, "is_grad_enabled")),
        forward_ad_(Ref(PyImport_ImportModule("torch.autograd.forward_ad"))),
        increment_version_(
            Attr(Ref(PyImport_ImportModule("torch.autograd.graph")).get(), "increment_version")) {
    const Ref table = Attr(Attr(torch, "Tensor").get(), "__dlpack_c_exchange_api__");
    api_ = static_cast<const DLPackExchangeAPI*>(
        PyCapsule_GetPointer(table.get(), "dlpack_exchange_api"));
    if (api_ == nullptr) throw PythonError();
    PADDLE_ENFORCE(api_->header.version.major == DLPACK_MAJOR_VERSION &&
                       api_->dltensor_from_py_object_no_sync != nullptr,
                   errors::Unavailable("this version of torch has no DLPack %d.x exchange table",
                                       DLPACK_MAJOR_VERSION));
  }

  phi::DenseTensor Import(PyObject* array, Use use, Borrowed* borrowed) const override {
    phi::DenseTensor tensor = FromDLTensor(Describe(array), false);
    if (use == Use::kShape) return tensor;
    RefuseTracked(array);
    // These bits are not part of DLPack: the memory holds the value before the operation.
    if (IsTrue(Call(is_neg_.get(), array)) ||
        (IsComplex(tensor.dtype()) && IsTrue(Call(is_conj_.get(), array)))) {
      PADDLE_ENFORCE_EQ(
          use, Use::kRead,
          errors::InvalidArgument("a lazily negated or conjugated tensor cannot be written"));
      tensor = FromDLTensor(
          Describe(borrowed->kept.emplace_back(PyObject_CallMethod(array, "clone", nullptr)).get()),
          false);
    }
    // So that autograd notices if it had saved this tensor.
    if (use == Use::kWrite) Call(increment_version_.get(), array);
    return tensor;
  }

  Ref Empty(phi::DataType dtype, const phi::DDim& dims, const phi::DDim* strides,
            phi::Place place) const override {
    const int device = place.is_gpu() ? place.GetDeviceId() : -1;
    auto keywords = empty_keywords_.find({dtype, device});
    if (keywords == empty_keywords_.end()) {
      const std::string name = device < 0 ? "cpu" : "cuda:" + std::to_string(device);
      Ref made(Py_BuildValue(
          "{sOsO}", "dtype", Attr(torch_.get(), phi::Format("%s", dtype).c_str()).get(), "device",
          Ref(PyObject_CallMethod(torch_.get(), "device", "s", name.c_str())).get()));
      keywords = empty_keywords_.try_emplace({dtype, device}, std::move(made)).first;
    }
    if (strides != nullptr) {
      const Ref layout(PyTuple_Pack(2, ShapeTuple(dims).get(), ShapeTuple(*strides).get()));
      return Ref(PyObject_Call(empty_strided_.get(), layout.get(), keywords->second.get()));
    }
    // torch parses separate sizes faster than a tuple of them.
    Ref args = ShapeTuple(dims);
    if (dims.size() == 0) args = Ref(PyTuple_Pack(1, args.get()));
    return Ref(PyObject_Call(empty_.get(), args.get(), keywords->second.get()));
  }

  void* AddressOf(PyObject* fresh) const override {
    const DLTensor described = Describe(fresh);
    return static_cast<std::byte*>(described.data) + described.byte_offset;
  }

  bool has_runtime() const override { return true; }

  phi::gpuStream_t Stream(int device) const override {
    void* stream = nullptr;
    if (api_->current_work_stream(kDLCUDA, device, &stream) != 0) throw PythonError();
    return static_cast<phi::gpuStream_t>(stream);
  }

  std::shared_ptr<phi::Executor> Threads() const override { return threads_; }

 private:
  static bool IsTrue(const Ref& value) { return value.get() == Py_True; }

  DLTensor Describe(PyObject* array) const {
    DLTensor described = {};
    if (api_->dltensor_from_py_object_no_sync(array, &described) != 0) throw PythonError();
    return described;
  }

  void RefuseTracked(PyObject* array) const {
    static PyObject* const requires_grad = Intern("requires_grad").release();
    static PyObject* const current_level = Intern("_current_level").release();
    bool tracked =
        IsTrue(Ref(PyObject_GetAttr(array, requires_grad))) && IsTrue(Call(is_grad_enabled_.get()));
    if (!tracked &&
        PyLong_AsLong(Ref(PyObject_GetAttr(forward_ad_.get(), current_level)).get()) >= 0) {
      tracked =
          Items(
              Ref(PyObject_CallMethod(forward_ad_.get(), "unpack_dual", "(O)", array)).get())[1] !=
          Py_None;
    }
    PADDLE_ENFORCE(!tracked, errors::PreconditionNotMet(
                                 "autograd tracks this tensor, and would not see the call; "
                                 "detach() it, or call under torch.no_grad()"));
  }

  Ref torch_;
  Ref empty_;
  Ref empty_strided_;
  Ref is_neg_;
  Ref is_conj_;
  Ref is_grad_enabled_;
  Ref forward_ad_;
  Ref increment_version_;
  const DLPackExchangeAPI* api_ = nullptr;
  std::shared_ptr<phi::Executor> threads_ = TorchThreads::Find();
  mutable std::map<std::pair<phi::DataType, int>, Ref> empty_keywords_;
};

}  // namespace

std::unique_ptr<Host> MakeTorchHost(PyObject* module) {
  return std::make_unique<TorchHost>(module);
}

}  // namespace phi_python
