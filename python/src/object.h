#pragma once

#include <Python.h>

#include <exception>
#include <string>
#include <utility>

namespace phi_python {

// Thrown when the Python error indicator is already set.
struct PythonError : std::exception {};

// While Python exits, any call into it may unwind a daemon thread, which then has no GIL.
inline bool IsExiting() { return Py_IsInitialized() == 0; }

// An owned reference. Use it only with the GIL held.
class Ref {
 public:
  Ref() = default;
  // Takes over a new reference; null means that the call which made it failed.
  explicit Ref(PyObject* object) : object_(object) {
    if (object == nullptr) throw PythonError();
  }
  static Ref Share(PyObject* object) { return Ref(Py_XNewRef(object)); }
  Ref(Ref&& other) noexcept : object_(other.release()) {}
  Ref& operator=(Ref&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr && !IsExiting()) Py_DECREF(object_);
  }

  PyObject* get() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }

 private:
  PyObject* object_ = nullptr;
};

inline Ref Intern(const char* text) { return Ref(PyUnicode_InternFromString(text)); }
inline Ref Attr(PyObject* object, const char* name) {
  return Ref(PyObject_GetAttrString(object, name));
}

template <typename... Args>
Ref Call(PyObject* function, Args... args) {
  return Ref(PyObject_CallFunctionObjArgs(function, args..., nullptr));
}

inline std::string Text(PyObject* object) {
  const Ref text(PyObject_Str(object));
  Py_ssize_t size = 0;
  const char* utf8 = PyUnicode_AsUTF8AndSize(text.get(), &size);
  if (utf8 == nullptr) throw PythonError();
  return {utf8, static_cast<size_t>(size)};
}

inline std::string TypeNameOf(PyObject* object) {
  return Text(Ref(PyType_GetName(Py_TYPE(object))).get());
}

// Clears the Python error, and returns its message.
inline std::string TakeErrorText() {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  const std::string text = Text(Ref(value).get());
  // torch adds a C++ backtrace.
  return text.substr(0, text.find("\nException raised from"));
}

inline bool IsSequence(PyObject* object) { return PyList_Check(object) || PyTuple_Check(object); }

// A snapshot of a list or tuple, which Python code that runs meanwhile cannot change.
class Items {
 public:
  explicit Items(PyObject* sequence)
      : tuple_(PySequence_Tuple(sequence)), size_(PyTuple_Size(tuple_.get())) {}
  Py_ssize_t size() const { return size_; }
  PyObject* operator[](Py_ssize_t index) const { return PyTuple_GetItem(tuple_.get(), index); }

 private:
  Ref tuple_;
  Py_ssize_t size_;
};

// A function of phi_kernels._hosts, found on first use. The import may let other threads run, so in
// a static's initialiser it would deadlock with one that waits for that static and holds the GIL.
class HostsFunction {
 public:
  constexpr explicit HostsFunction(const char* name) : name_(name) {}

  PyObject* get() {
    if (function_ == nullptr)
      function_ = Attr(Ref(PyImport_ImportModule("phi_kernels._hosts")).get(), name_).release();
    return function_;
  }

 private:
  const char* name_;
  PyObject* function_ = nullptr;
};

}  // namespace phi_python
