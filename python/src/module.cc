// phi_kernels._core. One dispatcher, driven by the schemas, serves every op.
#include <array>
#include <new>
#include <string>

#include "phi/backends/gpu_context.h"
#include "phi/core/op_pack.h"
#include "python/src/op_call.h"
#include "python/src/runtime.h"

namespace phi_python {
namespace {

PyObject* ExceptionType(phi::ErrorCode code) {
  switch (code) {
    using enum phi::ErrorCode;
    case INVALID_ARGUMENT:
      return PyExc_ValueError;
    case INVALID_TYPE:
    case NOT_FOUND:
      return PyExc_TypeError;
    case OUT_OF_RANGE:
      return PyExc_IndexError;
    case RESOURCE_EXHAUSTED:
      return PyExc_MemoryError;
    default:
      return PyExc_RuntimeError;
  }
}

// No C++ exception may pass into CPython.
template <typename Body>
PyObject* Guarded(Body body) {
  try {
    return body().release();
  } catch (const PythonError&) {
    return nullptr;
  } catch (const phi::EnforceNotMet& error) {
    PyErr_SetString(ExceptionType(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

// Lives as long as the process, like the function that points at it.
struct Function {
  Binding binding;
  std::string name;
  std::string doc;
  PyMethodDef method;
};

// A function's `self` is a module that holds its Function. pickle then saves it by name.
PyModuleDef holder = {PyModuleDef_HEAD_INIT,
                      "phi_kernels",
                      nullptr,
                      sizeof(void*),
                      nullptr,
                      nullptr,
                      nullptr,
                      nullptr,
                      nullptr};

Function*& FunctionOf(PyObject* self) { return *static_cast<Function**>(PyModule_GetState(self)); }

PyObject* Dispatch(PyObject* self, PyObject* const* args, Py_ssize_t count, PyObject* keywords) {
  return Guarded([&] {
    const Binding& binding = FunctionOf(self)->binding;
    Binding::Slots slots;
    binding.Parse(args, count, keywords, &slots);
    return CallOp(binding, slots);
  });
}

PyObject* Bind(PyObject* /*module*/, PyObject* args) {
  return Guarded([&] {
    const char* name = nullptr;
    const char* doc = nullptr;
    if (PyArg_ParseTuple(args, "ss", &name, &doc) == 0) throw PythonError();
    std::string_view op = name;
    const bool in_place = op.ends_with('_');
    op.remove_suffix(in_place ? 1 : 0);
    auto* function = new Function{Binding(phi::FindOpSchema(op), in_place), name, doc, {}};
    function->method = {function->name.c_str(),
                        reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(Dispatch)),
                        METH_FASTCALL | METH_KEYWORDS, function->doc.c_str()};
    const Ref self(PyModule_Create(&holder));
    FunctionOf(self.get()) = function;
    return Ref(PyCFunction_NewEx(&function->method, self.get(), Intern("phi_kernels").get()));
  });
}

PyObject* LoadPack(PyObject* /*module*/, PyObject* args) {
  return Guarded([&] {
    const char* path = nullptr;
    if (PyArg_ParseTuple(args, "y", &path) == 0) throw PythonError();
    const phi::OpPack& pack = phi::LoadOps(path);
    return Ref(Py_BuildValue("ss", pack.name, pack.python));
  });
}

PyObject* Wait(PyObject* /*module*/, PyObject* array) {
  return Guarded([&] {
    WaitFor(array);
    return Ref::Share(Py_None);
  });
}

PyObject* SetNumThreads(PyObject* /*module*/, PyObject* args) {
  return Guarded([&] {
    int threads = 0;
    if (PyArg_ParseTuple(args, "i", &threads) == 0) throw PythonError();
    OwnThreads() = phi::MakeThreadPool(threads);
    return Ref::Share(Py_None);
  });
}

PyObject* GetNumThreads(PyObject* /*module*/, PyObject* /*unused*/) {
  return Guarded([] {
    return Ref(
        PyLong_FromLong((OwnThreads() ? OwnThreads() : phi::DefaultExecutor())->num_threads()));
  });
}

PyObject* GpuCount(PyObject* /*module*/, PyObject* /*unused*/) {
  return PyLong_FromLong(phi::GetGPUDeviceCount());
}

std::array<PyMethodDef, 7> methods = {{
    {"bind", Bind, METH_VARARGS, "bind(name, doc, /)\n--\n\nThe function of an op in ops.yaml."},
    {"load_pack", LoadPack, METH_VARARGS,
     "load_pack(path, /)\n--\n\nRegisters an op pack, and gives its name and its module's source."},
    {"wait", Wait, METH_O,
     "wait(array, /)\n--\n\nWaits for the current stream of the array's GPU, and raises any error "
     "that its work met."},
    {"set_num_threads", SetNumThreads, METH_VARARGS,
     "set_num_threads(threads, /)\n--\n\nSets the CPU threads for arrays other than torch's, which "
     "use torch's."},
    {"get_num_threads", GetNumThreads, METH_NOARGS,
     "get_num_threads()\n--\n\nThe CPU threads for arrays other than torch's."},
    {"gpu_count", GpuCount, METH_NOARGS, "gpu_count()\n--\n\nThe GPUs that this build can use."},
    {},
}};

PyModuleDef module = {PyModuleDef_HEAD_INIT,
                      "phi_kernels._core",
                      nullptr,
                      -1,
                      methods.data(),
                      nullptr,
                      nullptr,
                      nullptr,
                      nullptr};

}  // namespace
}  // namespace phi_python

// NOLINTNEXTLINE(bugprone-reserved-identifier): CPython chooses the name.
PyMODINIT_FUNC PyInit__core() { return PyModule_Create(&phi_python::module); }
