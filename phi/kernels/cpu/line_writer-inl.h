// Included once for each instruction set.
#if defined(PHI_LINE_WRITER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PHI_LINE_WRITER_INL_H
#undef PHI_LINE_WRITER_INL_H
#else
#define PHI_LINE_WRITER_INL_H
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "phi/kernels/cpu/tuning.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Writes whole aligned cache lines without reading them first. A null source gives zeros.
inline void StreamLines(std::byte* destination, const std::byte* source, int64_t bytes) {
#if HWY_TARGET == HWY_SCALAR
  source != nullptr ? std::memcpy(destination, source, bytes) : std::memset(destination, 0, bytes);
#else
  const hn::CappedTag<uint8_t, kCacheLine> tag;
  const auto lanes = static_cast<int64_t>(hn::Lanes(tag));
  auto* to = reinterpret_cast<uint8_t*>(destination);
  const auto* from = reinterpret_cast<const uint8_t*>(source);
  if (from == nullptr) {
    for (int64_t i = 0; i < bytes; i += lanes) hn::Stream(hn::Zero(tag), tag, to + i);
  } else {
    for (int64_t i = 0; i < bytes; i += lanes) hn::Stream(hn::LoadU(tag, from + i), tag, to + i);
  }
#endif
}

// A null source gives zeros.
inline void CopyRun(std::byte* destination, const std::byte* source, int64_t bytes, bool stream) {
  const auto put = [&](int64_t count, bool streamed) HWY_ATTR {
    if (count <= 0) return;
    if (streamed) {
      StreamLines(destination, source, count);
    } else {
      source != nullptr ? std::memcpy(destination, source, count)
                        : std::memset(destination, 0, count);
    }
    destination += count;
    if (source != nullptr) source += count;
    bytes -= count;
  };
  if (stream) {
    put(std::min(-OffsetInLine(destination) & (kCacheLine - 1), bytes), false);
    put(bytes & -kCacheLine, true);
  }
  put(bytes, false);
}

// Writes a range of memory front to back. When streaming, pieces of any size and alignment are put
// together in a small buffer, and leave it as whole cache lines.
class LineWriter {
 public:
  static constexpr int64_t kSlack = kCacheLine;

  LineWriter(std::byte* begin, std::byte* end, bool stream)
      : begin_(begin),
        end_(end),
        cursor_(begin),
        window_(begin - OffsetInLine(begin)),
        stream_(stream) {}

  std::byte* cursor() const { return cursor_; }
  std::byte* end() const { return end_; }
  // How far past the last claim a caller may write.
  int64_t slack() const { return stream_ ? kSlack : end_ - cursor_; }

  // Where to put the next `bytes`, which are at most kStageBytes.
  std::byte* Claim(int64_t bytes) {
    if (stream_ && cursor_ - window_ + bytes > kStageBytes + kCacheLine) Flush();
    std::byte* claimed = stream_ ? buffer_ + (cursor_ - window_) : cursor_;
    cursor_ += bytes;
    return claimed;
  }

  // Any number of bytes; zeros for a null source.
  void Append(const std::byte* source, int64_t bytes) {
    if (stream_ && bytes >= kLongRunBytes) {
      const int64_t head = -OffsetInLine(cursor_) & (kCacheLine - 1);
      const int64_t lines = (bytes - head) & -kCacheLine;
      CopyRun(Claim(head), source, head, false);
      Flush();
      StreamLines(cursor_, source != nullptr ? source + head : nullptr, lines);
      window_ = cursor_ += lines;
      if (source != nullptr) source += head + lines;
      bytes -= head + lines;
    }
    CopyRun(Claim(bytes), source, bytes, false);
  }

  void ZeroUpTo(const std::byte* address) {
    if (address > cursor_) Append(nullptr, address - cursor_);
  }

  void Finish() {
    if (!stream_) return;
    Drain(cursor_);
    hwy::FlushStream();
  }

 private:
  void Drain(const std::byte* until) {
    std::byte* first = std::max(window_, begin_);
    if (until > first) CopyRun(first, buffer_ + (first - window_), until - first, true);
  }

  // Sends the whole lines, and keeps the partial one.
  void Flush() {
    std::byte* partial = cursor_ - OffsetInLine(cursor_);
    if (partial == window_) return;
    Drain(partial);
    std::memcpy(buffer_, buffer_ + (partial - window_), kCacheLine);
    window_ = partial;
  }

  std::byte* begin_;
  std::byte* end_;
  std::byte* cursor_;
  // The address that the buffer's first byte stands for.
  std::byte* window_;
  bool stream_;
  alignas(kCacheLine) std::byte buffer_[kStageBytes + 2 * kCacheLine + kSlack];
};

}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
