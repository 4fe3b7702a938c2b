#include "python/src/torch_abi.h"

#include <dlfcn.h>

#include <memory>
#include <span>

namespace phi_python {
namespace {

int32_t CodeOf(const std::string& name) {
  int32_t (*code)() = nullptr;
  return FindInTorch("aoti_torch_" + name, &code) ? code() : -1;
}

}  // namespace

void* FindInTorch(const std::string& name) {
  static void* const library = dlopen("libtorch_python.so", RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr ? dlsym(library, name.c_str()) : nullptr;
}

// The first are in torch's stable C interface. The names of the others spell their signatures.
bool TorchAbi::FindFunctions() {
  return FindInTorch("aoti_torch_empty_strided", &empty_) &&
         FindInTorch("aoti_torch_delete_tensor_object", &release_) &&
         FindInTorch("aoti_torch_get_data_ptr", &data_) &&
         FindInTorch("aoti_torch_get_dim", &rank_) &&
         FindInTorch("aoti_torch_get_sizes", &sizes_) &&
         FindInTorch("aoti_torch_get_strides", &strides_) &&
         FindInTorch("aoti_torch_get_dtype", &dtype_) &&
         FindInTorch("aoti_torch_get_layout", &layout_) &&
         FindInTorch("aoti_torch_get_device_type", &device_type_) &&
         FindInTorch("aoti_torch_get_device_index", &device_index_) &&
         FindInTorch("_Z16THPVariable_WrapRKN2at10TensorBaseE", &wrap_) &&
         FindInTorch("_ZN2at6native6is_negERKNS_6TensorE", &is_neg_) &&
         FindInTorch("_ZN2at6native7is_conjERKNS_6TensorE", &is_conj_) &&
         FindInTorch("_ZNK3c1010TensorImpl13requires_gradEv", &requires_grad_);
}

TorchAbi::TorchAbi(PyObject* torch) {
  if (!FindFunctions()) return;
  // Checks that a Python tensor starts with its at::Tensor.
  const Ref probe = Call(Attr(torch, "Tensor").get());
  is_usable_ = *HandleOf(probe.get()) == PyLong_AsVoidPtr(Attr(probe.get(), "_cdata").get());
  strided_ = CodeOf("layout_strided");
  cpu_ = CodeOf("device_type_cpu");
  cuda_ = CodeOf("device_type_cuda");
  for (const phi::DataType dtype : phi::kAllDataTypes) {
    const int32_t code = codes_[static_cast<int>(dtype)] = CodeOf(phi::Format("dtype_%s", dtype));
    if (code >= 0 && code < std::ssize(dtypes_)) dtypes_[code] = dtype;
  }
}

bool TorchAbi::View(PyObject* tensor, phi::DenseTensor* view, bool* requires_grad) const {
  Handle handle = HandleOf(tensor);
  int32_t layout = 0;
  int32_t device = 0;
  int32_t code = 0;
  if (!is_usable_ || layout_(handle, &layout) != 0 || layout != strided_ ||
      device_type_(handle, &device) != 0 || (device != cpu_ && device != cuda_) ||
      dtype_(handle, &code) != 0 || code >= std::ssize(dtypes_) ||
      dtypes_[code] == phi::DataType::UNDEFINED || is_neg_(handle) || is_conj_(handle))
    return false;
  void* data = nullptr;
  int64_t rank = 0;
  int64_t* sizes = nullptr;
  int64_t* strides = nullptr;
  int32_t index = 0;
  if (data_(handle, &data) != 0 || rank_(handle, &rank) != 0 || sizes_(handle, &sizes) != 0 ||
      strides_(handle, &strides) != 0 || (device == cuda_ && device_index_(handle, &index) != 0))
    return false;
  *view = phi::DenseTensor::Borrow(
      data,
      {dtypes_[code], phi::DDim(std::span<const int64_t>(sizes, rank)),
       phi::DDim(std::span<const int64_t>(strides, rank))},
      device == cuda_ ? phi::Place(phi::GPUPlace(index)) : phi::CPUPlace());
  *requires_grad = requires_grad_(*handle);
  return true;
}

Ref TorchAbi::Empty(phi::DataType dtype, const phi::DDim& dims, const phi::DDim& strides,
                    phi::Place place) const {
  const int32_t code = codes_[static_cast<int>(dtype)];
  Handle tensor = nullptr;
  if (!is_usable_ || code < 0 ||
      empty_(dims.size(), dims.Get(), strides.Get(), code, place.is_gpu() ? cuda_ : cpu_,
             place.GetDeviceId(), &tensor) != 0)
    return {};
  return Ref(wrap_(std::unique_ptr<void*, decltype(release_)>(tensor, release_).get()));
}

void* TorchAbi::AddressOf(PyObject* fresh) const {
  void* data = nullptr;
  return is_usable_ && data_(HandleOf(fresh), &data) == 0 ? data : nullptr;
}

}  // namespace phi_python
