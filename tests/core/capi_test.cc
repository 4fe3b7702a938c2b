#include <gmock/gmock.h>

#include <deque>
#include <string>
#include <thread>
#include <vector>

#include "phi/api.h"
#include "phi/capi/dl_tensor.h"
#include "phi/capi/phi.h"
#include "tests/harness/kernel_test.h"

namespace phi::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::vector<PhiValue>;

PhiValue Of(const DLTensor& tensor) { return {PHI_TENSOR, 0, {.tensors = &tensor}}; }
PhiValue Of(const std::vector<DLTensor>& list) {
  return {PHI_TENSORS, std::ssize(list), {.tensors = list.data()}};
}
PhiValue Of(const std::vector<int64_t>& list) {
  return {PHI_INTS, std::ssize(list), {.integers = list.data()}};
}
PhiValue Int(int64_t number) { return {PHI_INT, 0, {.integer = number}}; }
PhiValue Real(double number) { return {PHI_FLOAT, 0, {.real = number}}; }

const PhiOp* Find(const char* name) {
  const PhiOp* op = nullptr;
  EXPECT_EQ(phi_find_op(name, &op), PHI_OK);
  return op;
}

class CTest : public KernelTest {
 protected:
  // Holds 0, 1, 2 and so on.
  DLTensor Ramp(const DDim& dims, DataType dtype = DataType::FLOAT32) {
    const DenseTensorMeta meta(dtype, dims);
    DenseTensor& tensor = tensors_.emplace_back(
        api::arange(context(), 0, product(dims), 1, dtype).View(dims, meta.strides));
    return {tensor.data(),
            ToDLDevice(tensor.place()),
            dims.size(),
            ToDLType(dtype),
            const_cast<int64_t*>(tensor.dims().Get()),
            nullptr,
            0};
  }
  DLTensor Shape(const DDim& dims, DataType dtype = DataType::FLOAT32) {
    DLTensor shape = Ramp(dims, dtype);
    shape.data = nullptr;
    return shape;
  }
  std::vector<float> Floats(const DLTensor& tensor) {
    std::vector<float> values(product(MetaOf(tensor).dims));
    context().Memcpy(values.data(), tensor.data, values.size() * sizeof(float));
    context().Wait();
    return values;
  }

  // Each returns the error, or the shapes.
  std::string Call(const char* op, const Values& args, const Values& outputs) {
    void* stream = on_gpu() ? static_cast<const GPUContext&>(context()).stream() : nullptr;
    status_ = phi_run(Find(op), args.data(), args.size(), outputs.data(), outputs.size(), stream);
    if (status_ == PHI_OK) status_ = phi_wait(ToDLDevice(context().GetPlace()), stream);
    return status_ == PHI_OK ? "" : phi_last_error();
  }
  static std::string Infer(const char* op, const Values& args) {
    std::vector<PhiShape> shapes(8);
    int64_t count = 0;
    if (phi_infer(Find(op), args.data(), args.size(), shapes.data(), 8, &count) != PHI_OK)
      return phi_last_error();
    shapes.resize(count);
    std::string text;
    for (const PhiShape& shape : shapes) {
      text += Format("%d:%d%s ", shape.output, +shape.dtype.bits,
                     DDim(std::span<const int64_t>(shape.shape, shape.ndim)));
    }
    return text;
  }

  std::deque<DenseTensor> tensors_;
  PhiStatus status_ = PHI_OK;
  const std::vector<int64_t> one_ = {1};
  const std::vector<int64_t> two_ = {2};
};
PHI_KERNEL_SUITE(CInterface, CTest);

TEST_P(CInterface, ListsEveryOpWithItsSchema) {
  int64_t count = 0;
  ASSERT_EQ(phi_list_ops(nullptr, 0, &count), PHI_OK);
  ASSERT_EQ(count, std::ssize(OpSchemas()));
  std::vector<const PhiOp*> ops(count);
  ASSERT_EQ(phi_list_ops(ops.data(), count, &count), PHI_OK);
  for (const PhiOp* op : ops) EXPECT_EQ(Find(op->name), op);

  const PhiOp& sum = *Find("sum");
  std::vector<std::string> args;
  for (const PhiParam& arg : std::span(sum.args, sum.arg_count))
    args.push_back(Format("%s %d %d", arg.name, arg.kind, arg.is_optional));
  EXPECT_THAT(args, ElementsAre("x 1 0", "axis 8 1", "dtype 11 1", "keepdim 3 1"));
  EXPECT_STREQ(sum.backward, "sum_grad");
}

TEST_P(CInterface, InfersShapesWithoutData) {
  const DLTensor x = Shape({2, 3});
  EXPECT_EQ(Infer("less_than", {Of(x), Of(Shape({4, 1, 1}))}), "0:8[4, 2, 3] ");
  EXPECT_EQ(Infer("sum", {Of(Shape({2, 3}, DataType::INT8)), Of(one_)}), "0:64[2] ");
  EXPECT_EQ(Infer("unstack", {Of(x)}), "0:32[3] 0:32[3] ");
  EXPECT_EQ(Infer("add_grad", {Of(x), Of(Shape({3})), Of(x)}), "0:32[2, 3] 1:32[3] ");
  EXPECT_EQ(Infer("nms", {Of(Shape({5, 4})), Real(0.5)}), "0:0[] ");
  EXPECT_THAT(Infer("add", {Of(x), Of(Shape({2}))}), HasSubstr("add: x of shape [2, 3] and y"));
  EXPECT_THAT(Infer("exp", {Of(Shape({2}, DataType::INT32))}), HasSubstr("no kernel for int32"));
  EXPECT_THAT(Infer("segment_pool", {Of(x), Of(Shape({2}, DataType::INT64))}),
              HasSubstr("has no memory"));
}

TEST_P(CInterface, WritesTheCallersOutputs) {
  const DLTensor x = Ramp({2, 2});
  const DLTensor row = Ramp({2});
  const DLTensor out = Ramp({2, 2});
  ASSERT_EQ(Call("scale", {Of(x), Real(0.5), Int(1)}, {Of(out)}), "");
  EXPECT_THAT(Floats(out), ElementsAre(1, 1.5, 2, 2.5));
  ASSERT_EQ(Call("stack", {Of(std::vector{row, row}), Int(1)}, {Of(out)}), "");
  EXPECT_THAT(Floats(out), ElementsAre(0, 0, 1, 1));
  ASSERT_EQ(Call("add_grad", {Of(Shape({2, 2})), Of(Shape({2})), Of(x)}, {{}, Of(row)}), "");
  EXPECT_THAT(Floats(row), ElementsAre(2, 4));
  ASSERT_EQ(Call("stack_grad", {Of(std::vector{Shape({2}), Shape({2})}), Of(x), Int(0)},
                 {Of(std::vector{DLTensor{}, row})}),
            "");
  EXPECT_THAT(Floats(row), ElementsAre(2, 3));
}

TEST_P(CInterface, TakesArraysAsLists) {
  const std::vector array = {Ramp({1}), Ramp({2}), DLTensor{}};
  const DLTensor out = Ramp({2});
  ASSERT_EQ(Call("scale", {Of(out), Int(0)}, {Of(out)}), "");
  const Values args = {Of(array), Of(one_), Of(two_)};
  EXPECT_THAT(Call("slice_array", args, {Of(std::vector<DLTensor>{})}), HasSubstr("must be given"));
  ASSERT_EQ(Call("slice_array", args, {Of(std::vector{out})}), "");
  EXPECT_THAT(Floats(out), ElementsAre(0, 1));
  Call("array_write", {Of(array), Of(out), Int(0)}, {Of(array)});
  EXPECT_EQ(status_, PHI_UNIMPLEMENTED);
}

TEST_P(CInterface, AnswersBadCallsWithAStatusAndText) {
  const DLTensor x = Ramp({2});
  const PhiValue out = Of(x);
  DLTensor shapeless = x;
  shapeless.shape = nullptr;
  EXPECT_EQ(Call("exp", {}, {out}), "exp: x: expected PHI_TENSOR, got PHI_NONE");
  EXPECT_EQ(status_, PHI_INVALID_TYPE);
  EXPECT_EQ(Call("exp", {{77, 0, {}}}, {out}), "exp: x: expected PHI_TENSOR, got the kind 77");
  EXPECT_EQ(Call("exp", {out, out}, {out}), "exp: expected at most 1 arguments, got 2");
  EXPECT_EQ(Call("exp", {out}, {}), "exp: expected 1 outputs, got 0");
  EXPECT_THAT(Call("exp", {Of(shapeless)}, {out}), HasSubstr("rank 1 has no shape"));
  EXPECT_THAT(Call("exp", {Of(Shape({2}))}, {out}), HasSubstr("x has no memory"));
  EXPECT_THAT(Call("exp", {out}, {Of(Shape({2}))}), HasSubstr("null address"));
  EXPECT_THAT(Call("exp", {Of(Ramp({3}))}, {out}), HasSubstr("out must be float32 of shape [3]"));
  EXPECT_THAT(Call("sum", {out, {PHI_INTS, -1, {}}}, {out}), HasSubstr("axis: a list of -1"));
  EXPECT_THAT(Call("softmax", {out, Int(INT64_MAX)}, {out}), HasSubstr("does not fit in int32"));
  Call("gather", {Of(Ramp({1})), Of(Ramp({2}, DataType::INT32))}, {out});
  EXPECT_EQ(status_, PHI_OUT_OF_RANGE);

  const PhiOp* op = nullptr;
  EXPECT_EQ(phi_run(op, nullptr, 0, nullptr, 0, nullptr), PHI_INVALID_ARGUMENT);
  EXPECT_EQ(phi_load_ops("no such pack.so"), PHI_UNAVAILABLE);
  EXPECT_EQ(phi_find_op("nothing", &op), PHI_NOT_FOUND);
  std::thread([] { phi_find_op(nullptr, nullptr); }).join();
  EXPECT_STREQ(phi_last_error(), "there is no op named 'nothing'");
}

}  // namespace
}  // namespace phi::test
