// The interleave and runs routes.
#include <algorithm>
#include <array>
#include <cstring>

#include "phi/kernels/cpu/copy_loops.h"
#include "phi/kernels/cpu/prefetch.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/cpu/vectorize.h"
#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/interleaving.h"

namespace phi::inline v1::cpu {
namespace {

using funcs::Interleaving;

// For two to four dense parts of one word each. The compiler turns it into shuffles.
using Zipper = void (*)(std::byte* whole, std::byte* const* parts, int64_t rows);

template <int kWord, int kParts, funcs::Direction kDirection>
[[gnu::always_inline]] inline void Zip(Isa /*isa*/, std::byte* whole, std::byte* const* given,
                                       int64_t rows) {
  std::array<std::byte*, kParts> parts;
  std::copy_n(given, kParts, parts.begin());
  PHI_NO_DEPENDENCE
  for (int64_t row = 0; row < rows; ++row) {
#pragma GCC unroll 4
    for (int i = 0; i < kParts; ++i) {
      std::byte* const in_whole = whole + (row * kParts + i) * kWord;
      kDirection == funcs::kJoin ? std::memcpy(in_whole, parts[i] + row * kWord, kWord)
                                 : std::memcpy(parts[i] + row * kWord, in_whole, kWord);
    }
  }
}

template <int kWord = 1, int kParts = 2>
Zipper ZipperFor(const Interleaving& job, Isa isa) {
  if constexpr (kWord > 8) {
    return nullptr;
  } else if constexpr (kParts > kMostZippedParts) {
    return ZipperFor<2 * kWord>(job, isa);
  } else {
    if (job.parts.size() != kParts || job.row_bytes != int64_t{kParts} * kWord ||
        std::ranges::any_of(
            job.parts, [](const auto& part) { return part.run != kWord || part.pitch != kWord; }))
      return ZipperFor<kWord, kParts + 1>(job, isa);
    return job.direction == funcs::kJoin ? Vectorized<&Zip<kWord, kParts, funcs::kJoin>>::For(isa)
                                         : Vectorized<&Zip<kWord, kParts, funcs::kSplit>>::For(isa);
  }
}

// Takes rows that fit in L1 together, a part at a time. A streamed output is put together there.
class BlockMover {
 public:
  BlockMover(const Interleaving& job, Isa isa, bool stream)
      : job_(job), loops_(CopyLoopsFor(isa)), zip_(ZipperFor(job, isa)), is_large_(stream) {
    const int64_t bytes =
        stream && job.direction == funcs::kJoin ? kStreamedBlockBytes : kInterleavedBytes;
    // With many parts, a call for each is worth more rows than L1 holds.
    rows_ = std::max<int64_t>(bytes / job.row_bytes, stream ? 1 : kFewestBlockRows);
    // Then each part's share of a block is whole cache lines.
    if (rows_ > kCacheLine) rows_ -= rows_ % kCacheLine;
    stream_ = stream && (job.direction == funcs::kJoin || job.has_dense_parts());
  }

  int64_t count() const { return job_.batches * funcs::CeilDiv(job_.rows, rows_); }

  void Move(int64_t begin, int64_t end) const {
    const int64_t blocks = funcs::CeilDiv(job_.rows, rows_);
    for (int64_t batch = begin / blocks, row = begin % blocks * rows_; begin < end; ++begin) {
      MoveBlock(batch, row, std::min(rows_, job_.rows - row));
      row += rows_;
      if (row >= job_.rows) row = 0, ++batch;
    }
    if (stream_) loops_.fence();
  }

 private:
  void MoveBlock(int64_t batch, int64_t row, int64_t rows) const {
    alignas(kCacheLine) std::byte stage[kInterleavedBytes];
    const bool joins = job_.direction == funcs::kJoin;
    std::byte* const home = job_.whole + batch * job_.whole_stride + row * job_.row_bytes;
    std::byte* const whole = stream_ && joins ? stage : home;
    const auto home_of = [&](const Interleaving::Part& part) {
      return part.data + batch * job_.part_stride + row * part.pitch;
    };
    const auto is_staged = [&](const Interleaving::Part& part) {
      return stream_ && !joins && rows * part.run >= kFewestStreamedBytes;
    };
    std::array<std::byte*, kMostZippedParts> zipped;
    int64_t column = 0;
    for (size_t i = 0; i < job_.parts.size(); ++i) {
      const auto& part = job_.parts[i];
      std::byte* const own = is_staged(part) ? stage + column * rows : home_of(part);
      if (is_large_ && joins && part.pitch == part.run)
        PrefetchBytes(own + 2 * rows * part.run, rows * part.run);
      if (zip_ != nullptr) {
        zipped[i] = own;
      } else if (joins) {
        loops_.copy_runs(whole + column, own, {job_.row_bytes, part.pitch}, rows, part.run);
      } else {
        loops_.copy_runs(own, whole + column, {part.pitch, job_.row_bytes}, rows, part.run);
      }
      column += part.run;
    }
    if (zip_ != nullptr) zip_(whole, zipped.data(), rows);
    if (whole != home) return loops_.copy_run(home, stage, rows * job_.row_bytes, true);
    column = 0;
    for (const auto& part : job_.parts) {
      if (is_staged(part))
        loops_.copy_run(home_of(part), stage + column * rows, rows * part.run, true);
      column += part.run;
    }
  }

  const Interleaving& job_;
  const CopyLoops& loops_;
  Zipper zip_;
  bool is_large_;
  bool stream_;
  int64_t rows_;
};

// Bytes [begin, end) of the whole, in order. There is one batch.
void MoveRuns(const Interleaving& job, const CopyLoops& loops, int64_t begin, int64_t end,
              bool stream) {
  int64_t skipped = begin % job.row_bytes;
  for (int64_t row = begin / job.row_bytes; begin < end; ++row) {
    for (const auto& part : job.parts) {
      if (const int64_t bytes = std::min(part.run - skipped, end - begin); bytes > 0) {
        std::byte* const own = part.data + row * part.pitch + skipped;
        const bool streams = stream && bytes >= kFewestStreamedBytes;
        job.direction == funcs::kJoin ? loops.copy_run(job.whole + begin, own, bytes, streams)
                                      : loops.copy_run(own, job.whole + begin, bytes, streams);
        begin += bytes;
      }
      skipped = std::max<int64_t>(skipped - part.run, 0);
    }
  }
  if (stream) loops.fence();
}

}  // namespace
}  // namespace phi::inline v1::cpu

namespace phi::inline v1::funcs {

bool RunInterleaving(const CPUContext& context, const Interleaving& job) {
  const Routing routing(context.route_probe());
  const int64_t traffic = 2 * job.bytes();
  const bool stream = cpu::ShouldStream(traffic, routing);
  const bool has_short_runs =
      job.rows > 1 && job.row_bytes < cpu::kLongRunBytes * std::ssize(job.parts);
  if ((job.row_bytes <= cpu::kInterleavedBytes || !stream) &&
      (job.batches > 1 || routing.Wants(copy_route::kInterleave, has_short_runs))) {
    routing.Record(copy_route::kInterleave, 2);
    const cpu::BlockMover mover(job, context.isa(), stream);
    cpu::ParallelByTraffic(context, mover.count(), traffic,
                           [&](int64_t begin, int64_t end) { mover.Move(begin, end); });
    return true;
  }
  if (job.batches > 1) return false;
  routing.Record(copy_route::kRuns, 2);
  cpu::ParallelByTraffic(context, job.bytes(), traffic, [&](int64_t begin, int64_t end) {
    cpu::MoveRuns(job, cpu::CopyLoopsFor(context.isa()), begin, end, stream);
  });
  return true;
}

}  // namespace phi::inline v1::funcs
