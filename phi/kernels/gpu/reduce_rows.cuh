#pragma once

#include "phi/kernels/gpu/combine.cuh"
#include "phi/kernels/gpu/reduce_launch.h"
#include "phi/kernels/gpu/terms.cuh"

namespace phi::inline v1::gpu {

// Every thread of a block has the block's total. Returns the cluster's. LeaveCluster() must follow.
template <typename Reducer>
__device__ typename Reducer::Total CombineBlocks(typename Reducer::Total total,
                                                 [[maybe_unused]] int blocks) {
#if __CUDA_ARCH__ >= 900
  __shared__ typename Reducer::Total own;
  if (threadIdx.x == 0) own = total;
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
  total = CombineLanes<Reducer>(*static_cast<const decltype(own)*>(
                                    __cluster_map_shared_rank(&own, threadIdx.x & (blocks - 1))),
                                blocks);
  __cluster_barrier_arrive();
#endif
  return total;
}

// No block may end while another reads from it.
__device__ inline void LeaveCluster() {
#if __CUDA_ARCH__ >= 900
  __cluster_barrier_wait();
#endif
}

template <typename Program>
__global__ void __launch_bounds__(kIsLight<Program> || funcs::kSpreads<Program> ? kMaxBlockThreads
                                                                                : kBlockThreads)
    ReduceRowsKernel(const __grid_constant__ Operands<Program::kOperands> operands,
                     RowsGeometry rows, Program program, const __grid_constant__ Sink sink) {
  using Reducer = typename Program::Reducer;
  using Total = typename Reducer::Total;
  constexpr int kLanes = kReduceLanes<Program>;
  const int group = 1 << rows.group_bits;
  const int member = threadIdx.x & (group - 1);
  uint32_t length_split =
      blockIdx.x * (blockDim.x >> rows.group_bits) + (threadIdx.x >> rows.group_bits);
  const bool has_work = length_split < rows.groups;
  uint32_t kept = rows.length_splits.Split(length_split);
  uint32_t line_split = rows.kept.Split(kept);
  const uint32_t outer = rows.line_splits.Split(line_split);
  const uint32_t output = outer * rows.kept.value() + kept;

  const int stride = kLanes << rows.across_bits;

  // Calls visit(first pack, begin, end, start of the line) for the thread's part of each line.
  const auto for_each_line = [&](const auto& visit) {
    const int lines_end = has_work ? min(rows.lines, (line_split + 1) * rows.lines_each) : 0;
    const int skipped = length_split * rows.length_each;
#pragma unroll 1
    for (int line = line_split * rows.lines_each + (member >> rows.across_bits); line < lines_end;
         line += group >> rows.across_bits) {
      const int start = ((outer * rows.lines + line) * rows.kept.value() + kept) * rows.length;
      const int begin = start + skipped;
      const int end = start + min(rows.length, skipped + rows.length_each);
      if (begin >= end) return;
      const int first = AlignedStart(begin, operands.skew, rows.alignment * kLanes) +
                        (member * kLanes & (stride - 1));
      visit(first + (first + kLanes <= begin ? stride : 0), begin, end, start);
    }
  };
  // A program that spreads keeps a row in shared memory, where each thread has its own slots.
  using Packs = ProgramPacks<Program>;
  constexpr int kSlotBytes = Packs::kInputs * funcs::kMaxWordBytes;
  const auto for_each_slot = [&](int index, int end, const auto& visit) {
    std::byte* slot = SharedMemory<std::byte>(threadIdx.x * kSlotBytes);
#pragma unroll 1
    for (; index < end; index += stride, slot += blockDim.x * kSlotBytes) visit(index, slot);
  };
  // Calls visit(packs, index, begin, end, position) for the thread's packs.
  const auto for_each_pack = [&](bool is_first_pass, const auto& visit) {
    for_each_line([&](int first, int begin, int end, int start) {
      if constexpr (funcs::kSpreads<Program>) {
        if (rows.stashes) {
          if (is_first_pass) {
            for_each_slot(first, end, [&](int index, std::byte* slot) {
              Packs().Stash(operands, index, slot);
            });
            WaitForCopiesToShared();
          }
          return for_each_slot(first, end, [&](int index, const std::byte* slot) {
            Packs packs;
            packs.Unstash(slot);
            visit(packs, index, begin, end, 0);
          });
        }
      }
      ForEachPack<Program, !funcs::kSpreads<Program>>(
          operands, first, stride, end,
          [&](const auto& packs, int index) { visit(packs, index, begin, end, index - start); });
    });
  };

  Total total = Reducer::Identity();
  if (!funcs::kSpreads<Program> || sink.phase != Sink::kSpread) {
    for_each_pack(true, [&](const auto& packs, int index, int begin, int end, int position) {
      total = PackTerms<Program>(program, operands, packs, index, begin, end)
                  .AddTo(total, sink.position + position, begin - index, end - index);
    });
    total = CombineThreads<Reducer>(total, group);
    if constexpr (kIsLight<Program> || funcs::kSpreads<Program>) {
      if (rows.cluster > 1) total = CombineBlocks<Reducer>(total, rows.cluster);
    }
    if (has_work && member == 0 && (rows.cluster == 1 || length_split == 0))
      sink.Deliver<Program>(total, output, line_split * rows.length_splits.value() + length_split);
  }
  if constexpr (funcs::kSpreads<Program>) {
    if (!has_work || sink.phase == Sink::kGather) return;
    if (sink.phase == Sink::kSpread) total = static_cast<const Total*>(sink.partials)[output];
    total = program.Settle(total);
    for_each_pack(false, [&](const auto& packs, int index, int begin, int end, int /*position*/) {
      SpreadPack(program, operands, packs, index, begin, end, [&](int /*lane*/) { return total; });
    });
  }
  if constexpr (kIsLight<Program> || funcs::kSpreads<Program>) {
    if (rows.cluster > 1) LeaveCluster();
  }
}

}  // namespace phi::inline v1::gpu
