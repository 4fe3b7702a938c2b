#pragma once

#include <array>
#include <string>

#include "phi/core/dense_tensor.h"
#include "python/src/object.h"

// torch's functions, looked up by name so that nothing links to it.
namespace phi_python {

// Null if torch does not export it.
void* FindInTorch(const std::string& name);

template <typename Function>
bool FindInTorch(const std::string& name, Function** function) {
  *function = reinterpret_cast<Function*>(FindInTorch(name));
  return *function != nullptr;
}

// Reads and makes tensors in a third of the time that torch's Python functions take. Where it gives
// nothing, they do the job or raise torch's own error.
class TorchAbi {
 public:
  explicit TorchAbi(PyObject* torch);

  // A view of a strided tensor whose memory holds its values as they are.
  bool View(PyObject* tensor, phi::DenseTensor* view, bool* requires_grad) const;
  Ref Empty(phi::DataType dtype, const phi::DDim& dims, const phi::DDim& strides,
            phi::Place place) const;
  void* AddressOf(PyObject* fresh) const;

 private:
  // An at::Tensor, which is the address of its TensorImpl.
  using Handle = void**;
  template <typename T>
  using Getter = int32_t (*)(Handle, T*);

  static Handle HandleOf(PyObject* tensor) { return reinterpret_cast<Handle>(tensor + 1); }
  bool FindFunctions();

  int32_t (*empty_)(int64_t, const int64_t*, const int64_t*, int32_t, int32_t, int32_t,
                    Handle*) = nullptr;
  int32_t (*release_)(Handle) = nullptr;
  PyObject* (*wrap_)(Handle) = nullptr;
  Getter<void*> data_ = nullptr;
  Getter<int64_t> rank_ = nullptr;
  Getter<int64_t*> sizes_ = nullptr;
  Getter<int64_t*> strides_ = nullptr;
  Getter<int32_t> dtype_ = nullptr;
  Getter<int32_t> layout_ = nullptr;
  Getter<int32_t> device_type_ = nullptr;
  Getter<int32_t> device_index_ = nullptr;
  bool (*is_neg_)(Handle) = nullptr;
  bool (*is_conj_)(Handle) = nullptr;
  bool (*requires_grad_)(void*) = nullptr;

  bool is_usable_ = false;
  // torch's codes, or -1.
  int32_t strided_ = -1;
  int32_t cpu_ = -1;
  int32_t cuda_ = -1;
  std::array<int32_t, phi::kDataTypeSlots> codes_ = {};
  std::array<phi::DataType, 64> dtypes_ = {};
};

}  // namespace phi_python
