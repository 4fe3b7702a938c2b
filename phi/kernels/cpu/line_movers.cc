#include "phi/kernels/cpu/line_movers.h"

#include <algorithm>
#include <cstring>

#include "phi/kernels/cpu/copy_loops.h"
#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/cpu/vectorize.h"
#include "phi/kernels/funcs/rank_switch.h"
#include "phi/kernels/funcs/word.h"

namespace phi::inline v1::cpu {
namespace {

[[gnu::always_inline]] inline void RepeatLine(std::byte* block, const std::byte* line,
                                              int64_t bytes, int64_t count) {
  const int64_t all = bytes * count;
  if (bytes < kCacheLine) {
    // Each copy doubles what there is.
    std::memcpy(block, line, bytes);
    for (int64_t done = bytes; done < all; done *= 2)
      std::memcpy(block + done, block, std::min(done, all - done));
    return;
  }
  for (int64_t done = 0; done < bytes; done += kCacheLine) {
    // The last piece overlaps the one before it.
    const int64_t offset = std::min(done, bytes - kCacheLine);
    std::byte piece[kCacheLine];
    std::memcpy(piece, line + offset, kCacheLine);
    for (int64_t at = offset; at < all; at += bytes) std::memcpy(block + at, piece, kCacheLine);
  }
}

// In whole vectors, so the last may pass the end.
template <int kWidth, int kVectorBytes>
[[gnu::always_inline]] inline void RepeatElement(std::byte* array, const std::byte* element,
                                                 int64_t bytes) {
  if constexpr (kWidth == funcs::kMaxWordBytes) {
    funcs::Word<kWidth> word;
    std::memcpy(&word, element, kWidth);
    for (int64_t done = 0; done < bytes; done += kWidth) std::memcpy(array + done, &word, kWidth);
  } else {
    using Lane = std::conditional_t<kWidth == 8, uint64_t, funcs::Word<kWidth>>;
    using Vector = VectorOf<Lane, kVectorBytes / kWidth>;
    Lane lane;
    std::memcpy(&lane, element, kWidth);
    const Vector copies = Vector{} + lane;
    for (int64_t done = 0; done < bytes; done += kVectorBytes)
      reinterpret_cast<Unaligned<Vector>*>(array + done)->vector = copies;
  }
}

template <int kWidth, bool kStores>
[[gnu::always_inline]] inline void MoveLines(Isa isa, std::byte* block, const Lines& given) {
  const Lines lines = given;
  const auto each_line = [&](const auto& move) PHI_INLINE_LAMBDA {
    for (int64_t line = 0; line < lines.count; ++line)
      move(block + line * lines.length * kWidth, lines.first + line * lines.line_step);
  };
  const auto by_steps = [&](int64_t step) PHI_INLINE_LAMBDA {
    each_line([&](std::byte* __restrict array, std::byte* __restrict line) PHI_INLINE_LAMBDA {
      for (int64_t i = 0; i < lines.length; ++i) {
        kStores ? std::memcpy(line + i * step, array + i * kWidth, kWidth)
                : std::memcpy(array + i * kWidth, line + i * step, kWidth);
      }
    });
  };
  if (!kStores && lines.step == 0) {
    return each_line([&](std::byte* array, const std::byte* line) PHI_INLINE_LAMBDA {
      const int64_t bytes = lines.length * kWidth;
      isa == Isa::kAvx512 ? RepeatElement<kWidth, 64>(array, line, bytes)
      : isa == Isa::kAvx2 ? RepeatElement<kWidth, 32>(array, line, bytes)
                          : RepeatElement<kWidth, 16>(array, line, bytes);
    });
  }
  const int64_t run = lines.length * kWidth;
  if (!kStores && lines.step == kWidth && lines.line_step == 0 && lines.count > 1)
    return RepeatLine(block, lines.first, run, lines.count);
  // A few elements cost less than the call.
  if (lines.step == kWidth && lines.length * lines.count > kShortLine) {
    const auto copy_runs = CopyLoopsFor(isa).copy_runs;
    return kStores ? copy_runs(lines.first, block, {lines.line_step, run}, lines.count, run)
                   : copy_runs(block, lines.first, {run, lines.line_step}, lines.count, run);
  }
  if (lines.length < kShortLine && lines.count > lines.length) {
    for (int64_t i = 0; i < lines.length; ++i) {
      std::byte* array = block + i * kWidth;
      std::byte* element = lines.first + i * lines.step;
#pragma GCC unroll 4
      for (int64_t line = 0; line < lines.count;
           ++line, array += lines.length * kWidth, element += lines.line_step)
        kStores ? std::memcpy(element, array, kWidth) : std::memcpy(array, element, kWidth);
    }
    return;
  }
  if (lines.step == -kWidth) return by_steps(-kWidth);
  lines.step == 2 * kWidth ? by_steps(2 * kWidth) : by_steps(lines.step);
}

template <bool kStores>
Mover MoverFor(int width, Isa isa) {
  Mover mover = nullptr;
  PHI_WIDTH_SWITCH(width, kWidth, mover = Vectorized<&MoveLines<kWidth, kStores>>::For(isa));
  return mover;
}

}  // namespace

Mover GatherFor(int width, Isa isa) { return MoverFor<false>(width, isa); }
Mover ScatterFor(int width, Isa isa) { return MoverFor<true>(width, isa); }

}  // namespace phi::inline v1::cpu
