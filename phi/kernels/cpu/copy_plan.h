#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "phi/common/macros.h"
#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/funcs/copy_job.h"
#include "phi/kernels/funcs/eigen_slice.h"
#include "phi/kernels/funcs/routing.h"
#include "phi/kernels/funcs/transposition.h"

namespace phi::inline v1::cpu {

// A byte permutation that makes 16 destination bytes from a short window of the source. It covers
// several steps along one axis, with everything inside that axis.
struct Shuffle {
  static constexpr int kBytes = 16;
  static constexpr int kMaxVectors = 4;
  static constexpr uint8_t kZero = 0x80;

  int axis;
  int steps;
  // The window starts this far from the first step's source, and is `vectors` times 16 bytes long.
  int window_offset;
  int vectors;
  // Where in the window each destination byte is, or kZero.
  std::array<uint8_t, kBytes> source;
};

struct CopyPlan {
  std::string_view route;
  // Bytes read and written, to size the threads' shares by.
  int64_t traffic;
  bool stream;
  std::optional<funcs::EigenSlice> slice;
  std::optional<Shuffle> shuffle;
  std::optional<funcs::Transposition> tiles;
};

// Whether a line of steps fills memory with elements that a vector's lanes can hold.
inline bool IsOfWords(int64_t run, const std::array<int64_t, 2>& stride) {
  return stride[funcs::kDst] == run && run <= 8 && (run & (run - 1)) == 0;
}

// If the last axes together have few short runs, and the one before them more, that one; or -1.
PHI_API int AxisAboveShortLines(const funcs::CopyJob& job);

PHI_API CopyPlan PlanCopy(const funcs::CopyJob& job, const funcs::Routing& routing);

}  // namespace phi::inline v1::cpu
