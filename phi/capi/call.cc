#include "phi/capi/call.h"

#include <algorithm>
#include <utility>

#include "phi/backends/context_pool.h"
#include "phi/capi/dl_tensor.h"
#include "phi/capi/values.h"

namespace phi::inline v1::capi {
namespace {

PhiKind KindOf(TensorKind kind) { return kind == TensorKind::kTensor ? PHI_TENSOR : PHI_TENSORS; }

GPUContext GPUContextOn(Place place, void* stream) {
  return DeviceContextPool::Instance().OnStream(place, static_cast<gpuStream_t>(stream));
}

// One call's boxed arguments. A thread reuses their storage, so a small call allocates nothing.
class Call {
 public:
  Call(const Op& op, std::span<const PhiValue> args) : op_(op), schema_(op.schema) {
    PADDLE_ENFORCE_LE(std::ssize(args), op.described.arg_count,
                      errors::InvalidArgument("%s: expected at most %d arguments, got %d",
                                              schema_.name, op.described.arg_count, args.size()));
    frame_.boxed.Clear();
    if (frame_.tensors.size() < op.params.size()) frame_.tensors.resize(op.params.size());
    ForEachParam(0, op.described.arg_count, args, [&](size_t param, const PhiValue& value) {
      if (param < schema_.inputs.size()) return AddInput(param, value);
      const AttributeSchema& attribute = schema_.attributes[param - schema_.inputs.size()];
      if (value.kind == PHI_NONE && attribute.has_default)
        return frame_.boxed.EmplaceBackAttr(attribute.prototype);
      AddAttribute(value, attribute.prototype, &frame_.boxed);
    });
    for (const OutputSchema& output : schema_.outputs) {
      PADDLE_ENFORCE(schema_.entry < 0 || output.kind != TensorKind::kTensorArray,
                     errors::Unimplemented("%s: it replaces an entry of an array, which a C host "
                                           "does in its own list",
                                           schema_.name));
    }
  }

  ~Call() { SpareFrame() = std::move(frame_); }

  std::vector<PhiShape> Infer() {
    const std::span results = std::span(frame_.tensors).subspan(op_.described.arg_count);
    for (size_t i = 0; i < schema_.outputs.size(); ++i) {
      const OutputSchema& output = schema_.outputs[i];
      results[i].assign(output.kind == TensorKind::kTensorList
                            ? schema_.CountOf(output, frame_.boxed)
                            : size_t{output.kind == TensorKind::kTensor},
                        DenseTensor());
      Box(output.kind, results[i], PointersTo(results[i]));
    }
    Select(Backend::CPU);
    RunWith(CPUContext(), schema_.infer);
    std::vector<PhiShape> shapes;
    for (size_t i = 0; i < schema_.outputs.size(); ++i) {
      for (const DenseTensor& tensor : results[i]) {
        PhiShape& shape = shapes.emplace_back(PhiShape{
            static_cast<int32_t>(i), ToDLType(tensor.dtype()), tensor.dims().size(), {}, {}});
        std::ranges::copy(tensor.dims(), shape.shape);
        std::ranges::copy(tensor.strides(), shape.strides);
      }
    }
    return shapes;
  }

  void Run(std::span<const PhiValue> outputs, void* stream) {
    PADDLE_ENFORCE_EQ(outputs.size(), schema_.outputs.size(),
                      errors::InvalidArgument("%s: expected %d outputs, got %d", schema_.name,
                                              schema_.outputs.size(), outputs.size()));
    const size_t first = op_.described.arg_count;
    ForEachParam(first, outputs.size(), outputs, [&](size_t param, const PhiValue& value) {
      AddOutput(schema_.outputs[param - first], value, frame_.tensors[param]);
    });
    if (!place_.is_gpu()) return RunWith(CPUContext(), Select(Backend::CPU));
    RunWith(GPUContextOn(place_, stream), Select(Backend::GPU));
  }

 private:
  struct Frame {
    KernelContext boxed;
    // For each parameter.
    std::vector<TensorArray> tensors;
  };

  static Frame& SpareFrame() {
    thread_local Frame frame;
    return frame;
  }

  // Errors gain the names of the op and the parameter.
  template <typename Visit>
  void ForEachParam(size_t first, size_t count, std::span<const PhiValue> values,
                    const Visit& visit) const {
    for (size_t i = 0; i < count; ++i) {
      try {
        visit(first + i, i < values.size() ? values[i] : PhiValue{});
      } catch (EnforceNotMet& error) {
        error.AddContext(Format("%s: %s", schema_.name, op_.params[first + i].name));
        throw;
      }
    }
  }

  void Import(const PhiValue& value, TensorKind kind, bool is_input, TensorArray& tensors) {
    ExpectKind(value, KindOf(kind));
    tensors.clear();
    for (const DLTensor& array :
         ListAt(value.as.tensors, kind == TensorKind::kTensor ? 1 : value.count)) {
      if (array.dtype.bits == 0 && kind != TensorKind::kTensor) {
        tensors.emplace_back();
      } else if (is_input && array.data == nullptr && product(MetaOf(array).dims) != 0) {
        tensors.emplace_back(MetaOf(array));
      } else {
        // Outputs come last, so they decide.
        place_ = tensors.emplace_back(FromDLTensor(array, is_input)).place();
      }
    }
  }

  void AddInput(size_t param, const PhiValue& value) {
    const InputSchema& input = schema_.inputs[param];
    TensorArray& tensors = frame_.tensors[param];
    if (value.kind == PHI_NONE && input.optional) return frame_.boxed.EmplaceBackInput(nullptr);
    Import(value, input.kind, true, tensors);
    if (input.kind == TensorKind::kTensor) return frame_.boxed.EmplaceBackInput(&tensors[0]);
    if (input.kind == TensorKind::kTensorArray) return frame_.boxed.EmplaceBackInput(&tensors);
    frame_.boxed.EmplaceBackInputs(PointersTo(std::as_const(tensors)));
  }

  void Box(TensorKind kind, TensorArray& tensors, std::vector<DenseTensor*> list) {
    if (kind == TensorKind::kTensor) return frame_.boxed.EmplaceBackOutput(&tensors[0]);
    if (kind == TensorKind::kTensorArray) return frame_.boxed.EmplaceBackOutput(&tensors);
    frame_.boxed.EmplaceBackOutputs(std::move(list));
  }

  void AddOutput(const OutputSchema& output, const PhiValue& value, TensorArray& tensors) {
    const bool is_list = output.kind == TensorKind::kTensorList;
    if (value.kind == PHI_NONE && output.optional) {
      if (!is_list) return frame_.boxed.EmplaceBackOutput(nullptr);
      return Box(output.kind, tensors,
                 std::vector<DenseTensor*>(schema_.CountOf(output, frame_.boxed)));
    }
    Import(value, output.kind, false, tensors);
    std::vector<DenseTensor*> wanted;
    for (size_t i = 0; is_list && i < tensors.size(); ++i)
      wanted.push_back(tensors[i].initialized() ? &tensors[i] : nullptr);
    Box(output.kind, tensors, std::move(wanted));
  }

  const Kernel& Select(Backend backend) const {
    return op_.kernels.Select({backend, schema_.KernelDataType(frame_.boxed)});
  }

  void RunWith(const DeviceContext& context, const Kernel& kernel) {
    frame_.boxed.SetDeviceContext(&context);
    kernel(&frame_.boxed);
  }

  const Op& op_;
  const OpSchema& schema_;
  // Taken away meanwhile, in case the kernel makes a call of its own.
  Frame frame_ = std::move(SpareFrame());
  Place place_;
};

// A kernel would give memory of its own to entries that an array lacks, and the caller would never
// see them.
void ExpectWholeArrays(const Op& op, std::span<const PhiValue> args,
                       std::span<const PhiValue> outputs) {
  for (int32_t i = 0; i < std::min<int64_t>(op.described.output_count, std::ssize(outputs)); ++i) {
    if (op.schema.outputs[i].kind != TensorKind::kTensorArray || outputs[i].kind != PHI_TENSORS)
      continue;
    const auto given = ListAt(outputs[i].as.tensors, outputs[i].count);
    size_t entry = 0;
    for (const PhiShape& shape : Infer(op, args)) {
      if (shape.output != i) continue;
      PADDLE_ENFORCE(shape.dtype.bits == 0 || (entry < given.size() && given[entry].dtype.bits > 0),
                     errors::InvalidArgument("%s: %s[%d] must be given", op.schema.name,
                                             op.schema.outputs[i].name, entry));
      ++entry;
    }
  }
}

}  // namespace

Op::Op(const OpSchema& schema)
    : schema(schema), kernels(KernelFactory::Instance().SelectKernelSet(schema.kernel)) {
  for (const InputSchema& input : schema.inputs)
    params.push_back({input.name, KindOf(input.kind), input.optional, input.shape_only});
  for (const AttributeSchema& attribute : schema.attributes)
    params.push_back({attribute.name, capi::KindOf(attribute.prototype), attribute.has_default, 0});
  const auto arg_count = static_cast<int32_t>(params.size());
  for (const OutputSchema& output : schema.outputs)
    params.push_back({output.name, KindOf(output.kind), output.optional, 0});
  described = {schema.name,
               schema.doc,
               schema.backward,
               params.data(),
               params.data() + arg_count,
               arg_count,
               static_cast<int32_t>(schema.outputs.size()),
               this};
}

std::vector<PhiShape> Infer(const Op& op, std::span<const PhiValue> args) {
  return Call(op, args).Infer();
}

void Run(const Op& op, std::span<const PhiValue> args, std::span<const PhiValue> outputs,
         void* stream) {
  ExpectWholeArrays(op, args, outputs);
  Call(op, args).Run(outputs, stream);
}

void Wait(DLDevice device, void* stream) {
  if (const Place place = FromDLDevice(device); place.is_gpu()) GPUContextOn(place, stream).Wait();
}

}  // namespace phi::inline v1::capi
