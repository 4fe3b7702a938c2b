#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "phi/backends/executor.h"
#include "phi/backends/gpu_context.h"
#include "phi/core/dense_tensor.h"
#include "python/src/object.h"

namespace phi_python {

enum class Use : char { kShape, kRead, kWrite };

// What an import needs of the call in progress.
struct Borrowed {
  // The host whose stream and threads the call uses.
  const class Host* lead = nullptr;
  // Objects that must outlive the kernel.
  std::vector<Ref> kept;
  // An array's library may reuse its memory at once, so the call must wait for the GPU.
  bool must_wait = false;
  // Whether torch's forward mode is on, once that has been asked.
  std::optional<bool> has_duals;
};

// An array library. The base class serves any that speaks DLPack.
class Host {
 public:
  // `library` is a phi_kernels._libraries.Library.
  explicit Host(Ref library) : library_(std::move(library)) {}
  virtual ~Host() = default;

  // Null if the object is not an array.
  static const Host* Of(PyObject* object) {
    return OfType(reinterpret_cast<PyObject*>(Py_TYPE(object)));
  }
  static const Host* OfType(PyObject* type);

  // A view of the array's memory.
  virtual phi::DenseTensor Import(PyObject* array, Use use, Borrowed* borrowed) const;

  // A new array of the host's, or nothing if we are to allocate it and call Adopt().
  virtual Ref Empty(phi::DataType dtype, const phi::DDim& dims, const phi::DDim& strides,
                    phi::Place place) const;
  // The address of an array from Empty().
  virtual void* AddressOf(PyObject* fresh) const;
  Ref Adopt(const phi::DenseTensor& tensor) const;

  // A host with a stream and threads of its own leads a call with arrays from several.
  virtual bool has_runtime() const { return false; }
  virtual phi::gpuStream_t Stream(int device) const;
  // Null for the library's own pool.
  virtual std::shared_ptr<phi::Executor> Threads() const { return nullptr; }

 private:
  Ref library_;
};

// `module` is numpy or torch.
std::unique_ptr<Host> MakeNumpyHost(PyObject* module);
std::unique_ptr<Host> MakeTorchHost(PyObject* module);

inline Ref ShapeTuple(const phi::DDim& dims) {
  Ref shape(PyTuple_New(dims.size()));
  for (int axis = 0; axis < dims.size(); ++axis)
    PyTuple_SetItem(shape.get(), axis, Ref(PyLong_FromLongLong(dims[axis])).release());
  return shape;
}

// Refuses a value whose library records a graph that our result would be missing from.
void ExpectUntracked(PyObject* value);
[[noreturn]] void ThrowTracked();

// Calls array.__dlpack__(**keywords), whose max_version a producer from before DLPack 1.0 refuses.
Ref RequestCapsule(PyObject* array, PyObject* keywords);
// A new {"max_version": (1, N)}.
Ref CapsuleKeywords();

}  // namespace phi_python
