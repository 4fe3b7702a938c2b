#include "python/src/host.h"

#include <unordered_map>

#include "python/src/dlpack.h"

namespace phi_python {
namespace {

std::unique_ptr<Host> MakeHost(PyObject* type) {
  static constinit HostsFunction describe("describe");
  const Items described(Call(describe.get(), type).get());
  const std::string kind = Text(described[0]);
  if (kind == "numpy") return MakeNumpyHost(described[1]);
  if (kind == "torch") return MakeTorchHost(described[1]);
  if (kind == "dlpack") return std::make_unique<Host>(Ref::Share(described[1]));
  return nullptr;
}

}  // namespace

const Host* Host::OfType(PyObject* type) {
  // Never destroyed, since that would need the GIL. A listed type is kept alive for its address.
  static auto* const hosts = new std::unordered_map<PyObject*, std::unique_ptr<Host>>;
  static std::pair<PyObject*, const Host*> last;
  if (type == last.first) return last.second;
  auto found = hosts->find(type);
  if (found == hosts->end()) {
    std::unique_ptr<Host> host = MakeHost(type);
    found = hosts->try_emplace(Py_NewRef(type), std::move(host)).first;
  }
  last = {type, found->second.get()};
  return last.second;
}

void ExpectUntracked(PyObject* value) {
  static constinit HostsFunction is_tracked("is_tracked");
  if (Call(is_tracked.get(), value).get() == Py_True) ThrowTracked();
}

void ThrowTracked() {
  PADDLE_THROW(
      phi::errors::PreconditionNotMet("autograd tracks this tensor, and would not see the call; "
                                      "detach() it, or in torch call under no_grad()"));
}

Ref CapsuleKeywords() {
  return Ref(Py_BuildValue("{s(ii)}", "max_version", DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION));
}

Ref RequestCapsule(PyObject* array, PyObject* keywords) {
  static PyObject* const name = Intern("__dlpack__").release();
  static PyObject* const no_args = Ref(PyTuple_New(0)).release();
  const Ref method(PyObject_GetAttr(array, name));
  PyObject* capsule = PyObject_Call(method.get(), no_args, keywords);
  if (capsule == nullptr && PyErr_ExceptionMatches(PyExc_TypeError) != 0) {
    PyErr_Clear();
    const Ref older(PyDict_Copy(keywords));
    PyDict_DelItemString(older.get(), "max_version");
    capsule = PyObject_Call(method.get(), no_args, older.get());
  }
  return Ref(capsule);
}

phi::DenseTensor Host::Import(PyObject* array, Use use, Borrowed* borrowed) const {
  const Ref keywords = CapsuleKeywords();
  const Items device(Ref(PyObject_CallMethod(array, "__dlpack_device__", nullptr)).get());
  const int64_t device_type = device.size() == 2 ? PyLong_AsLong(device[0]) : 0;
  if (device_type == kDLCUDA || device_type == kDLCUDAManaged) {
    phi::gpuStream_t stream = borrowed->lead->Stream(static_cast<int>(PyLong_AsLong(device[1])));
    // DLPack calls the default stream 1.
    PyDict_SetItemString(
        keywords.get(), "stream",
        Ref(stream != nullptr ? PyLong_FromVoidPtr(stream) : PyLong_FromLong(1)).get());
    borrowed->must_wait = true;
  }
  if (PyErr_Occurred() != nullptr) throw PythonError();
  if (use != Use::kShape) ExpectUntracked(array);
  if (use == Use::kWrite)
    const Ref done(PyObject_CallMethod(library_.get(), "note_write", "(O)", array));
  return FromCapsule(borrowed->kept.emplace_back(RequestCapsule(array, keywords.get())).get(),
                     true);
}

Ref Host::Empty(phi::DataType dtype, const phi::DDim& dims, const phi::DDim& strides,
                phi::Place place) const {
  if (!place.is_gpu()) return {};
  Ref array(PyObject_CallMethod(library_.get(), "empty", "sOOi", phi::Format("%s", dtype).c_str(),
                                ShapeTuple(dims).get(), ShapeTuple(strides).get(),
                                place.GetDeviceId()));
  return array.get() != Py_None ? std::move(array) : Ref();
}

void* Host::AddressOf(PyObject* fresh) const {
  return PyLong_AsVoidPtr(Ref(PyObject_CallMethod(library_.get(), "address", "(O)", fresh)).get());
}

phi::gpuStream_t Host::Stream(int device) const {
  return static_cast<phi::gpuStream_t>(
      PyLong_AsVoidPtr(Ref(PyObject_CallMethod(library_.get(), "stream", "i", device)).get()));
}

Ref Host::Adopt(const phi::DenseTensor& tensor) const {
  static constinit HostsFunction make_result("Result");
  const DLDevice device = phi::ToDLDevice(tensor.place());
  const Ref result(PyObject_CallFunction(make_result.get(), "OO(ii)", ToCapsule(tensor, true).get(),
                                         ToCapsule(tensor, false).get(), device.device_type,
                                         device.device_id));
  return Ref(PyObject_CallMethod(library_.get(), "adopt", "(O)", result.get()));
}

}  // namespace phi_python
