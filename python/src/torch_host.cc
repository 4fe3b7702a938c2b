#include <pthread.h>

#include <string>
#include <utility>

#include "python/src/dlpack.h"
#include "python/src/host.h"
#include "python/src/torch_abi.h"

// torch is reached through Python, DLPack's exchange table and functions that are looked up by
// name. Nothing here links to it.
namespace phi_python {
namespace {

namespace errors = phi::errors;

// torch's intra-op pool. Ours beside it would spin on the same cores.
class TorchThreads : public phi::Executor {
 public:
  // Null if torch does not export its pool.
  static std::shared_ptr<phi::Executor> Find() {
    auto threads = std::make_shared<TorchThreads>();
    return FindInTorch("torch_parallel_for", &threads->parallel_for_) &&
                   FindInTorch("torch_get_num_threads", &threads->get_num_threads_)
               ? threads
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
    const auto run = [](int64_t begin, int64_t end, void* erased) {
      const auto [job_task, job_state] = *static_cast<decltype(job)*>(erased);
      for (; begin < end; ++begin) job_task(job_state, static_cast<int>(begin));
    };
    if (parallel_for_(0, threads, 1, run, &job) != 0) run(0, threads, &job);
  }

  bool calls_every_number() const override { return !forked; }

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
        empty_strided_(Attr(torch, "empty_strided")),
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
    phi::DenseTensor tensor;
    bool requires_grad = false;
    if (!abi_.View(array, &tensor, &requires_grad)) {
      tensor = ThroughDLPack(array, use, borrowed);
      requires_grad = IsTrue(Attr(array, "requires_grad"));
    }
    if (use != Use::kShape) RefuseTracked(array, requires_grad, borrowed);
    // So that autograd notices if it had saved this tensor.
    if (use == Use::kWrite) Call(increment_version_.get(), array);
    return tensor;
  }

  Ref Empty(phi::DataType dtype, const phi::DDim& dims, const phi::DDim& strides,
            phi::Place place) const override {
    if (Ref tensor = abi_.Empty(dtype, dims, strides, place); tensor.get() != nullptr)
      return tensor;
    // This way raises torch's own error, such as that it is out of memory.
    const std::string device =
        place.is_gpu() ? "cuda:" + std::to_string(place.GetDeviceId()) : "cpu";
    const Ref keywords(Py_BuildValue("{sOss}", "dtype",
                                     Attr(torch_.get(), phi::Format("%s", dtype).c_str()).get(),
                                     "device", device.c_str()));
    const Ref layout(PyTuple_Pack(2, ShapeTuple(dims).get(), ShapeTuple(strides).get()));
    return Ref(PyObject_Call(empty_strided_.get(), layout.get(), keywords.get()));
  }

  void* AddressOf(PyObject* fresh) const override {
    if (void* address = abi_.AddressOf(fresh)) return address;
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

  phi::DenseTensor ThroughDLPack(PyObject* array, Use use, Borrowed* borrowed) const {
    // These bits are not part of DLPack: the memory holds the value before the operation.
    if (use != Use::kShape && (IsTrue(Ref(PyObject_CallMethod(array, "is_neg", nullptr))) ||
                               IsTrue(Ref(PyObject_CallMethod(array, "is_conj", nullptr))))) {
      PADDLE_ENFORCE_EQ(
          use, Use::kRead,
          errors::InvalidArgument("a lazily negated or conjugated tensor cannot be written"));
      array = borrowed->kept.emplace_back(PyObject_CallMethod(array, "clone", nullptr)).get();
    }
    return phi::FromDLTensor(Describe(array), false);
  }

  void RefuseTracked(PyObject* array, bool requires_grad, Borrowed* borrowed) const {
    static PyObject* const current_level = Intern("_current_level").release();
    bool tracked = requires_grad && IsTrue(Call(is_grad_enabled_.get()));
    if (!borrowed->has_duals)
      borrowed->has_duals =
          PyLong_AsLong(Ref(PyObject_GetAttr(forward_ad_.get(), current_level)).get()) >= 0;
    if (!tracked && *borrowed->has_duals) {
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
  Ref empty_strided_;
  Ref is_grad_enabled_;
  Ref forward_ad_;
  Ref increment_version_;
  const DLPackExchangeAPI* api_ = nullptr;
  std::shared_ptr<phi::Executor> threads_ = TorchThreads::Find();
  TorchAbi abi_{torch_.get()};
};

}  // namespace

std::unique_ptr<Host> MakeTorchHost(PyObject* module) {
  return std::make_unique<TorchHost>(module);
}

}  // namespace phi_python
