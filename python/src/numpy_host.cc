#include <array>

#include "python/src/dlpack.h"
#include "python/src/host.h"

namespace phi_python {
namespace {

class NumpyHost : public Host {
 public:
  explicit NumpyHost(PyObject* numpy)
      : Host(Ref()),
        empty_(Attr(numpy, "empty")),
        ndarray_(Attr(numpy, "ndarray")),
        make_dtype_(Attr(numpy, "dtype")) {}

  phi::DenseTensor Import(PyObject* array, Use /*use*/, Borrowed* borrowed) const override {
    // Before DLPack 1.0, NumPy exported writable arrays only.
    return FromCapsule(borrowed->kept.emplace_back(RequestCapsule(array, keywords_.get())).get(),
                       false);
  }

  Ref Empty(phi::DataType dtype, const phi::DDim& dims, const phi::DDim& strides,
            phi::Place place) const override {
    PADDLE_ENFORCE(!place.is_gpu(),
                   phi::errors::InvalidArgument("the result would be NumPy's, which cannot be on "
                                                "%s; give a torch dtype or device, or out=",
                                                place));
    Ref& numpy_dtype = dtypes_[static_cast<int>(dtype)];
    if (numpy_dtype.get() == nullptr)
      numpy_dtype = Call(make_dtype_.get(), Intern(phi::Format("%s", dtype).c_str()).get());
    if (phi::IsContiguous(dims, strides))
      return Call(empty_.get(), ShapeTuple(dims).get(), numpy_dtype.get());
    phi::DDim bytes = strides;
    for (int axis = 0; axis < dims.size(); ++axis) bytes[axis] *= phi::SizeOf(dtype);
    return Call(ndarray_.get(), ShapeTuple(dims).get(), numpy_dtype.get(), Py_None,
                Ref(PyLong_FromLong(0)).get(), ShapeTuple(bytes).get());
  }

  void* AddressOf(PyObject* fresh) const override {
    Py_buffer buffer;
    if (PyObject_GetBuffer(fresh, &buffer, PyBUF_STRIDED) != 0) throw PythonError();
    void* address = buffer.buf;
    PyBuffer_Release(&buffer);
    return address;
  }

  phi::gpuStream_t Stream(int /*device*/) const override { return nullptr; }

 private:
  Ref empty_;
  Ref ndarray_;
  Ref make_dtype_;
  Ref keywords_ = CapsuleKeywords();
  mutable std::array<Ref, phi::kDataTypeSlots> dtypes_;
};

}  // namespace

std::unique_ptr<Host> MakeNumpyHost(PyObject* module) {
  return std::make_unique<NumpyHost>(module);
}

}  // namespace phi_python
