// How the region engine holds a group of channels: side by side, a cell or a bin after another.
// Included once for each instruction set.
#if defined(PHI_ROI_GROUP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PHI_ROI_GROUP_INL_H
#undef PHI_ROI_GROUP_INL_H
#else
#define PHI_ROI_GROUP_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "phi/kernels/cpu/prefetch.h"
#include "phi/kernels/cpu/transpose_square-inl.h"
#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/funcs/functor.h"
#include "phi/kernels/funcs/roi_job.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {

// Highway's own float16 conversion loses infinities where the processor has none.
inline constexpr bool kConvertsHalves = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3;

template <typename Tag, typename T>
HWY_INLINE hn::Vec<Tag> LoadWidened(Tag tag, const T* from) {
  if constexpr (!kIsSmallFloat<T>) {
    return hn::LoadU(tag, from);
  } else if constexpr (std::is_same_v<T, bfloat16>) {
    const auto bits = hn::LoadU(hn::Rebind<uint16_t, Tag>(), &from->bits);
    return hn::BitCast(tag, hn::ShiftLeft<16>(hn::PromoteTo(hn::Rebind<uint32_t, Tag>(), bits)));
  } else if constexpr (kConvertsHalves) {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<hwy::float16_t, Tag>(),
                                        reinterpret_cast<const hwy::float16_t*>(from)));
  } else {
    float wide[hn::MaxLanes(Tag())];
    for (size_t i = 0; i < hn::Lanes(tag); ++i) wide[i] = static_cast<float>(from[i]);
    return hn::LoadU(tag, wide);
  }
}

// `count` is a multiple of kGroupChannels.
template <typename To, typename From>
HWY_INLINE void Convert(To* HWY_RESTRICT to, const From* HWY_RESTRICT from, int64_t count) {
  const hn::CappedTag<float, kGroupChannels> tag;
  if constexpr (kIsSmallFloat<From>) {
    for (int64_t i = 0; i < count; i += hn::Lanes(tag))
      hn::StoreU(LoadWidened(tag, from + i), tag, to + i);
  } else if constexpr (std::is_same_v<To, float16> && kConvertsHalves) {
    const hn::Rebind<hwy::float16_t, decltype(tag)> half;
    for (int64_t i = 0; i < count; i += hn::Lanes(tag))
      hn::StoreU(hn::DemoteTo(half, hn::LoadU(tag, from + i)), half,
                 reinterpret_cast<hwy::float16_t*>(to + i));
  } else {
    for (int64_t i = 0; i < count; ++i) to[i].bits = To(from[i]).bits;
  }
}

// Some channels of a rectangle of a tensor.
struct Window {
  Window(const funcs::Planes& planes, int64_t item, int64_t channel, int channels,
         funcs::Interval rows, funcs::Interval columns)
      : first(planes.At(item, channel, rows.begin, columns.begin)),
        channel_stride(planes.channel_stride),
        line_stride(planes.stride[0]),
        step(planes.stride[1]),
        channels(channels),
        lines(rows.count()),
        length(columns.count()) {
    if (line_stride != length * step) return;
    length *= std::exchange(lines, 1);
  }

  int64_t cells() const { return lines * length; }

  void Prefetch(int64_t word) const {
    for (int64_t line = 0; line < lines; ++line) {
      const std::byte* start = first + line * line_stride;
      if (step == word && channel_stride == length * word) {
        PrefetchBytes(start, channels * channel_stride);
      } else if (step == word) {
        for (int c = 0; c < channels; ++c) PrefetchBytes(start + c * channel_stride, length * word);
      } else if (channel_stride == word) {
        for (int64_t i = 0; i < length; ++i) PrefetchBytes(start + i * step, channels * word);
      }
    }
  }

  std::byte* first;
  int64_t channel_stride;
  int64_t line_stride;
  int64_t step;
  int channels;
  int64_t lines;
  int64_t length;
};

// Copies a window's words to a group, or with kStores from it.
template <int kWord, bool kStores>
HWY_NOINLINE void MoveWords(const Window& given, void* group) {
  constexpr int64_t kPitch = int64_t{kGroupChannels} * kWord;
  constexpr int kSide = 16 / kWord;
  const Window window = given;
  for (int64_t line = 0; line < window.lines; ++line) {
    std::byte* const outer = window.first + line * window.line_stride;
    std::byte* const inner = static_cast<std::byte*>(group) + line * window.length * kPitch;
    const auto move = [&](int64_t cell, int64_t channel, size_t bytes) HWY_ATTR {
      std::byte* const in_tensor = outer + cell * window.step + channel * window.channel_stride;
      std::byte* const in_group = inner + cell * kPitch + channel * kWord;
      kStores ? std::memcpy(in_tensor, in_group, bytes) : std::memcpy(in_group, in_tensor, bytes);
    };
    if (window.channel_stride == kWord && window.channels == kGroupChannels) {
      for (int64_t cell = 0; cell < window.length; ++cell) move(cell, 0, kPitch);
      continue;
    }
    int64_t channel = 0;
    for (; window.step == kWord && window.length >= kSide && channel + kSide <= window.channels;
         channel += kSide) {
      for (int64_t next = 0; next < window.length; next += kSide) {
        // The last square goes over some of the one before it.
        const int64_t cell = std::min(next, window.length - kSide);
        std::byte* const in_tensor = outer + cell * kWord + channel * window.channel_stride;
        std::byte* const in_group = inner + cell * kPitch + channel * kWord;
        kStores ? TransposeSquare<kWord>(in_tensor, window.channel_stride, in_group, kPitch)
                : TransposeSquare<kWord>(in_group, kPitch, in_tensor, window.channel_stride);
      }
    }
    for (; channel < window.channels; ++channel) {
      for (int64_t cell = 0; cell < window.length; ++cell) move(cell, channel, kWord);
    }
  }
}

// `spare` has room for the group as T.
template <typename T>
HWY_INLINE void LoadGroup(const Window& window, funcs::ComputeType<T>* group,
                          [[maybe_unused]] T* spare) {
  if constexpr (kIsSmallFloat<T>) {
    MoveWords<sizeof(T), false>(window, spare);
    Convert(group, spare, window.cells() * kGroupChannels);
  } else {
    MoveWords<sizeof(T), false>(window, group);
  }
}

// The numbers as T: where they are, or else in `spare`.
template <typename T>
HWY_INLINE T* Rounded(funcs::ComputeType<T>* group, [[maybe_unused]] int64_t count,
                      [[maybe_unused]] T* spare) {
  if constexpr (kIsSmallFloat<T>) {
    Convert(spare, group, count);
    return spare;
  } else {
    return group;
  }
}

// Calls visit(rows, columns) on pieces of at most kStagedBins.
template <typename Visit>
HWY_INLINE void ForEachStage(funcs::Interval rows, funcs::Interval columns, const Visit& visit) {
  const int width = std::clamp(columns.count(), 1, kStagedBins);
  for (int row = rows.begin; row < rows.end; row += kStagedBins / width) {
    for (int column = columns.begin; column < columns.end; column += width) {
      visit(funcs::Interval{row, std::min(row + kStagedBins / width, rows.end)},
            funcs::Interval{column, std::min(column + width, columns.end)});
    }
  }
}

}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
