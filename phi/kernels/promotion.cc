#include "phi/kernels/promotion.h"

#include <algorithm>
#include <cmath>

#include "phi/kernels/funcs/cast.h"
#include "phi/kernels/funcs/copy.h"

namespace phi::inline v1 {
namespace {

enum Kind : char { kBool, kInteger, kFloat, kOther };

Kind KindOf(DataType dtype) {
  if (!IsComputable(dtype)) return kOther;
  return IsFloating(dtype) ? kFloat : dtype == DataType::BOOL ? kBool : kInteger;
}

// Rounding is allowed, but not to infinity or to 0.
std::vector<std::byte> EncodeOperand(const Scalar& number, DataType dtype) {
  std::vector<std::byte> encoded = funcs::Encode({&number, 1}, dtype);
  VisitDataType(dtype, [&]<typename T>(std::type_identity<T>) {
    if constexpr (IsFloating(kDataTypeOf<T>)) {
      const auto given = number.to<double>();
      const auto rounded = static_cast<double>(number.to<T>());
      PADDLE_ENFORCE(std::isinf(rounded) == std::isinf(given) && (rounded == 0) == (given == 0),
                     errors::InvalidArgument(
                         "the number %s would become %s in %s; cast the tensor, or use scale",
                         number, rounded, dtype));
    }
  });
  return encoded;
}

}  // namespace

DataType PromoteTypes(DataType a, DataType b) {
  if (a == b) return a;
  if (KindOf(a) == kOther || KindOf(b) == kOther) return DataType::UNDEFINED;
  if (KindOf(a) != KindOf(b)) return KindOf(a) > KindOf(b) ? a : b;
  if (SizeOf(a) != SizeOf(b)) return SizeOf(a) > SizeOf(b) ? a : b;
  return KindOf(a) == kFloat ? DataType::FLOAT32 : DataType::INT16;
}

DataType Promotion::CommonType(std::span<const TensorOrNumber> operands) {
  const DenseTensor* first = nullptr;
  DataType common = DataType::BOOL;
  for (const TensorOrNumber& operand : operands) {
    if (operand.tensor_ == nullptr) continue;
    const DataType dtype = operand.tensor_->dtype();
    const DataType both = first == nullptr ? dtype : PromoteTypes(common, dtype);
    PADDLE_ENFORCE(first == nullptr || both != DataType::UNDEFINED || dtype == common,
                   errors::InvalidType("%s and %s have no common dtype", common, dtype));
    first = operand.tensor_;
    common = both;
  }
  for (const TensorOrNumber& operand : operands) {
    if (operand.tensor_ != nullptr) continue;
    const DataType own = operand.number_.dtype();
    const Kind kind = own == DataType::UINT64 ? kInteger : std::min(KindOf(own), kFloat);
    if (kind > KindOf(common)) common = kind == kFloat ? DataType::FLOAT32 : DataType::INT64;
  }
  return common;
}

Promotion::Promotion(const DeviceContext& context, const char* op,
                     std::span<const TensorOrNumber> operands) try {
  const DataType dtype = CommonType(operands);
  for (const TensorOrNumber& operand : operands) {
    const DenseTensor* tensor = operand.tensor_;
    // The kernel has the words for a tensor that it cannot read.
    if (tensor != nullptr && (tensor->dtype() == dtype || !tensor->initialized() ||
                              tensor->place() != context.GetPlace())) {
      tensors_.push_back(tensor);
      continue;
    }
    const std::vector<std::byte> number =
        tensor == nullptr ? EncodeOperand(operand.number_, dtype) : std::vector<std::byte>();
    converted_.reserve(operands.size());
    const DenseTensor& converted =
        converted_.emplace_back(context.Empty(dtype, tensor != nullptr ? tensor->dims() : DDim()));
    const auto convert = [&](const auto& device) {
      tensor != nullptr ? funcs::Cast(device, converted, *tensor)
                        : funcs::Fill(device, converted, number.data());
    };
#ifdef PHI_WITH_CUDA
    if (context.GetPlace().is_gpu()) convert(static_cast<const GPUContext&>(context));
#endif
    if (!context.GetPlace().is_gpu()) convert(static_cast<const CPUContext&>(context));
    tensors_.push_back(&converted);
  }
} catch (EnforceNotMet& error) {
  error.AddContext(op);
}

}  // namespace phi::inline v1
