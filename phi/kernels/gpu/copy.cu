#include "phi/kernels/funcs/copy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "phi/kernels/funcs/copy_backend.h"
#include "phi/kernels/funcs/index_walker.h"
#include "phi/kernels/funcs/interleaving.h"
#include "phi/kernels/funcs/rank_switch.h"
#include "phi/kernels/gpu/copy_plan.h"
#include "phi/kernels/gpu/launch.cuh"
#include "phi/kernels/gpu/transpose.h"

namespace phi::inline v1::funcs {
namespace {

using gpu::kBlockThreads;

template <int kWord, bool kHoles>
__global__ void __launch_bounds__(kBlockThreads, gpu::kWeaveResidentBlocks)
    WeaveKernel(const __grid_constant__ gpu::Weave weave) {
  gpu::WeaveBlockThread<kWord, kHoles>(weave, blockIdx.x, threadIdx.x);
}

template <int kWord>
void RunWeave(const GPUContext& context, const gpu::Weave& weave) {
  gpu::Launch(context, weave.has_holes ? WeaveKernel<kWord, true> : WeaveKernel<kWord, false>,
              weave.blocks(), weave);
}

// Copies that differ only in where they start.
struct WalkStarts {
  Divisor blocks_each;
  std::array<std::byte*, 2> of[gpu::kFewParts];
};

// With no source, every word becomes `fill`.
template <typename Word, int D>
__global__ void __launch_bounds__(kBlockThreads)
    WalkKernel(const __grid_constant__ WalkStarts starts, Word fill, uint32_t count,
               const __grid_constant__ IndexWalker<2> walker) {
  constexpr int kLoads = gpu::LoadsInFlight(sizeof(Word));
  uint32_t block = blockIdx.x;
  const auto [destination, source] = starts.of[starts.blocks_each.Split(block)];
  const uint32_t first = block * (kBlockThreads * kLoads) + threadIdx.x;
  Word words[kLoads];
  int64_t targets[kLoads];
  PHI_UNROLL
  for (int i = 0; i < kLoads; ++i) {
    const Offsets<2> offsets = walker.At<D>(min(first + i * kBlockThreads, count - 1));
    targets[i] = offsets.of[kDst];
    words[i] = source != nullptr ? gpu::LoadWord<Word>(source + offsets.of[kSrc]) : fill;
  }
  PHI_UNROLL
  for (int i = 0; i < kLoads; ++i) {
    if (first + i * kBlockThreads < count)
      *reinterpret_cast<Word*>(destination + targets[i]) = words[i];
  }
}

// The loops have the same axes.
template <typename Word>
void RunWalk(const GPUContext& context, std::span<const StridedLoop<2>> loops, Word fill = {}) {
  const StridedLoop<2>& loop = loops[0];
  auto* kernel = WalkKernel<Word, kAnyRank>;
  if (loop.rank >= 1 && loop.rank <= kMaxSwitchedRank)
    PHI_RANK_SWITCH(loop.rank, D, kernel = WalkKernel<Word, D>);
  const int64_t blocks =
      CeilDiv(loop.count(), int64_t{kBlockThreads} * gpu::LoadsInFlight(sizeof(Word)));
  WalkStarts starts = {Divisor(blocks), {}};
  std::ranges::transform(loops, starts.of, &StridedLoop<2>::base);
  gpu::Launch(context, kernel, blocks * std::ssize(loops), starts, fill,
              static_cast<uint32_t>(loop.count()), IndexWalker<2>(loop));
}

bool HaveOneLayout(const CopyJob& a, const CopyJob& b) {
  return a.run == b.run && a.loop.rank == b.loop.rank &&
         std::equal(
             a.loop.axes.begin(), a.loop.axes.begin() + a.loop.rank, b.loop.axes.begin(),
             [](const auto& x, const auto& y) { return x.size == y.size && x.stride == y.stride; });
}

struct HostBytes {
  std::byte bytes[4000];
};

__global__ void __launch_bounds__(kBlockThreads)
    UploadKernel(std::byte* destination, uint32_t count, const __grid_constant__ HostBytes source) {
  for (uint32_t i = threadIdx.x; i < count; i += kBlockThreads) destination[i] = source.bytes[i];
}

}  // namespace

void RunCopy(const GPUContext& context, const CopyJob& job) {
  const Routing routing(context.route_probe());
  if (!job.has_holes() &&
      routing.Wants(copy_route::kInterleave, job.loop.count() > gpu::kSmallCopyWords)) {
    const auto parts = AsInterleaving(job, gpu::kMostInterleavedChannels);
    if (parts && RunInterleaving(context, *parts)) return;
  }
  gpu::PlanCopy(job, routing, [&](const CopyJob& piece, const gpu::CopyPlan& plan) {
    routing.Record(plan.route, plan.slice ? plan.slice->rank : piece.loop.rank);
    ByteSpan zeroed = piece.zeroed;
    if (!plan.weave && std::ranges::any_of(piece.blank.lane, std::identity())) {
      const DataType words =
          std::array{DataType::UINT8, DataType::UINT16, DataType::UINT32, DataType::UINT64,
                     DataType::COMPLEX128}[std::countr_zero<uint64_t>(piece.run)];
      Fill(context, {zeroed.begin, {words, {zeroed.size() / piece.run}}}, &piece.blank);
      zeroed = {};
    }
    if (plan.slice) return RunEigen(context, *plan.slice, zeroed);
    if (plan.weave) {
      PHI_WIDTH_SWITCH(piece.run, kWord, RunWeave<kWord>(context, *plan.weave));
    } else {
      ZeroBytes(context, zeroed);
      if (plan.tiles) return gpu::Transpose(context, *plan.tiles);
      PHI_WIDTH_SWITCH(piece.run, kWord, RunWalk<Word<kWord>>(context, {&piece.loop, 1}));
    }
  });
}

void RunCopies(const GPUContext& context, std::span<const CopyJob> jobs) {
  for (size_t count = 0; !jobs.empty(); jobs = jobs.subspan(count)) {
    int word = jobs[0].WidestWord();
    const bool is_small = jobs[0].bytes() / word <= gpu::kBatchEntryWords;
    for (count = 1; is_small && count < std::min<size_t>(jobs.size(), gpu::kFewParts) &&
                    HaveOneLayout(jobs[0], jobs[count]);
         ++count)
      word = std::min(word, jobs[count].WidestWord());
    if (count == 1) {
      RunCopy(context, jobs[0]);
      continue;
    }
    std::array<StridedLoop<2>, gpu::kFewParts> loops;
    for (size_t i = 0; i < count; ++i) loops[i] = jobs[i].InWords(word).loop;
    Routing(context.route_probe()).Record(copy_route::kWalk, loops[0].rank);
    PHI_WIDTH_SWITCH(word, kWord, RunWalk<Word<kWord>>(context, {loops.data(), count}));
  }
}

void ZeroBytes(const GPUContext& context, ByteSpan memory) {
  if (memory.size() == 0) return;
  const DeviceGuard guard(context.GetPlace().GetDeviceId());
  PADDLE_ENFORCE_GPU_SUCCESS(cudaMemsetAsync(memory.begin, 0, memory.size(), context.stream()));
}

void RunFill(const GPUContext& context, const TensorView& destination, const void* element) {
  const Word<kMaxWordBytes> repeated = Repeated(element, destination.width);
  const CopyJob job(destination, destination);
  const int word = job.WidestWord();
  ForEachPiece(job.InWords(word).loop, gpu::LaunchSteps(Routing(context.route_probe())),
               [&](StridedLoop<2> piece) {
                 piece.base[kSrc] = nullptr;
                 PHI_WIDTH_SWITCH(word, kWord, Word<kWord> fill;
                                  std::memcpy(&fill, &repeated, kWord);
                                  RunWalk(context, {&piece, 1}, fill));
               });
}

std::optional<EigenSlice> AsBatchEntry(const GPUContext& /*context*/, const CopyJob& job) {
  const CopyJob in_words = job.InWords(job.WidestWord());
  return in_words.loop.count() <= gpu::kBatchEntryWords ? gpu::PlanEigen(in_words) : std::nullopt;
}

DenseTensor FromHost(const GPUContext& context, const void* elements, const DenseTensorMeta& meta) {
  DenseTensor tensor = context.Empty(meta.dtype, meta.dims);
  const size_t bytes = tensor.numel() * SizeOf(meta.dtype);
  HostBytes chunk = {};
  for (size_t at = 0; at < bytes; at += sizeof(chunk)) {
    const size_t count = std::min(sizeof(chunk), bytes - at);
    std::memcpy(chunk.bytes, static_cast<const std::byte*>(elements) + at, count);
    gpu::Launch(context, UploadKernel, 1, static_cast<std::byte*>(tensor.data()) + at,
                static_cast<uint32_t>(count), chunk);
  }
  return tensor;
}

}  // namespace phi::inline v1::funcs
