#include "phi/kernels/funcs/strided_slice.h"

#include <algorithm>
#include <cstdint>

#include "phi/kernels/cpu/copy_loops.h"
#include "phi/kernels/cpu/traffic.h"

namespace phi::inline v1::funcs {

// The parent is a tensor of bytes, and each coefficient of the slice is the first byte of a run.
template <>
struct SliceDriver<CPUContext> {
  using Index = int64_t;

  template <typename Evaluator>
  static void Run(const CPUContext& context, const EigenSlice& slice, const Evaluator& evaluator) {
    const cpu::CopyLoops& loops = cpu::CopyLoopsFor(context.isa());
    const int64_t bytes = slice.count() * slice.run;
    const bool stream = cpu::ShouldStream(2 * bytes, Routing(context.route_probe()));
    cpu::ParallelByTraffic(context, bytes, 2 * bytes, [&](int64_t begin, int64_t end) {
      MoveBytes(loops, slice, evaluator, begin, end, stream);
      if (stream) loops.fence();
    });
  }

  template <typename Evaluator>
  static void RunBatch(const CPUContext& context, std::span<const EigenSlice> slices,
                       Evaluator (*make_evaluator)(const EigenSlice&)) {
    const cpu::CopyLoops& loops = cpu::CopyLoopsFor(context.isa());
    int64_t bytes = 0;
    for (const EigenSlice& slice : slices) bytes += slice.count() * slice.run;
    const bool stream = cpu::ShouldStream(2 * bytes, Routing(context.route_probe()));
    cpu::ParallelByTraffic(context, std::ssize(slices), 2 * bytes, [&](int64_t begin, int64_t end) {
      for (const EigenSlice& slice : slices.subspan(begin, end - begin)) {
        MoveBytes(loops, slice, make_evaluator(slice), 0, slice.count() * slice.run, stream);
      }
      if (stream) loops.fence();
    });
  }

 private:
  // Moves bytes [begin, end) of the dense side.
  template <typename Evaluator>
  static void MoveBytes(const cpu::CopyLoops& loops, const EigenSlice& slice, Evaluator evaluator,
                        int64_t begin, int64_t end, bool stream) {
    for (int64_t index = begin / slice.run; begin < end; ++index) {
      const int64_t skipped = begin - index * slice.run;
      const int64_t bytes = std::min(slice.run - skipped, end - begin);
      std::byte* strided = reinterpret_cast<std::byte*>(&evaluator.coeffRef(index)) + skipped;
      std::byte* dense = slice.dense != nullptr ? slice.dense + begin : nullptr;
      loops.copy_run(slice.scatters ? strided : dense, slice.scatters ? dense : strided, bytes,
                     stream);
      begin += bytes;
    }
  }
};

void RunEigen(const CPUContext& context, const EigenSlice& slice, ByteSpan zeroed) {
  SwitchRank<uint8_t>(context, slice, zeroed);
}

void RunEigen(const CPUContext& context, std::span<const EigenSlice> entries) {
  SwitchRank<uint8_t>(context, entries);
}

}  // namespace phi::inline v1::funcs
