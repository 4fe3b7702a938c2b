#include "ops.h"

#include <utility>
#include <variant>

#include "phi/core/kernel_factory.h"

namespace tiny {
namespace {

using phi::errors::InvalidArgument;

template <typename Map>
auto* Find(Map& map, const char* name) {
  const auto entry = map.find(name);
  return entry == map.end() ? nullptr : &entry->second;
}

}  // namespace

Arguments Bind(const phi::OpSchema& op, const std::vector<Tensor>& inputs, Attributes attributes) {
  PADDLE_ENFORCE_LE(inputs.size(), op.inputs.size(),
                    InvalidArgument("%s: too many inputs", op.name));
  Arguments arguments;
  for (size_t i = 0; i < inputs.size(); ++i) arguments.inputs[op.inputs[i].name] = inputs[i];
  for (const phi::AttributeSchema& attribute : op.attributes) {
    arguments.attributes.insert(attributes.extract(attribute.name));
    if (attribute.has_default) arguments.attributes.emplace(attribute.name, attribute.prototype);
  }
  PADDLE_ENFORCE(attributes.empty(),
                 InvalidArgument("%s has no attribute %s", op.name, attributes.begin()->first));
  return arguments;
}

void Launch(const phi::DeviceContext& context, const phi::OpSchema& op, const Arguments& arguments,
            Tensors& outputs) {
  phi::KernelContext call(&context);
  for (const phi::InputSchema& input : op.inputs) {
    const Tensor* given = Find(arguments.inputs, input.name);
    PADDLE_ENFORCE(given || input.optional, InvalidArgument("%s needs %s", op.name, input.name));
    call.EmplaceBackInput(given);
  }
  for (const phi::AttributeSchema& attribute : op.attributes) {
    const phi::Attribute* given = Find(arguments.attributes, attribute.name);
    PADDLE_ENFORCE(given || attribute.has_default,
                   InvalidArgument("%s needs %s", op.name, attribute.name));
    call.EmplaceBackAttr(given ? *given : attribute.prototype);
  }
  for (const phi::OutputSchema& output : op.outputs)
    call.EmplaceBackOutput(Find(outputs, output.name));

  const phi::KernelKey key(context.GetPlace().GetType(), op.KernelDataType(call));
  phi::KernelFactory::Instance().SelectKernelOrThrowError(op.kernel, key).kernel(&call);
}

Tensor Call(const phi::DeviceContext& context, std::string_view name,
            const std::vector<Tensor>& inputs, Attributes attributes) {
  const phi::OpSchema& op = phi::FindOpSchema(name);
  Tensors outputs = {{op.outputs[0].name, {}}};
  Launch(context, op, Bind(op, inputs, std::move(attributes)), outputs);
  return outputs.at(op.outputs[0].name);
}

}  // namespace tiny
