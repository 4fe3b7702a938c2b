#include <array>
#include <cstdio>

#include "phi/packs/my_ops.h"

int main() try {
  const std::array<float, 2> ends = {10, 20};
  const auto both = phi::DenseTensor::Borrow(ends.data(), {phi::DataType::FLOAT32, {2}});
  const phi::DenseTensor point =
      phi::api::lerp(phi::CPUContext(), both.Slice(0, 1), both.Slice(1, 2), 0.25F);
  std::printf("%g\n", *point.data<float>());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
