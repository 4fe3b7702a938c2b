// A tiny framework that embeds the library, and trains a model with it: tiny_host [cpu|gpu]

#include <cmath>
#include <cstring>
#include <exception>
#include <iostream>
#include <string_view>
#include <vector>

#include "device.h"
#include "model.h"

namespace tiny {
namespace {

// The distance from the first layer's gradient to central differences.
double GradientError(const phi::DeviceContext& context) {
  constexpr double kStep = 1e-5;
  Model model(context, phi::DataType::FLOAT64);
  Value& weights = model.parameters[0];
  Tape tape(context);
  weights = tape.Watch(weights.tensor);
  const auto gradient = Download(context, tape.Backward(model.Loss(tape)).at(weights.id));

  const std::vector<double> start = Download(context, weights.tensor);
  double squares = 0;
  for (size_t i = 0; i < start.size(); ++i) {
    const auto loss_at = [&](double offset) {
      std::vector<double> moved = start;
      moved[i] += offset;
      weights = {Upload(context, moved, weights.tensor.dims(), phi::DataType::FLOAT64)};
      return Download(context, model.Loss(tape).tensor)[0];
    };
    squares += std::pow((loss_at(kStep) - loss_at(-kStep)) / (2 * kStep) - gradient[i], 2);
  }
  return std::sqrt(squares);
}

struct Training {
  double first_loss = 0;
  double last_loss = 0;
  std::vector<double> parameters;
};

// Gradient descent. Only reading a value waits for a GPU.
Training Train(const phi::DeviceContext& context) {
  constexpr int kSteps = 400;
  constexpr double kRate = 0.2;
  Model model(context, phi::DataType::FLOAT32);
  Training result;
  for (int step = 0; step < kSteps; ++step) {
    Tape tape(context);
    for (Value& parameter : model.parameters) parameter = tape.Watch(parameter.tensor);
    const Value loss = model.Loss(tape);
    if (step == 0) result.first_loss = Download(context, loss.tensor)[0];
    if (step == kSteps - 1) result.last_loss = Download(context, loss.tensor)[0];
    const auto gradients = tape.Backward(loss);
    for (Value& parameter : model.parameters) {
      const Tensor change =
          Call(context, "scale", {gradients.at(parameter.id)}, {{"scale", phi::Scalar(kRate)}});
      parameter = {Call(context, "subtract", {parameter.tensor, change})};
    }
  }
  for (const Value& parameter : model.parameters) {
    const std::vector<double> values = Download(context, parameter.tensor);
    result.parameters.insert(result.parameters.end(), values.begin(), values.end());
  }
  return result;
}

bool RunChecks(const Device& device) {
  const phi::DeviceContext& context = *device.context;
  bool passed = true;
  const auto check = [&](bool holds, const char* format, const auto&... values) {
    std::cout << (holds ? "ok      " : "FAILED  ") << phi::Format(format, values...) << '\n';
    passed &= holds;
  };

  std::cout << "Training on " << context.GetPlace() << '\n';
  const double error = GradientError(context);
  check(error < 1e-7, "the gradient is within %g of finite differences", error);

  const Training run = Train(context);
  check(run.last_loss < run.first_loss / 20, "the loss goes from %g to %g", run.first_loss,
        run.last_loss);
  const size_t bytes = run.parameters.size() * sizeof(double);
  check(std::memcmp(run.parameters.data(), Train(context).parameters.data(), bytes) == 0,
        "a second run gives the same bits");

  const auto [requests, blocks, in_use] = device.memory->counts();
  check(requests > blocks && in_use == 0,
        "the host's allocator served %d requests from %d blocks; %d are still in use", requests,
        blocks, in_use);
  if (device.threads)
    check(device.threads->jobs() > 0, "the host's threads ran %d jobs", device.threads->jobs());
  return passed;
}

}  // namespace
}  // namespace tiny

int main(int argc, char** argv) try {
  const std::string_view where = argc > 1 ? argv[1] : "cpu";
  if (argc > 2 || (where != "cpu" && where != "gpu")) {
    std::cerr << "usage: tiny_host [cpu|gpu]\n";
    return 2;
  }
  return tiny::RunChecks(where == "gpu" ? tiny::OpenGpu() : tiny::OpenCpu(4)) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "tiny_host: " << error.what() << '\n';
  return 1;
}
