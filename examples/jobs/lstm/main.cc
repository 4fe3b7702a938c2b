// Checks and times the LSTM's training step.
//
//   phi_lstm [--device=cpu|cuda] [--steps=N] [--batch=N] [--inputs=N] [--hidden=N]
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <limits>
#include <map>
#include <random>
#include <span>
#include <stdexcept>
#include <string>

#include "examples/jobs/lstm/layer.h"
#include "examples/jobs/lstm/peak_allocator.h"
#ifdef LSTM_WITH_CUDA
#include "examples/jobs/lstm/cuda_host.h"
#endif

namespace lstm {
namespace {

using Work = std::function<void()>;
using Values = Results<std::vector<float>>;

constexpr double kTolerance = 1e-5;

// Lengths fall evenly from `steps` to half of it.
Inputs RandomInputs(const Sizes& sizes) {
  const phi::CPUContext context;
  std::mt19937 generator;
  const auto uniform = [&](const phi::DDim& dims, float bound) {
    DenseTensor x = context.Empty(phi::DataType::FLOAT32, dims);
    std::uniform_real_distribution<float> draw(-bound, bound);
    std::generate_n(x.data<float>(), x.numel(), [&] { return draw(generator); });
    return x;
  };
  const auto [steps, batch, inputs, hidden] = sizes;
  DenseTensor mask = context.Empty(phi::DataType::BOOL, {steps, batch, 1});
  for (int64_t at = 0; at < steps * batch; ++at)
    mask.data<bool>()[at] = at / batch < steps - at % batch * steps / (2 * batch);
  const float bound = 1 / std::sqrt(static_cast<float>(hidden));
  return {uniform({steps, batch, inputs}, 1),      mask,
          uniform({2, 4 * hidden, inputs}, bound), uniform({2, 4 * hidden, hidden}, bound),
          uniform({2, 1, 4 * hidden}, bound),      uniform({steps, batch, 2 * hidden}, 1)};
}

Inputs Upload(const phi::DeviceContext& context, Inputs inputs) {
  for (DenseTensor* x : {&inputs.x, &inputs.mask, &inputs.input_weight, &inputs.hidden_weight,
                         &inputs.bias, &inputs.out_grad}) {
    DenseTensor copy = context.Empty(x->dtype(), x->dims());
    context.Memcpy(copy.data(), x->data(), x->numel() * SizeOf(x->dtype()));
    context.Wait();
    *x = copy;
  }
  return inputs;
}

Values Download(const phi::DeviceContext& context, const Results<DenseTensor>& results) {
  Values values;
  for (size_t i = 0; i < values.size(); ++i) {
    values[i].resize(results[i].numel());
    context.Memcpy(values[i].data(), results[i].data(), values[i].size() * sizeof(float));
  }
  context.Wait();
  return values;
}

// The largest |found - expected| / |expected| among the results, in the Euclidean norm.
double RelativeError(const Values& found, const Results<std::vector<double>>& expected) {
  double largest = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    double squared_error = 0;
    double squared_size = std::numeric_limits<double>::min();
    for (size_t at = 0; at < expected[i].size(); ++at) {
      squared_error += std::pow(found[i].at(at) - expected[i][at], 2);
      squared_size += std::pow(expected[i][at], 2);
    }
    if (std::isnan(squared_error)) return squared_error;
    largest = std::max(largest, std::sqrt(squared_error / squared_size));
  }
  return largest;
}

bool SameBits(const Values& first, const Values& second) {
  return std::ranges::equal(first, second, [](const auto& x, const auto& y) {
    return std::ranges::equal(std::as_bytes(std::span(x)), std::as_bytes(std::span(y)));
  });
}

double MedianMicroseconds(const phi::DeviceContext& context, const Work& work) {
  const int calls = context.GetPlace().is_gpu() ? 10 : 1;
  std::array<double, 7> samples = {};
  for (double& sample : samples) {
    context.Wait();
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) work();
    context.Wait();
    const auto elapsed = std::chrono::steady_clock::now() - start;
    sample = std::chrono::duration<double, std::micro>(elapsed).count() / calls;
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

// `capture` turns work into the replay of a graph. It is empty on the CPU.
template <typename Context>
bool Run(const Sizes& sizes, Context& context, tiny::CachingAllocator::Source memory,
         Products& products, const std::function<Work(const Work&)>& capture) {
  const auto allocator = std::make_shared<PeakAllocator>(memory);
  context.SetAllocator(allocator);
  const Inputs on_cpu = RandomInputs(sizes);
  const Inputs inputs = Upload(context, on_cpu);

  Results<DenseTensor> results;
  const auto step_with = [&](Products& used) {
    results = {};
    results = Layer(context, used, sizes, inputs).Step();
  };
  StoredProducts stored(products);
  const std::map<std::string, Work> ways = {{"Whole step", [&] { step_with(products); }},
                                            {"No products", [&] { step_with(stored.Rewound()); }}};

  std::printf("Peak bytes: %zu\n", allocator->PeakBytesOf([&] { step_with(products); }));
  const Values first = Download(context, results);
  bool same_bits = true;
  const auto time = [&](const std::string& name, const Work& work) {
    std::printf("%s: %.1f us\n", name.c_str(), MedianMicroseconds(context, work));
    same_bits &= SameBits(first, Download(context, results));
  };
  for (const auto& [name, work] : ways) {
    time(name, work);
    if (!capture) continue;
    const Work replay = capture(work);
    // Its memory may still hold the right output from an earlier step.
    api::scale_(context, results[0], NAN);
    time(name + ", graph", replay);
  }
  const double error = RelativeError(first, Reference(sizes, on_cpu));
  std::printf("Error: %.1e\nSame bits: %s\n", error, same_bits ? "yes" : "no");
  return error <= kTolerance && same_bits;
}

bool RunOnCpu(const Sizes& sizes) {
  phi::CPUContext context;
  const auto memory = [](size_t bytes) { return phi::DefaultCPUAllocator()->Allocate(bytes); };
  return Run(sizes, context, memory, *MakeEigenProducts(context), {});
}

#ifdef LSTM_WITH_CUDA
bool HasGpu() { return phi::GetGPUDeviceCount() > 0; }

bool RunOnGpu(const Sizes& sizes) {
  const auto stream = MakeStream();
  phi::GPUContext context(phi::GPUPlace(), stream.get());
  return Run(sizes, context, AllocateOnGpu, *MakeCublasProducts(context),
             [&](const Work& work) { return Capture(stream.get(), work); });
}
#else
bool HasGpu() { return false; }

bool RunOnGpu(const Sizes& /*sizes*/) {
  throw std::runtime_error("this program was built without CUDA or cuBLAS");
}
#endif

void SetSize(const std::string& option, Sizes* sizes) {
  const std::map<std::string, int64_t*> by_name = {{"--steps=", &sizes->steps},
                                                   {"--batch=", &sizes->batch},
                                                   {"--inputs=", &sizes->inputs},
                                                   {"--hidden=", &sizes->hidden}};
  const auto found = by_name.find(option.substr(0, option.find('=') + 1));
  if (found == by_name.end()) throw std::invalid_argument("unknown option " + option);
  const char* const end = option.data() + option.size();
  int size = 0;
  if (std::from_chars(option.data() + found->first.size(), end, size).ptr != end || size < 1)
    throw std::invalid_argument("expected a positive integer in " + option);
  *found->second = size;
}

}  // namespace
}  // namespace lstm

int main(int count, char** arguments) try {
  lstm::Sizes sizes;
  bool on_gpu = lstm::HasGpu();
  for (const std::string option : std::span(arguments + 1, count - 1)) {
    if (option == "--device=cpu" || option == "--device=cuda") {
      on_gpu = option == "--device=cuda";
    } else {
      lstm::SetSize(option, &sizes);
    }
  }
  return (on_gpu ? lstm::RunOnGpu(sizes) : lstm::RunOnCpu(sizes)) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
