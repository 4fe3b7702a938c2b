#pragma once

#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/word.h"
#include "phi/kernels/gpu/launch.cuh"

// The runs route writes dense memory in aligned packs, from runs of bytes that may lie anywhere.
namespace phi::inline v1::gpu {

inline constexpr int kPackBytes = funcs::kMaxWordBytes;
inline constexpr int kLineBytes = kLinePacks * kPackBytes;
inline constexpr int kRunsBlockBytes = kRunsTurns * kBlockThreads * kPackBytes;

// The source of one byte, and how many from there on are contiguous.
struct Run {
  // Null stands for the filler.
  const std::byte* first;
  int left;
};

inline int64_t RunsBlocks(const std::byte* destination, int64_t bytes) {
  return funcs::CeilDiv(bytes + reinterpret_cast<int64_t>(destination) % kLineBytes,
                        kRunsBlockBytes);
}

// Every address and length is a multiple of kUnit bytes, which is 1, 2 or 4.
template <int kUnit>
class RunPack {
 public:
  // Takes the bytes from `at` that lie in [0, bytes). locate(byte) gives a Run.
  template <typename Locate>
  __device__ void Load(int at, int bytes, uint32_t filler, const Locate& locate) {
    Run run = locate(max(at, 0));
    const auto address = reinterpret_cast<uintptr_t>(run.first);
    shift_ = address % 4 * 8;
    // Aligned words reach a little beyond a pack that is not aligned.
    if (at >= 0 && run.first != nullptr && run.left >= kPackBytes + (shift_ != 0 ? 3 : 0)) {
      const auto* words = reinterpret_cast<const uint32_t*>(run.first - address % 4);
      if (address % kPackBytes == 0) {
        pack_ = BitCast<Pack>(__ldg(reinterpret_cast<const uint4*>(words)));
        return;
      }
      PHI_UNROLL
      for (int i = 0; i < kWords; ++i) pack_.lane[i] = __ldg(words + i);
      if (kUnit < 4 && shift_ != 0) beyond_ = __ldg(words + kWords);
      return;
    }
    shift_ = 0;
    uint32_t units[kLanes];
    PHI_UNROLL
    for (uint32_t& unit : units) unit = static_cast<Unit>(filler);
    for (int done = max(-at, 0);; run = locate(at + done)) {
      const auto* source = reinterpret_cast<const Unit*>(run.first - done);
      const uint32_t count = run.first != nullptr ? run.left : 0;
      PHI_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        if (static_cast<uint32_t>(lane * kUnit - done) < count) units[lane] = __ldg(source + lane);
      }
      done += run.left;
      if (done >= min(kPackBytes, bytes - at)) break;
    }
    PHI_UNROLL
    for (int lane = 0; lane < kLanes; ++lane)
      pack_.lane[lane * kUnit / 4] |= units[lane] << lane * kUnit % 4 * 8;
  }

  __device__ void Store(std::byte* destination, int at, int bytes) {
    if constexpr (kUnit < 4) {
      PHI_UNROLL
      for (int i = 0; i < kWords; ++i)
        pack_.lane[i] =
            __funnelshift_r(pack_.lane[i], i + 1 < kWords ? pack_.lane[i + 1] : beyond_, shift_);
    }
    if (at >= 0 && at + kPackBytes <= bytes) {
      *reinterpret_cast<Pack*>(destination + at) = pack_;
      return;
    }
    PHI_UNROLL
    for (int byte = 0; byte < kPackBytes; byte += kUnit) {
      if (static_cast<uint32_t>(at + byte) < bytes)
        *reinterpret_cast<Unit*>(destination + at + byte) = pack_.lane[byte / 4] >> byte % 4 * 8;
    }
  }

 private:
  using Unit = funcs::Word<kUnit>;
  using Pack = funcs::Word<kPackBytes>;
  static constexpr int kLanes = kPackBytes / kUnit;
  static constexpr int kWords = kPackBytes / 4;

  // They are shifted only when stored, so that nothing waits for a load before then.
  Pack pack_ = {};
  uint32_t beyond_ = 0;
  uint32_t shift_ = 0;
};

// One block's part of at most kMaxLaunchSteps bytes.
template <int kUnit, typename Locate>
__device__ void WriteRuns(std::byte* destination, int bytes, int block, uint32_t filler,
                          const Locate& locate) {
  const int first = block * kRunsBlockBytes + static_cast<int>(threadIdx.x) * kPackBytes -
                    static_cast<int>(reinterpret_cast<uintptr_t>(destination) % kLineBytes);
  RunPack<kUnit> packs[kRunsTurns];
  PHI_UNROLL
  for (int turn = 0; turn < kRunsTurns; ++turn) {
    const int at = first + turn * kBlockThreads * kPackBytes;
    if (at > -kPackBytes && at < bytes) packs[turn].Load(at, bytes, filler, locate);
  }
  PHI_UNROLL
  for (int turn = 0; turn < kRunsTurns; ++turn)
    packs[turn].Store(destination, first + turn * kBlockThreads * kPackBytes, bytes);
}

// Calls visit(std::integral_constant<int, kUnit>()) for runs whose widest word is `word`.
template <typename Visit>
void VisitUnit(int word, const Visit& visit) {
  if (word == 1) return visit(std::integral_constant<int, 1>());
  word == 2 ? visit(std::integral_constant<int, 2>()) : visit(std::integral_constant<int, 4>());
}

}  // namespace phi::inline v1::gpu
