#pragma once

#include <utility>

#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/pack_bits.cuh"

namespace phi::inline v1::gpu {

template <typename Shape, int kLanes, int kOperand>
struct OperandBits : PackBits<typename Shape::template Stored<kOperand>, kLanes> {};

// One pack of each of a functor's operands.
template <typename Shape, int kLanes, typename = std::make_integer_sequence<int, Shape::kOperands>>
class Packs;

template <typename Shape, int kLanes, int... kIndices>
class Packs<Shape, kLanes, std::integer_sequence<int, kIndices...>>
    : OperandBits<Shape, kLanes, kIndices>... {
 public:
  using C = typename Shape::C;
  using Operands = gpu::Operands<Shape::kOperands>;
  static constexpr int kInputs = Shape::kOperands - Shape::kOutputs;

  // Calls on one object must go in rising order.
  __device__ void Load(const Operands& operands, int index) {
    const bool is_inside = index >= 0 && index + kLanes <= operands.count;
    // The dense ones first, since the others may wait for their own loads.
    ForEachInput([&](auto k) {
      if (is_inside && operands.of[k].is_dense)
        Bits(k).LoadAligned(DenseAddress(operands, k, index));
    });
    ForEachInput([&](auto k) {
      if (!is_inside || !operands.of[k].is_dense)
        Bits(k).Load(operands.of[k], index, operands.count, is_inside);
    });
  }

  // For a pack inside the loop, if every input is dense.
  __device__ void LoadDense(const Operands& operands, int index) {
    ForEachInput([&](auto k) { Bits(k).LoadAligned(DenseAddress(operands, k, index)); });
  }

  // Starts to copy packs of 16 bytes to shared memory, one input after another. They have arrived
  // after WaitForCopiesToShared().
  __device__ void Stash(const Operands& operands, int index, std::byte* slots) {
    const bool is_inside = index >= 0 && index + kLanes <= operands.count;
    ForEachInput([&](auto k) {
      std::byte* slot = slots + (k - Shape::kOutputs) * funcs::kMaxWordBytes;
      if (is_inside && operands.of[k].is_dense) {
        CopyToSharedAsync(slot, DenseAddress(operands, k, index));
      } else {
        Bits(k).Load(operands.of[k], index, operands.count, is_inside);
        Bits(k).StoreAligned(slot);
      }
    });
  }

  __device__ void Unstash(const std::byte* slots) {
    ForEachInput(
        [&](auto k) { Bits(k).LoadAligned(slots + (k - Shape::kOutputs) * funcs::kMaxWordBytes); });
  }

  // Calls compute(lane, out, in) for each lane, and keeps the outputs.
  template <typename Compute>
  __device__ void Apply(const Compute& compute) {
    C results[Shape::kOperands][kLanes];
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      C values[Shape::kOperands] = {};
      ForEachInput([&](auto k) { values[k] = static_cast<C>(Bits(k)[lane]); });
      compute(lane, values, values + Shape::kOutputs);
      ForEachOutput([&](auto k) { results[k][lane] = values[k]; });
    }
    ForEachOutput([&](auto k) { Bits(k).Assign(results[k]); });
  }

  // Stores the steps in [begin, end) only.
  __device__ void Store(const Operands& operands, int index, int begin, int end) {
    ForEachOutput([&](auto k) {
      if (operands.of[k].base != nullptr) Bits(k).Store(operands.of[k], index, begin, end);
    });
  }

 private:
  template <typename Visit>
  static __device__ void ForEachInput(const Visit& visit) {
    funcs::ForEachConstant<Shape::kOutputs, Shape::kOperands>(visit);
  }
  template <typename Visit>
  static __device__ void ForEachOutput(const Visit& visit) {
    funcs::ForEachConstant<0, Shape::kOutputs>(visit);
  }
  template <int k>
  static __device__ const std::byte* DenseAddress(const Operands& operands,
                                                  std::integral_constant<int, k> /*operand*/,
                                                  int64_t index) {
    return operands.of[k].base + index * int64_t{sizeof(typename Shape::template Stored<k>)};
  }
  template <int k>
  __device__ OperandBits<Shape, kLanes, k>& Bits(std::integral_constant<int, k> /*operand*/) {
    return *this;
  }
};

}  // namespace phi::inline v1::gpu
