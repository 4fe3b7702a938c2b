#include "python/src/attribute.h"

#include <type_traits>
#include <utility>
#include "python/src/host.h"

namespace phi_python {
namespace {

namespace errors = phi::errors;

[[noreturn]] void Refuse(const char* expected, PyObject* value) {
  PyErr_Clear();
  PADDLE_THROW(errors::InvalidType("expected %s, got %s", expected, TypeNameOf(value)));
}

// An array or a NumPy scalar as Python numbers. For an array on a GPU this waits.
Ref AsPlain(PyObject* value) {
  if (PyObject_HasAttrString(value, "tolist") == 0) return Ref::Share(value);
  ExpectUntracked(value);
  return Ref(PyObject_CallMethod(value, "tolist", nullptr));
}

template <typename T>
T Convert(PyObject* value);

template <>
int64_t Convert(PyObject* value) {
  int overflow = 0;
  const int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
  if (number == -1 && PyErr_Occurred() != nullptr) Refuse("an integer", value);
  PADDLE_ENFORCE_EQ(
      overflow, 0,
      errors::InvalidArgument("expected an integer that fits in 64 bits, got %s", Text(value)));
  return number;
}

template <>
int Convert(PyObject* value) {
  return phi::Scalar(Convert<int64_t>(value)).to<int>();
}

template <>
phi::Scalar Convert(PyObject* value) {
  const Ref plain =
      PyLong_Check(value) || PyFloat_Check(value) ? Ref::Share(value) : AsPlain(value);
  PyObject* number = plain.get();
  // An array of one element, as Paddle passes.
  if (number != value && PyList_Check(number) && PyList_Size(number) == 1)
    number = PyList_GetItem(number, 0);
  if (PyBool_Check(number)) return number == Py_True;
  if (PyFloat_Check(number)) return PyFloat_AsDouble(number);
  if (PyComplex_Check(number))
    return phi::complex128{PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number)};
  if (!PyLong_Check(number)) Refuse("a number", value);
  int overflow = 0;
  const int64_t integer = PyLong_AsLongLongAndOverflow(number, &overflow);
  if (overflow == 0) return integer;
  const uint64_t large = PyLong_AsUnsignedLongLong(number);
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  return PyFloat_AsDouble(Ref(PyNumber_Float(number)).get());
}

template <>
double Convert(PyObject* value) {
  return Convert<phi::Scalar>(value).to<double>();
}

template <>
float Convert(PyObject* value) {
  return Convert<phi::Scalar>(value).to<float>();
}

template <>
bool Convert(PyObject* value) {
  const phi::Scalar number = Convert<phi::Scalar>(value);
  if (number.dtype() != phi::DataType::BOOL && number.dtype() != phi::DataType::INT64)
    Refuse("a bool", value);
  return number.to<bool>();
}

template <>
std::string Convert(PyObject* value) {
  if (!PyUnicode_Check(value)) Refuse("a string", value);
  return Text(value);
}

template <>
phi::DataType Convert(PyObject* value) {
  if (value == Py_None) return phi::DataType::UNDEFINED;
  static constinit HostsFunction dtype_name("dtype_name");
  return phi::StringToDataType(Text(Call(dtype_name.get(), value).get()));
}

template <>
phi::Place Convert(PyObject* value) {
  static constinit HostsFunction gpu_index("gpu_index");
  const Ref device = Call(gpu_index.get(), value);
  if (device.get() == Py_None) return phi::CPUPlace();
  return phi::GPUPlace(Convert<int>(device.get()));
}

// One value counts as a list of one.
template <typename List, typename Item>
List ConvertList(PyObject* value) {
  List list;
  const Ref plain = IsSequence(value) || PyLong_Check(value) ? Ref::Share(value) : AsPlain(value);
  if (!IsSequence(plain.get()) &&
      (PyUnicode_Check(plain.get()) || PySequence_Check(plain.get()) == 0)) {
    list.push_back(Convert<Item>(plain.get()));
    return list;
  }
  const Items items(plain.get());
  if constexpr (requires { list.reserve(0); }) list.reserve(items.size());
  for (Py_ssize_t i = 0; i < items.size(); ++i) list.push_back(Convert<Item>(items[i]));
  return list;
}

}  // namespace

phi::Scalar ToScalar(PyObject* value) { return Convert<phi::Scalar>(value); }

void AddAttribute(PyObject* value, const phi::Attribute& prototype, phi::KernelContext* call) {
  std::visit(
      [&]<typename T>(const T& /*type*/) {
        if constexpr (std::is_same_v<T, phi::IntArray>) {
          call->EmplaceBackAttr(ConvertList<T, int64_t>(value));
        } else if constexpr (requires { typename T::value_type; } &&
                             !std::is_same_v<T, std::string>) {
          call->EmplaceBackAttr(ConvertList<T, typename T::value_type>(value));
        } else {
          call->EmplaceBackAttr(Convert<T>(value));
        }
      },
      prototype);
}

}  // namespace phi_python
