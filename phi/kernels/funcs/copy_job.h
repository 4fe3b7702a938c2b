#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/strided_loop.h"
#include "phi/kernels/funcs/word.h"

namespace phi::inline v1::funcs {

// The copy engine's routes. docs/engines.md says what each is for.
namespace copy_route {
inline constexpr std::string_view kEigen = "eigen";
inline constexpr std::string_view kEigenBatch = "eigen_batch";
inline constexpr std::string_view kWeave = "weave";
inline constexpr std::string_view kShuffle = "shuffle";
inline constexpr std::string_view kTile = "tile";
inline constexpr std::string_view kInterleave = "interleave";
inline constexpr std::string_view kRuns = "runs";
inline constexpr std::string_view kWalk = "walk";
}  // namespace copy_route

inline constexpr int kDst = 0;
inline constexpr int kSrc = 1;

struct ByteSpan {
  std::byte* begin = nullptr;
  std::byte* end = nullptr;
  int64_t size() const { return end - begin; }
};

// A copy with dtypes and shapes stripped away: at each step of `loop`, `run` bytes move. The loop
// follows the destination's memory.
struct PHI_API CopyJob {
  CopyJob() = default;
  // The views have one shape, which is not empty.
  CopyJob(const TensorView& destination, const TensorView& source);

  int64_t bytes() const { return loop.count() * run; }
  bool has_holes() const { return zeroed.size() > 0; }
  // Whether the job writes one range of memory whole, so that it can go in address order.
  bool is_sequential() const { return has_holes() || loop.IsDense(kDst, run); }
  // From the first byte written to the last.
  ByteSpan written() const { return has_holes() ? zeroed : Extent(kDst); }
  ByteSpan Extent(int operand) const;

  // The widest word, up to 16 bytes, that every address and length is a multiple of.
  int WidestWord() const;
  // The same job with runs of one word, and a rank of at least 1.
  CopyJob InWords(int word) const;

  StridedLoop<2> loop;
  int64_t run = 0;
  // For a gradient: memory around the destination, whose other bytes become zero.
  ByteSpan zeroed;
  // On a GPU they may become this instead: an element, repeated.
  Word<kMaxWordBytes> blank = {};
};

PHI_API Word<kMaxWordBytes> Repeated(const void* element, int width);

// The memory of a non-empty view, if the view fills it with no gaps in some order of its axes.
PHI_API std::optional<ByteSpan> DenseMemoryOf(const TensorView& view);

}  // namespace phi::inline v1::funcs
