#include "phi/core/op_schema.h"

#include <type_traits>
#include <variant>

#include "phi/core/kernel_call.h"

namespace phi::inline v1 {

DataType OpSchema::KernelDataType(const KernelContext& call) const {
  if (dtype_attribute >= 0) {
    const auto dtype = std::get<DataType>(call.attributes().at(dtype_attribute - inputs.size()));
    if (dtype != DataType::UNDEFINED) return dtype;
  }
  if (dtype_input < 0) return fixed_dtype;
  return std::visit(
      []<typename Input>(const Input& input) {
        if constexpr (std::is_pointer_v<Input>) {
          return input != nullptr ? DataTypeOf(*input) : DataType::UNDEFINED;
        } else {
          return DataTypeOf(input);
        }
      },
      call.inputs().at(dtype_input));
}

size_t OpSchema::CountOf(const OutputSchema& output, const KernelContext& call) const {
  const auto attribute = [&](int argument) -> const Attribute& {
    return call.attributes().at(argument - inputs.size());
  };
  if (output.counted_along >= 0) {
    const Attribute& axis = attribute(output.counted_along);
    return OutputCount(
        name, *std::get<const DenseTensor*>(call.inputs().at(output.counted_by)),
        std::holds_alternative<int>(axis) ? std::get<int>(axis) : std::get<int64_t>(axis));
  }
  const auto count = [&]<typename T>(const T& value) -> size_t {
    if constexpr (std::is_same_v<T, int> || std::is_same_v<T, int64_t>) {
      return OutputCount(name, attributes[output.counted_by - inputs.size()].name, value);
    } else if constexpr (std::is_same_v<T, const TensorArray*>) {
      return value->size();
    } else if constexpr (requires { value.size(); }) {
      return value.size();
    }
    return 0;
  };
  return output.counted_by < std::ssize(inputs)
             ? std::visit(count, call.inputs().at(output.counted_by))
             : std::visit(count, attribute(output.counted_by));
}

}  // namespace phi::inline v1
