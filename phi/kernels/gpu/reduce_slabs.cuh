#pragma once

#include "phi/kernels/gpu/combine.cuh"
#include "phi/kernels/gpu/reduce_launch.h"
#include "phi/kernels/gpu/terms.cuh"

namespace phi::inline v1::gpu {

// One thread's share of an output's terms, in shared memory.
template <typename C>
struct SlabTerms {
  template <typename Folder, typename Map>
  __device__ typename Folder::Total Fold(const Map& map) const {
    auto total = Folder::Identity();
    ForEach([&](C term) { total = Folder::Combine(total, map(term)); });
    return total;
  }

  template <typename Visit>
  __device__ void ForEach(const Visit& visit) const {
#pragma unroll 4
    for (int i = 0; i < count; ++i) visit(terms[i * stride]);
  }

  template <typename Test>
  __device__ int64_t Find(const Test& test) const {
    int i = 0;
    while (!test(terms[i * stride])) ++i;
    return position + i * group;
  }

  const C* terms;
  int stride;
  int count;
  int group;
  int64_t position;
};

template <typename Program>
__global__ void __launch_bounds__(kBlockThreads,
                                  kIsLight<Program> && sizeof(funcs::TotalOf<Program>) == 4
                                      ? kSlabsResidentBlocks
                                      : 1)
    ReduceSlabsKernel(const __grid_constant__ Operands<Program::kOperands> operands,
                      SlabsGeometry shape, Program program, const __grid_constant__ Sink sink) {
  using C = typename Program::C;
  using Reducer = typename Program::Reducer;
  using Total = typename Reducer::Total;
  constexpr int kLanes = kReduceLanes<Program>;
  const int slab = shape.slab.value();
  const int columns = shape.columns.value();
  const int begin = blockIdx.x * shape.slabs_each * slab;
  const int end = min(begin + shape.slabs_each * slab, operands.count);
  const int origin = AlignedStart(begin, operands.skew, kLanes);
  const auto for_each_pack = [&](const auto& visit) {
    ForEachPack<Program>(operands, origin + threadIdx.x * kLanes, kBlockThreads * kLanes, end,
                         visit);
  };

  C* const terms = SharedMemory<C>();
  Total* const settled = SharedMemory<Total>(shape.totals_offset);
  const bool gathers = !funcs::kSpreads<Program> || sink.phase != Sink::kSpread;
  if (gathers) {
    for_each_pack([&](const auto& packs, int index) {
      const PackTerms<Program> pack(program, operands, packs, index, begin, end);
      *reinterpret_cast<funcs::Pack<C, kLanes>*>(terms + (index - origin)) =
          BitCast<funcs::Pack<C, kLanes>>(pack);
    });
    __syncthreads();
  }

  const int group = 1 << shape.group_bits;
  const int member = threadIdx.x & (group - 1);
  const int first_output = blockIdx.x * shape.slabs_each * columns;
  const int outputs = min(shape.slabs_each * columns, sink.outputs - first_output);
#pragma unroll 1
  for (int done = 0; done < outputs; done += kBlockThreads >> shape.group_bits) {
    const int output = done + (threadIdx.x >> shape.group_bits);
    Total total = Reducer::Identity();
    if (gathers && output < outputs) {
      uint32_t column = output;
      const uint32_t start = begin - origin + shape.columns.Split(column) * slab;
      total = Reducer::Absorb(
          total, SlabTerms<C>{terms + start + member * columns + column, group * columns,
                              (shape.rows - member + group - 1) >> shape.group_bits, group,
                              sink.position + member});
    }
    total = CombineLanes<Reducer>(total, group);
    if (member != 0 || output >= outputs) continue;
    if (gathers) sink.Deliver<Program>(total, first_output + output, 0);
    if constexpr (funcs::kSpreads<Program>) {
      settled[output] = program.Settle(
          gathers ? total : static_cast<const Total*>(sink.partials)[first_output + output]);
    }
  }

  if constexpr (funcs::kSpreads<Program>) {
    if (sink.phase == Sink::kGather) return;
    __syncthreads();
    for_each_pack([&](const auto& packs, int index) {
      const auto output_of = [&](int at, uint32_t& step) {
        step = min(max(at, begin), end - 1) - begin;
        return shape.slab.Split(step);
      };
      Total totals[kLanes];
      uint32_t step;
      if (columns == 1 && slab >= kLanes) {
        // The pack meets two rows at most.
        const Total first = settled[output_of(index, step)];
        const Total last = settled[output_of(index + kLanes - 1, step)];
        const int first_of_last = min(index + kLanes, end) - 1 - static_cast<int>(step) - index;
        PHI_UNROLL
        for (int lane = 0; lane < kLanes; ++lane)
          totals[lane] = lane < first_of_last ? first : last;
      } else {
        PHI_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) {
          const uint32_t outer = output_of(index + lane, step);
          shape.columns.Split(step);
          totals[lane] = settled[outer * columns + step];
        }
      }
      SpreadPack(program, operands, packs, index, begin, end,
                 [&](int lane) { return totals[lane]; });
    });
  }
}

}  // namespace phi::inline v1::gpu
