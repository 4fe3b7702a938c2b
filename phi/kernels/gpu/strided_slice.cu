#include "phi/kernels/funcs/strided_slice.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/word.h"
#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::funcs {
namespace {

using gpu::kBlockThreads;

template <typename Evaluator>
struct SliceLaunch {
  using Word = typename Evaluator::Scalar;
  static constexpr int kLoads = gpu::LoadsInFlight(sizeof(Word));

  static int64_t Blocks(const EigenSlice& slice) {
    return CeilDiv(slice.count(), int64_t{kLoads} * kBlockThreads);
  }

  SliceLaunch(const EigenSlice& slice, const Evaluator& evaluator)
      : evaluator(evaluator),
        dense(reinterpret_cast<Word*>(slice.dense)),
        count(static_cast<uint32_t>(slice.count())),
        scatters(slice.scatters) {}

  __device__ void MoveBlock(uint32_t block) const {
    // coeffRef() only computes an address, though Eigen 3.4 does not declare it const.
    auto& strided = const_cast<Evaluator&>(evaluator);
    const uint32_t first = block * (kLoads * kBlockThreads) + threadIdx.x;
    Word words[kLoads] = {};
    PHI_UNROLL
    for (int i = 0; i < kLoads; ++i) {
      const uint32_t index = first + i * kBlockThreads;
      if (index >= count || dense == nullptr) continue;
      words[i] = scatters ? dense[index] : strided.coeffRef(static_cast<int32_t>(index));
    }
    PHI_UNROLL
    for (int i = 0; i < kLoads; ++i) {
      const uint32_t index = first + i * kBlockThreads;
      if (index < count)
        (scatters ? strided.coeffRef(static_cast<int32_t>(index)) : dense[index]) = words[i];
    }
  }

  Evaluator evaluator;
  Word* dense;
  uint32_t count;
  bool scatters;
};

template <typename Evaluator>
__global__ void __launch_bounds__(kBlockThreads)
    SliceKernel(const __grid_constant__ SliceLaunch<Evaluator> slice) {
  slice.MoveBlock(blockIdx.x);
}

template <typename Evaluator>
struct SliceBatch {
  using Entry = SliceLaunch<Evaluator>;
  static constexpr int kCapacity = gpu::kBatchArgumentBytes / (sizeof(Entry) + sizeof(uint32_t));

  // Raw, because an evaluator has no default constructor.
  alignas(Entry) std::byte entries[kCapacity * sizeof(Entry)];
  uint32_t first_block[kCapacity];
  int count;
};

template <typename Evaluator>
__global__ void __launch_bounds__(kBlockThreads)
    SliceBatchKernel(const __grid_constant__ SliceBatch<Evaluator> batch) {
  int entry = 0;
  for (int end = batch.count; end - entry > 1;) {
    const int middle = (entry + end) / 2;
    (batch.first_block[middle] <= blockIdx.x ? entry : end) = middle;
  }
  reinterpret_cast<const SliceLaunch<Evaluator>*>(batch.entries)[entry].MoveBlock(
      blockIdx.x - batch.first_block[entry]);
}

}  // namespace

template <>
struct SliceDriver<GPUContext> {
  using Index = int32_t;

  template <typename Evaluator>
  static void Run(const GPUContext& context, const EigenSlice& slice, const Evaluator& evaluator) {
    gpu::Launch(context, SliceKernel<Evaluator>, SliceLaunch<Evaluator>::Blocks(slice),
                {slice, evaluator});
  }

  template <typename Evaluator>
  static void RunBatch(const GPUContext& context, std::span<const EigenSlice> slices,
                       Evaluator (*make_evaluator)(const EigenSlice&)) {
    using Batch = SliceBatch<Evaluator>;
    Batch batch = {};
    for (; !slices.empty(); slices = slices.subspan(batch.count)) {
      batch.count = static_cast<int>(std::min<size_t>(slices.size(), Batch::kCapacity));
      int64_t blocks = 0;
      for (int i = 0; i < batch.count; ++i) {
        new (batch.entries + i * sizeof(typename Batch::Entry))
            typename Batch::Entry(slices[i], make_evaluator(slices[i]));
        batch.first_block[i] = static_cast<uint32_t>(blocks);
        blocks += Batch::Entry::Blocks(slices[i]);
      }
      gpu::Launch(context, SliceBatchKernel<Evaluator>, blocks, batch);
    }
  }
};

void RunEigen(const GPUContext& context, const EigenSlice& slice, ByteSpan zeroed) {
  PHI_WIDTH_SWITCH(slice.word, kWord, SwitchRank<Word<kWord>>(context, slice, zeroed));
}

void RunEigen(const GPUContext& context, std::span<const EigenSlice> entries) {
  PHI_WIDTH_SWITCH(entries[0].word, kWord, SwitchRank<Word<kWord>>(context, entries));
}

}  // namespace phi::inline v1::funcs
