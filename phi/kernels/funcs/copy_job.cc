#include "phi/kernels/funcs/copy_job.h"

#include <cstring>

namespace phi::inline v1::funcs {

CopyJob::CopyJob(const TensorView& destination, const TensorView& source)
    : loop({&destination, &source}), run(destination.width) {
  loop.FollowMemoryOf(kDst);
  if (loop.rank > 0 && loop.inner().stride[kDst] == run && loop.inner().stride[kSrc] == run) {
    run *= loop.axes[--loop.rank].size;
  }
  if (loop.rank == 0) loop.axes[loop.rank++] = {1, {run, run}};
}

ByteSpan CopyJob::Extent(int operand) const {
  const OffsetRange reach = loop.Reach(operand);
  return {loop.base[operand] + reach.low, loop.base[operand] + reach.high + run};
}

int CopyJob::WidestWord() const {
  int64_t bits = kMaxWordBytes | run;
  for (const std::byte* address : {loop.base[kDst], loop.base[kSrc], zeroed.begin, zeroed.end}) {
    bits |= reinterpret_cast<int64_t>(address);
  }
  for (int axis = 0; axis < loop.rank; ++axis) {
    bits |= loop.axes[axis].stride[kDst] | loop.axes[axis].stride[kSrc];
  }
  return static_cast<int>(bits & -bits);
}

CopyJob CopyJob::InWords(int word) const {
  CopyJob job = *this;
  job.run = word;
  if (run == word) return job;
  if (job.loop.axes[0].size == 1) job.loop.rank = 0;
  job.loop.axes[job.loop.rank++] = {run / word, {word, word}};
  return job;
}

Word<kMaxWordBytes> Repeated(const void* element, int width) {
  Word<kMaxWordBytes> word;
  for (int at = 0; at < kMaxWordBytes; at += width)
    std::memcpy(reinterpret_cast<char*>(&word) + at, element, width);
  return word;
}

std::optional<ByteSpan> DenseMemoryOf(const TensorView& view) {
  StridedLoop<1> loop({&view});
  loop.FollowMemoryOf(0);
  if (!loop.IsDense(0, view.width)) return std::nullopt;
  return ByteSpan{loop.base[0], loop.base[0] + loop.count() * view.width};
}

}  // namespace phi::inline v1::funcs
