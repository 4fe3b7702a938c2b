#pragma once

#include <cstdint>

#include "phi/kernels/funcs/math.h"
#include "phi/kernels/funcs/word.h"
#include "phi/kernels/gpu/operand.h"

namespace phi::inline v1::gpu {

// One operand's pack, as it lies in memory. It is held in whole registers, so that nothing waits
// for a load until a lane is asked for.
template <typename T, int kLanes>
class PackBits {
 public:
  __device__ T operator[](int lane) const {
    if constexpr (kWidth == 8) {
      return BitCast<T>(Element{{words_[2 * lane], words_[2 * lane + 1]}});
    } else if constexpr (std::is_same_v<T, bool>) {
      return (words_[lane / 4] & 0xffU << lane % 4 * 8) != 0;
    } else {
      return BitCast<T>(static_cast<Element>(words_[lane / kPerWord] >> lane % kPerWord * kBits));
    }
  }

  template <typename C>
  __device__ void Assign(const C (&values)[kLanes]) {
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      // One instruction rounds two floats.
      if constexpr (std::is_same_v<C, float> && kIsSmallFloat<T> && kWidth == 2 && kLanes > 1) {
        if (lane % 2 == 0) words_[lane / 2] = RoundPair(values[lane], values[lane + 1]);
      } else {
        Set(lane, BitCast<Element>(math::Convert<T>(values[lane])));
      }
    }
  }

  __device__ void LoadAligned(const std::byte* address) {
    if constexpr (kBytes < 4) {
      words_[0] = *reinterpret_cast<const funcs::Word<kBytes>*>(address);
    } else {
      const auto pack = *reinterpret_cast<const funcs::Pack<uint32_t, kWords>*>(address);
      PHI_UNROLL
      for (int i = 0; i < kWords; ++i) words_[i] = pack.lane[i];
    }
  }

  __device__ void StoreAligned(std::byte* address) const {
    if constexpr (kBytes < 4) {
      *reinterpret_cast<funcs::Word<kBytes>*>(address) = words_[0];
    } else {
      funcs::Pack<uint32_t, kWords> pack;
      PHI_UNROLL
      for (int i = 0; i < kWords; ++i) pack.lane[i] = words_[i];
      *reinterpret_cast<funcs::Pack<uint32_t, kWords>*>(address) = pack;
    }
  }

  // For any layout. Lanes outside [0, count) repeat the nearest step, so they cannot fail alone.
  __device__ void Load(const Operand& operand, int index, int count, bool is_inside) {
    if (index <= current_until_) return;
    if (!is_inside || !LoadAtOnce(operand, index)) *this = LoadOneByOne(operand, index, count);
  }

  // For any layout. Stores the steps in [begin, end) only.
  __device__ void Store(const Operand& operand, int index, int begin, int end) const {
    const bool is_whole = index >= begin && index + kLanes <= end;
    if (!operand.is_contiguous) return StoreAnywhere(*this, operand, index, begin, end);
    std::byte* address = operand.base + int64_t{index} * kWidth;
    if (is_whole && operand.is_dense) return StoreAligned(address);
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      if (static_cast<uint32_t>(index + lane - begin) < end - begin)
        reinterpret_cast<T*>(address)[lane] = (*this)[lane];
    }
  }

 private:
  static constexpr int kWidth = sizeof(T);
  static constexpr int kBits = 8 * kWidth;
  static constexpr int kBytes = kWidth * kLanes;
  static constexpr int kWords = (kBytes + 3) / 4;
  static constexpr int kPerWord = kWidth < 4 ? 4 / kWidth : 1;
  using Element = funcs::Word<kWidth>;

  static __device__ Element At(const std::byte* address) {
    return *reinterpret_cast<const Element*>(address);
  }
  static __device__ bool IsAligned(const std::byte* address) {
    return reinterpret_cast<uintptr_t>(address) % alignof(funcs::Word<kBytes>) == 0;
  }
  static __device__ uint32_t RoundPair(float low, float high) {
    uint32_t pair;
    if constexpr (std::is_same_v<T, float16>)
      asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    if constexpr (std::is_same_v<T, bfloat16>)
      asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
  }

  // Lanes are set in rising order.
  __device__ void Set(int lane, Element element) {
    if constexpr (kWidth == 8) {
      words_[2 * lane] = element.lane[0];
      words_[2 * lane + 1] = element.lane[1];
    } else {
      uint32_t& word = words_[lane / kPerWord];
      word = lane % kPerWord == 0 ? element : word + (uint32_t{element} << lane % kPerWord * kBits);
    }
  }

  // Drops the first lane and adds a last one. Indexing by a variable would leave the registers.
  __device__ void PushBack(Element element) {
    if constexpr (kWidth >= 4) {
      PHI_UNROLL
      for (int i = 0; i + kWidth / 4 < kWords; ++i) words_[i] = words_[i + kWidth / 4];
      Set(kLanes - 1, element);
    } else if constexpr (kBytes < 4) {
      words_[0] = (words_[0] >> kBits & 0xff) | uint32_t{element} << kBits;
    } else {
      PHI_UNROLL
      for (int i = 0; i < kWords; ++i)
        words_[i] = __funnelshift_r(words_[i], i + 1 < kWords ? words_[i + 1] : element, kBits);
    }
  }

  static __device__ PackBits LoadOneByOne(const Operand& operand, int index, int count) {
    PackBits bits = {};
#pragma unroll 1
    for (int lane = 0; lane < kLanes; ++lane)
      bits.PushBack(At(operand.Locate(min(max(index + lane, 0), count - 1)).address));
    return bits;
  }

  static __device__ void StoreAnywhere(PackBits bits, const Operand& operand, int index, int begin,
                                       int end) {
    bool is_whole = index >= begin && index + kLanes <= end;
#pragma unroll 1
    for (end = min(index + kLanes, end); index < end;
         ++index, is_whole = false, bits.PushBack({})) {
      if (index < begin) continue;
      const Operand::Place place = operand.Locate(index);
      if (is_whole && operand.has_runs && IsAligned(place.address) &&
          place.column + kLanes <= operand.columns.value()) {
        return bits.StoreAligned(place.address);
      }
      *reinterpret_cast<T*>(place.address) = bits[0];
    }
  }

  // Fails only for a pack that leaves its plane.
  __device__ bool LoadAtOnce(const Operand& operand, int index) {
    const Operand::Place place = operand.Locate(index);
    const int left = operand.columns.value() - place.column;
    const bool is_run = left >= kLanes && operand.has_runs;
    if (left >= kLanes && operand.repeats) {
      LoadRepeated(place.address);
      current_until_ = index + left - kLanes;
    } else if (is_run && IsAligned(place.address)) {
      LoadAligned(place.address);
    } else if (kWidth < 4 && is_run && place.column >= kPerWord && left >= kLanes + 2 * kPerWord) {
      LoadShifted(place.address);
    } else if ((operand.lines.value() - 1 - place.line) * operand.columns.value() + left >=
               kLanes) {
      LoadAcrossLines(operand, place.address, left);
    } else {
      return false;
    }
    if (operand.is_periodic) current_until_ = INT32_MAX;
    return true;
  }

  __device__ void LoadRepeated(const std::byte* address) {
    const Element element = At(address);
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) Set(lane, element);
  }

  // Reads aligned words, which reach a little beyond the pack on both sides.
  __device__ void LoadShifted(const std::byte* address) {
    const uint32_t shift = reinterpret_cast<uintptr_t>(address) % 4;
    const auto* aligned = reinterpret_cast<const uint32_t*>(address - shift);
    PHI_UNROLL
    for (int i = 0; i < kWords; ++i)
      words_[i] = __funnelshift_r(aligned[i], aligned[i + 1], 8 * shift);
  }

  __device__ void LoadAcrossLines(const Operand& operand, const std::byte* address, int left) {
    const int columns = operand.columns.value();
    const int64_t wrap = operand.line_step - (columns - 1) * operand.step;
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      Set(lane, At(address));
      const bool wraps = left == lane + 1;
      address += wraps ? wrap : operand.step;
      left += wraps ? columns : 0;
    }
  }

  uint32_t words_[kWords];
  // Loading at a later index, up to this one, would give the same bits.
  int current_until_ = INT32_MIN;
};

}  // namespace phi::inline v1::gpu
