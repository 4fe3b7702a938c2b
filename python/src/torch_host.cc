#include <string>

#include "python/src/dlpack.h"
#include "python/src/host.h"
#include "python/src/torch_abi.h"
#include "python/src/torch_threads.h"

// torch is reached through Python, DLPack's exchange table and functions that are looked up by
// name. Nothing here links to it.
namespace phi_python {
namespace {

namespace errors = phi::errors;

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
    if (tracked) ThrowTracked();
  }

  Ref torch_;
  Ref empty_strided_;
  Ref is_grad_enabled_;
  Ref forward_ad_;
  Ref increment_version_;
  const DLPackExchangeAPI* api_ = nullptr;
  std::shared_ptr<phi::Executor> threads_ = FindTorchThreads();
  TorchAbi abi_{torch_.get()};
};

}  // namespace

std::unique_ptr<Host> MakeTorchHost(PyObject* module) {
  return std::make_unique<TorchHost>(module);
}

}  // namespace phi_python
