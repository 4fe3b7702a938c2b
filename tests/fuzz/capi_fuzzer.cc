// Calls any op through the C interface with any arguments whose memory is what they say it is.
#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "phi/capi/phi.h"

namespace {

constexpr int64_t kMostElements = 4096;
constexpr std::array<DLDataType, 8> kDataTypes = {{{kDLFloat, 32, 1},
                                                   {kDLInt, 64, 1},
                                                   {kDLInt, 32, 1},
                                                   {kDLFloat, 16, 1},
                                                   {kDLFloat, 64, 1},
                                                   {kDLUInt, 8, 1},
                                                   {kDLBfloat, 16, 1},
                                                   {kDLComplex, 64, 1}}};

// Draws values, and owns what they point at.
class Values {
 public:
  Values(const uint8_t* data, size_t size) : bytes_(data, size) {}

  int64_t Choice(int64_t count) { return Take<uint8_t>() % count; }

  PhiValue For(const PhiParam& param) {
    if (param.is_optional != 0 && Choice(2) == 0) return {PHI_NONE, 0, {}};
    const auto kind = static_cast<int32_t>(IsRare() ? Choice(PHI_NUMBERS + 2) : param.kind);
    PhiValue value = {kind == PHI_NUMBER    ? PHI_INT
                      : kind == PHI_NUMBERS ? PHI_INTS
                                            : kind,
                      kind == PHI_TENSOR ? 1 : Choice(5),
                      {}};
    switch (value.kind) {
      case PHI_TENSOR:
      case PHI_TENSORS:
        value.as.tensors = Several<DLTensor>(value.count, [&] { return AnyTensor(); });
        break;
      case PHI_INTS:
        value.as.integers = Several<int64_t>(value.count, [&] { return Integer(); });
        break;
      case PHI_FLOATS:
        value.as.reals = Several<double>(value.count, [&] { return Real(); });
        break;
      case PHI_STRINGS:
        value.as.strings = Several<const char*>(value.count, [&] { return Text(); });
        break;
      case PHI_STRING:
        value.as.string = Text();
        break;
      case PHI_FLOAT:
        value.as.real = Real();
        break;
      case PHI_DTYPE:
        value.as.dtype = DataType();
        break;
      case PHI_DEVICE:
        value.as.device = Device();
        break;
      default:
        value.as.integer = Integer();
    }
    return value;
  }

  // False if a result is too large to make.
  bool Outputs(const PhiOp& op, const std::vector<PhiShape>& shapes,
               std::vector<PhiValue>* outputs) {
    for (int output = 0; output < op.output_count; ++output) {
      std::vector<DLTensor> tensors;
      for (const PhiShape& shape : shapes) {
        if (shape.output != output) continue;
        int64_t count = 1;
        for (int axis = 0; axis < shape.ndim && count <= kMostElements; ++axis)
          count *= std::clamp<int64_t>(shape.shape[axis], 1, kMostElements + 1);
        if (count > kMostElements) return false;
        tensors.push_back(Tensor(shape.dtype, {shape.shape, shape.shape + shape.ndim}));
      }
      PhiValue value = {tensors.empty() && op.outputs[output].kind == PHI_TENSOR
                            ? PHI_NONE
                            : op.outputs[output].kind,
                        std::ssize(tensors),
                        {}};
      value.as.tensors =
          Several<DLTensor>(value.count, [&, next = 0]() mutable { return tensors[next++]; });
      outputs->push_back(IsRare() ? For(op.outputs[output]) : value);
    }
    return true;
  }

 private:
  // Zero, once the input has run out.
  template <typename T>
  T Take() {
    T value = 0;
    if (bytes_.size() < sizeof(T)) return value;
    std::memcpy(&value, bytes_.data(), sizeof(T));
    bytes_ = bytes_.subspan(sizeof(T));
    return value;
  }

  bool IsRare() { return Choice(32) == 31; }
  int64_t Integer() { return IsRare() ? Take<int64_t>() : (Choice(12) + 3) % 12 - 3; }
  double Real() { return IsRare() ? Take<double>() : static_cast<double>(Integer()) / 2; }
  const char* Text() {
    return std::array<const char*, 5>{"SUM", "MEAN", "MAX", "", nullptr}[Choice(5)];
  }
  DLDevice Device() { return {IsRare() ? kDLCUDA : kDLCPU, 0}; }
  DLDataType DataType() {
    if (!IsRare()) return kDataTypes[Choice(kDataTypes.size())];
    return {static_cast<uint8_t>(Choice(20)), static_cast<uint8_t>(Choice(256)),
            static_cast<uint16_t>(Choice(3))};
  }

  template <typename T, typename Make>
  T* Several(int64_t count, Make make) {
    T* const items = new T[count];
    kept_.emplace_back(items, std::default_delete<T[]>());
    for (int64_t i = 0; i < count; ++i) items[i] = make();
    return items;
  }

  DLTensor AnyTensor() {
    std::vector<int64_t> shape(IsRare() ? Choice(15) : Choice(5));
    for (int64_t room = kMostElements; int64_t& size : shape)
      room /= std::max<int64_t>(size = std::min((Choice(9) + 1) % 9, room), 1);
    return Tensor(DataType(), shape);
  }

  // Its memory ends with its last element, and holds small whole numbers or any bits.
  DLTensor Tensor(DLDataType dtype, const std::vector<int64_t>& shape) {
    const int64_t rank = std::ssize(shape);
    int64_t* const sizes =
        Several<int64_t>(rank, [&, next = 0]() mutable { return shape[next++]; });
    auto* const strides = Several<int64_t>(rank, [] { return 0; });
    int64_t first = 0;
    int64_t count = 1;
    for (int64_t axis = rank - 1; axis >= 0; --axis) {
      strides[axis] = count * (IsRare() ? Choice(4) - 1 : 1);
      const int64_t reach = strides[axis] * std::max<int64_t>(shape[axis] - 1, 0);
      first -= std::min<int64_t>(reach, 0);
      count += std::abs(reach);
    }
    const int64_t width = std::max(dtype.bits / 8, 1);
    auto* const data = Several<uint8_t>(count * width, [] { return 0; });
    for (int64_t i = 0; i < std::min<int64_t>(count, 8); ++i) {
      const int64_t whole = Integer();
      const auto real = static_cast<float>(whole);
      const bool is_real = dtype.code == kDLFloat && width == sizeof(real) && !IsRare();
      std::memcpy(data + i * width, is_real ? static_cast<const void*>(&real) : &whole,
                  std::min<int64_t>(width, 8));
    }
    if (rank > 0 && IsRare()) sizes[0] = -1 - Choice(2);
    return {IsRare() ? nullptr : data,
            Device(),
            static_cast<int32_t>(rank),
            dtype,
            sizes,
            strides,
            static_cast<uint64_t>(first * width)};
  }

  std::span<const uint8_t> bytes_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::array<const PhiOp*, 1024> ops;
  int64_t count = 0;
  phi_list_ops(ops.data(), ops.size(), &count);
  Values values(data, size);
  const PhiOp& op = *ops[(values.Choice(4) * 256 + values.Choice(256)) % count];
  std::vector<PhiValue> args;
  args.reserve(op.arg_count);
  for (int i = 0; i < op.arg_count; ++i) args.push_back(values.For(op.args[i]));
  std::vector<PhiShape> shapes(64);
  if (phi_infer(&op, args.data(), op.arg_count, shapes.data(), std::ssize(shapes), &count) !=
          PHI_OK ||
      count > std::ssize(shapes))
    return 0;
  shapes.resize(count);
  std::vector<PhiValue> outputs;
  if (values.Outputs(op, shapes, &outputs))
    phi_run(&op, args.data(), op.arg_count, outputs.data(), op.output_count, nullptr);
  return 0;
}
