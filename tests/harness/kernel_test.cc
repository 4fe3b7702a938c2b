#include "tests/harness/kernel_test.h"

#include "phi/core/kernel_factory.h"

namespace phi::test {
namespace {

// So that an element which a kernel fails to write is not zero by luck.
class PoisoningAllocator : public Allocator {
 public:
  explicit PoisoningAllocator(Place place) : plain_(*DeviceContextPool::Instance().Get(place)) {}

  std::shared_ptr<void> Allocate(size_t bytes) override {
    std::shared_ptr<void> memory = plain_.Workspace(bytes);
    // NaN in every floating dtype, which shows even through a weight of 0.
    std::vector<uint8_t> poison(bytes, 0xFF);
    for (size_t at = 0; at < bytes; at += 2) poison[at] = 0xF5;
    if (bytes > 0) plain_.Memcpy(memory.get(), poison.data(), bytes);
    return memory;
  }

 private:
  const DeviceContext& plain_;
};

}  // namespace

void KernelTest::SetUp() {
  if (on_gpu()) {
    if (GetGPUDeviceCount() == 0) GTEST_SKIP() << "no GPU";
    context_ = std::make_unique<GPUContext>();
  } else {
    auto cpu = std::make_unique<CPUContext>();
    // An odd number, so that shares fall at awkward places.
    cpu->SetNumThreads(3);
    context_ = std::move(cpu);
  }
  context_->SetAllocator(std::make_shared<PoisoningAllocator>(context_->GetPlace()));
  context_->set_route_probe(&probe_);
  random_.seed(GTEST_FLAG_GET(random_seed));
}

Layout KernelTest::DrawLayout(bool is_output) {
  if (Draw(0, 1) == 0) return Layout::kContiguous;
  return is_output ? kOutputLayouts[Draw(0, kOutputLayouts.size() - 1)]
                   : kInputLayouts[Draw(0, kInputLayouts.size() - 1)];
}

TestTensor KernelTest::Make(DataType dtype, const DDim& dims, Layout layout) {
  return {context(), dtype, dims, layout, random_};
}

TestTensor KernelTest::Make(const Array& values, Layout layout) {
  TestTensor tensor = Make(values.dtype, values.dims, layout);
  tensor.Assign(values);
  return tensor;
}

void KernelTest::ForEachVariant(std::span<const std::string_view> routes,
                                const std::function<void()>& check) {
  std::vector<std::string_view> forced = {""};
  forced.insert(forced.end(), routes.begin(), routes.end());
  const int best_isa = on_gpu() ? 0 : static_cast<int>(BestIsa());
  for (int isa = 0; isa <= best_isa; ++isa) {
    if (!on_gpu()) static_cast<CPUContext&>(*context_).SetIsa(static_cast<Isa>(isa));
    for (const std::string_view route : forced) {
      for (const bool act_large : {false, true}) {
        SCOPED_TRACE(Format("route '%s', act_large %d, isa %d", route, act_large, isa));
        probe_ = {route, act_large, {}};
        check();
        if (HasFailure()) return;
      }
    }
  }
  probe_ = {};
}

std::vector<DataType> KernelTest::DataTypesOf(std::string_view kernel) const {
  std::vector<DataType> dtypes;
  for (const KernelKey key : KernelFactory::Instance().SelectKernelSet(kernel).keys()) {
    if (key.backend() == backend()) dtypes.push_back(key.dtype());
  }
  return dtypes;
}

void KernelTest::Call(std::string_view kernel, DataType dtype,
                      const std::vector<KernelContext::Input>& inputs,
                      const std::vector<Attribute>& attributes,
                      const std::vector<KernelContext::Output>& outputs) const {
  KernelContext call(context_.get());
  for (const auto& input : inputs) {
    std::visit(
        [&](const auto& held) {
          if constexpr (requires { call.EmplaceBackInput(held); }) {
            call.EmplaceBackInput(held);
          } else {
            call.EmplaceBackInputs(held);
          }
        },
        input);
  }
  for (const Attribute& attribute : attributes) call.EmplaceBackAttr(attribute);
  for (const auto& output : outputs) {
    std::visit(
        [&](const auto& held) {
          if constexpr (requires { call.EmplaceBackOutput(held); }) {
            call.EmplaceBackOutput(held);
          } else {
            call.EmplaceBackOutputs(held);
          }
        },
        output);
  }
  KernelFactory::Instance().SelectKernelOrThrowError(kernel, {backend(), dtype}).kernel(&call);
}

}  // namespace phi::test
