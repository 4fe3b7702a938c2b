#include <array>
#include <iostream>

#include "phi/api.h"

int main() try {
  const phi::CPUContext context;
  const std::array<float, 6> values = {10, 11, 12, 13, 14, 15};
  const auto x = phi::DenseTensor::Borrow(values.data(), {phi::DataType::FLOAT32, {6}});

  // x[5:1:-2]
  const phi::DenseTensor out = phi::api::strided_slice(context, x, {0}, {5}, {1}, {-2});
  std::cout << out.data<float>()[0] << ' ' << out.data<float>()[1] << '\n';  // 15 13
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
