#include "phi/kernels/cpu/map.h"

#include <algorithm>

#include "phi/kernels/cpu/parallel.h"
#include "phi/kernels/funcs/index_walker.h"

namespace phi::inline v1::cpu {
namespace {

using funcs::kMaxOperands;
using Mover = void (*)(std::byte* block, std::byte* tensor, int64_t stride, int64_t count);

template <typename C, typename T, bool kStores>
[[gnu::always_inline]] inline void Move(std::byte* block, std::byte* tensor, int64_t stride,
                                        int64_t count) {
  // A bool is read as a byte, which vectorises, and written as 0 or 1.
  using Byte = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
  C* __restrict values = reinterpret_cast<C*>(block);
  Byte* __restrict elements = reinterpret_cast<Byte*>(tensor);
  const auto move = [&](int64_t step) __attribute__((always_inline)) {
    for (int64_t i = 0; i < count; ++i) {
      if constexpr (kStores) {
        elements[i * step] = static_cast<T>(values[i]);
      } else {
        values[i] = static_cast<C>(elements[i * step]);
      }
    }
  };
  stride == sizeof(T) ? move(1) : stride == 0 ? move(0) : move(stride / int64_t{sizeof(T)});
}

// Between a block of the compute type and a tensor: of that type, a half type, or bool.
template <bool kStores>
Mover MoverFor(DataType compute_type, DataType stored, Isa isa) {
  if (stored == DataType::FLOAT16) return Vectorized<&Move<float, float16, kStores>>::For(isa);
  if (stored == DataType::BFLOAT16) return Vectorized<&Move<float, bfloat16, kStores>>::For(isa);
  return VisitDataType(compute_type, [&]<typename C>(std::type_identity<C>) -> Mover {
    if constexpr (std::is_arithmetic_v<C>) {
      return stored == DataType::BOOL ? Vectorized<&Move<C, bool, kStores>>::For(isa)
                                      : Vectorized<&Move<C, C, kStores>>::For(isa);
    }
    return nullptr;
  });
}

// One thread's share of a job.
class BlockRunner {
 public:
  BlockRunner(const funcs::MapJob& job, const BlockFunctor& functor, Isa isa)
      : job_(job), functor_(functor), width_(SizeOf(functor.compute_type)) {
    for (int k = 0; k < functor.operands; ++k) {
      if (job.loop.base[k] == nullptr) continue;
      movers_[k] = (k < functor.outputs ? MoverFor<true> : MoverFor<false>)(functor.compute_type,
                                                                            job.dtypes[k], isa);
      is_direct_[k] = job.dtypes[k] == functor.compute_type && job.loop.inner().stride[k] == width_;
    }
  }

  void Run(int64_t begin, int64_t end) {
    Walker line(job_.loop, job_.loop.rank, begin);
    for (int64_t left = end - begin; left > 0;) {
      // A block is part of one long line, or several short ones.
      const int64_t count =
          std::min({left, kBlockElements,
                    job_.loop.inner().size >= kShortLine ? line.left_in_line() : left});
      const bool in_one_line = count <= line.left_in_line();
      std::array<void*, kMaxOperands> blocks;
      for (int k = 0; k < functor_.operands; ++k)
        blocks[k] = in_one_line && is_direct_[k] ? line.address(k) : buffers_[k];
      if (in_one_line) {
        MoveLine(line, blocks, functor_.outputs, functor_.operands, 0, count);
      } else {
        Walker ahead = line;
        MoveLines(ahead, blocks, functor_.outputs, functor_.operands, count);
      }
      PADDLE_ENFORCE(!functor_.apply(functor_.functor, blocks.data(), count),
                     errors::InvalidArgument("an integer was divided by zero"));
      MoveLines(line, blocks, 0, functor_.outputs, count);
      left -= count;
    }
  }

 private:
  using Walker = funcs::LineWalker<kMaxOperands>;
  using Blocks = std::array<void*, kMaxOperands>;

  // Operands [first, last) that are buffered, from element `done` of the block.
  void MoveLine(const Walker& line, const Blocks& blocks, int first, int last, int64_t done,
                int64_t count) {
    for (int k = first; k < last; ++k) {
      if (movers_[k] != nullptr && blocks[k] == buffers_[k])
        movers_[k](buffers_[k] + done * width_, line.address(k), job_.loop.inner().stride[k],
                   count);
    }
  }

  void MoveLines(Walker& line, const Blocks& blocks, int first, int last, int64_t count) {
    for (int64_t done = 0; done < count;) {
      const int64_t part = std::min(count - done, line.left_in_line());
      MoveLine(line, blocks, first, last, done, part);
      line.Advance(part);
      done += part;
    }
  }

  const funcs::MapJob& job_;
  const BlockFunctor& functor_;
  int64_t width_;
  std::array<Mover, kMaxOperands> movers_ = {};
  std::array<bool, kMaxOperands> is_direct_ = {};
  alignas(kCacheLine) std::byte buffers_[kMaxOperands][kBlockElements * sizeof(double)];
};

}  // namespace

void RunBlocks(const CPUContext& context, const funcs::MapJob& job, const BlockFunctor& functor) {
  const int64_t count = job.loop.count();
  ParallelByTraffic(context, funcs::CeilDiv(count, kBlockElements),
                    count * functor.operands * SizeOf(functor.compute_type),
                    [&](int64_t begin, int64_t end) {
                      BlockRunner(job, functor, context.isa())
                          .Run(begin * kBlockElements, std::min(end * kBlockElements, count));
                    });
}

}  // namespace phi::inline v1::cpu
