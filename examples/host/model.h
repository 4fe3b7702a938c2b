#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "tape.h"

namespace tiny {

inline Tensor Upload(const phi::DeviceContext& context, const std::vector<double>& values,
                     const phi::DDim& dims, phi::DataType dtype) {
  Tensor wide = context.Empty(phi::DataType::FLOAT64, dims);
  context.Memcpy(wide.data(), values.data(), values.size() * sizeof(double));
  context.Wait();
  return Call(context, "cast", {wide}, {{"dtype", dtype}});
}

inline std::vector<double> Download(const phi::DeviceContext& context, const Tensor& tensor) {
  const Tensor wide = Call(context, "cast", {tensor}, {{"dtype", phi::DataType::FLOAT64}});
  std::vector<double> values(wide.numel());
  context.Memcpy(values.data(), wide.data(), values.size() * sizeof(double));
  context.Wait();
  return values;
}

// Two layers that learn sin(2a) + bc - d from seeded samples.
struct Model {
  static constexpr int64_t kSamples = 2048;
  static constexpr int64_t kInputs = 4;
  static constexpr int64_t kHidden = 32;

  Model(const phi::DeviceContext& context, phi::DataType dtype) {
    std::mt19937 engine(1);
    const auto random = [&](int64_t count, double bound) {
      std::vector<double> values(count);
      for (double& value : values) value = std::uniform_real_distribution(-bound, bound)(engine);
      return values;
    };
    const std::vector<double> samples = random(kSamples * kInputs, 1);
    std::vector<double> targets(kSamples);
    for (int64_t i = 0; i < kSamples; ++i) {
      const double* row = &samples[i * kInputs];
      targets[i] = std::sin(2 * row[0]) + row[1] * row[2] - row[3];
    }
    x = {Upload(context, samples, {kSamples, 1, kInputs}, dtype)};
    y = {Upload(context, targets, {kSamples, 1}, dtype)};
    for (const phi::DDim& dims : {phi::DDim{kHidden, kInputs}, {kHidden, 1}, {kHidden, 1}, {1}})
      parameters.push_back({Upload(context, random(product(dims), 0.5), dims, dtype)});
  }

  // The mean squared error. A matrix product is a broadcast multiply and a sum.
  Value Loss(Tape& tape) const {
    const Value &w1 = parameters[0], &b1 = parameters[1], &w2 = parameters[2], &b2 = parameters[3];
    Value z = tape("multiply", {x, w1});
    z = tape("sum", {z}, {{"axis", phi::IntArray{2}}, {"keepdim", true}});
    z = tape("add", {z, b1});
    // SiLU, spelled out so that z is used twice.
    const Value hidden = tape("multiply", {z, tape("sigmoid", {z})});
    Value out = tape("multiply", {hidden, w2});
    out = tape("sum", {out}, {{"axis", phi::IntArray{1}}});
    out = tape("add", {out, b2});
    return tape("mean", {tape("square", {tape("subtract", {out, y})})});
  }

  Value x;
  Value y;
  std::vector<Value> parameters;
};

}  // namespace tiny
