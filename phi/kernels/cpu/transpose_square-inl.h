// Included once for each instruction set.
#if defined(PHI_TRANSPOSE_SQUARE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PHI_TRANSPOSE_SQUARE_INL_H
#undef PHI_TRANSPOSE_SQUARE_INL_H
#else
#define PHI_TRANSPOSE_SQUARE_INL_H
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Transposes a square of 16 bytes a side.
template <int kWord>
HWY_INLINE void TransposeSquare(std::byte* to, int64_t to_pitch, const std::byte* from,
                                int64_t from_pitch) {
  constexpr int64_t kSide = 16 / kWord;
  if constexpr (HWY_TARGET == HWY_SCALAR || kSide == 1) {
    for (int64_t i = 0; i < kSide; ++i) {
      for (int64_t j = 0; j < kSide; ++j)
        std::memcpy(to + j * to_pitch + i * kWord, from + i * from_pitch + j * kWord, kWord);
    }
  } else {
#if HWY_TARGET != HWY_SCALAR
    using Lane = hwy::UnsignedFromSize<kWord>;
    const hn::FixedTag<Lane, kSide> tag;
    hn::Vec<decltype(tag)> rows[kSide];
    for (int i = 0; i < kSide; ++i)
      rows[i] = hn::LoadU(tag, reinterpret_cast<const Lane*>(from + i * from_pitch));
    // Each round is a perfect shuffle, and log2(side) of them are a transposition.
#pragma GCC unroll 4
    for (int round = 1; round < kSide; round *= 2) {
      hn::Vec<decltype(tag)> mixed[kSide];
      for (int i = 0; i < kSide / 2; ++i) {
        mixed[2 * i] = hn::InterleaveLower(tag, rows[i], rows[i + kSide / 2]);
        mixed[2 * i + 1] = hn::InterleaveUpper(tag, rows[i], rows[i + kSide / 2]);
      }
      for (int i = 0; i < kSide; ++i) rows[i] = mixed[i];
    }
    for (int i = 0; i < kSide; ++i)
      hn::StoreU(rows[i], tag, reinterpret_cast<Lane*>(to + i * to_pitch));
#endif
  }
}

}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
