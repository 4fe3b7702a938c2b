#include "phi/kernels/cpu/map.h"

#include <algorithm>
#include <new>
#include <utility>

#include "phi/kernels/cpu/copy_loops.h"
#include "phi/kernels/cpu/half_conversion.h"
#include "phi/kernels/cpu/parallel.h"
#include "phi/kernels/cpu/pieces.h"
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

// The job's loop as one operand sees it, which often has far longer lines.
funcs::StridedLoop<1> LoopOf(const funcs::MapJob& job, int operand) {
  funcs::StridedLoop<1> loop;
  loop.base = {job.loop.base[operand]};
  loop.rank = job.loop.rank;
  for (int axis = 0; axis < loop.rank; ++axis)
    loop.axes[axis] = {job.loop.axes[axis].size, {job.loop.axes[axis].stride[operand]}};
  if (loop.count() > 1) loop.MergeAxes();
  return loop;
}

// Presents one operand to the functor, a block at a time.
class BlockStream {
 public:
  BlockStream(const funcs::MapJob& job, const BlockFunctor& functor, int operand, int64_t first,
              Isa isa, bool stream)
      : loop_(LoopOf(job, operand)),
        line_(loop_, loop_.rank, first),
        width_(SizeOf(functor.compute_type)),
        stored_width_(SizeOf(job.dtypes[operand])),
        stride_(loop_.inner().stride[0]),
        needs_no_conversion_(job.dtypes[operand] == functor.compute_type),
        stream_(stream),
        is_output_(operand < functor.outputs),
        is_dense_half_(job.dtypes[operand] == DataType::FLOAT16 && stride_ == stored_width_),
        isa_(isa) {
    if (loop_.base[0] == nullptr) return;
    mover_ = (is_output_ ? MoverFor<true> : MoverFor<false>)(functor.compute_type,
                                                             job.dtypes[operand], isa);
    // A short row that repeats is laid out once, long enough for a block to start anywhere in it.
    if (loop_.rank == 2 && loop_.axes[0].stride[0] == 0 && loop_.inner().size <= kBlockElements) {
      period_ = loop_.inner().size;
      Move(std::min(period_ + kBlockElements, loop_.count() - first));
    }
  }

  void* Read(int64_t count) {
    if (period_ > 0) return buffer_ + std::exchange(phase_, (phase_ + count) % period_) * width_;
    if (stream_ && stride_ == stored_width_ && count <= line_.left_in_line())
      PrefetchBytes(line_.address(0) + kPrefetchBytes, count * stride_);
    if (!IsDirect(count)) return Move(count);
    void* block = line_.address(0);
    line_.Advance(count);
    return block;
  }

  void* Claim(int64_t count) { return IsDirect(count) && !stream_ ? line_.address(0) : buffer_; }

  void Write(int64_t count) {
    if (mover_ == nullptr) return;
    if (stream_ && stride_ == stored_width_ && count <= line_.left_in_line()) {
      std::byte* stored = needs_no_conversion_ ? buffer_ : buffer_ + sizeof(buffer_) / 2;
      if (!needs_no_conversion_) Convert(buffer_, stored, count);
      CopyLoopsFor(isa_).copy_run(line_.address(0), stored, count * stride_, true);
    } else if (!IsDirect(count)) {
      Move(count);
      return;
    }
    line_.Advance(count);
  }

 private:
  bool IsDirect(int64_t count) const {
    return needs_no_conversion_ && stride_ == width_ && count <= line_.left_in_line();
  }

  void Convert(std::byte* block, std::byte* stored, int64_t count) const {
    const int64_t done = is_dense_half_
                             ? ConvertHalves(isa_, is_output_, reinterpret_cast<float*>(block),
                                             reinterpret_cast<float16*>(stored), count)
                             : 0;
    if (done < count) mover_(block + done * width_, stored + done * stride_, stride_, count - done);
  }

  // Between the buffer and the next `count` elements, in the operand's direction.
  void* Move(int64_t count) {
    for (int64_t done = 0; done < count;) {
      const int64_t part = std::min(count - done, line_.left_in_line());
      Convert(buffer_ + done * width_, line_.address(0), part);
      line_.Advance(part);
      done += part;
    }
    return buffer_;
  }

  funcs::StridedLoop<1> loop_;
  funcs::LineWalker<1> line_;
  int64_t width_;
  int64_t stored_width_;
  int64_t stride_;
  bool needs_no_conversion_;
  bool stream_;
  bool is_output_;
  bool is_dense_half_;
  Isa isa_;
  // Null for an output that is not wanted.
  Mover mover_ = nullptr;
  int64_t period_ = 0;
  int64_t phase_ = 0;
  alignas(kCacheLine) std::byte buffer_[2 * kBlockElements * sizeof(double)];
};

// Raw storage, because an empty std::optional would clear the stream's large buffer.
union StreamSlot {
  StreamSlot() {}
  BlockStream stream;
};

void RunShare(const funcs::MapJob& job, const BlockFunctor& functor, int64_t begin, int64_t end,
              Isa isa, bool stream) {
  std::array<StreamSlot, kMaxOperands> slots;
  for (int k = 0; k < functor.operands; ++k)
    new (&slots[k].stream) BlockStream(job, functor, k, begin, isa, stream);
  for (; begin < end; begin += kBlockElements) {
    const int64_t count = std::min(kBlockElements, end - begin);
    std::array<void*, kMaxOperands> blocks;
    for (int k = 0; k < functor.operands; ++k)
      blocks[k] = k < functor.outputs ? slots[k].stream.Claim(count) : slots[k].stream.Read(count);
    PADDLE_ENFORCE(!functor.apply(functor.functor, blocks.data(), count),
                   errors::InvalidArgument("an integer was divided by zero"));
    for (int k = 0; k < functor.outputs; ++k) slots[k].stream.Write(count);
  }
  if (stream) CopyLoopsFor(isa).fence();
}

}  // namespace

void RunBlocks(const CPUContext& context, const funcs::MapJob& job, const BlockFunctor& functor) {
  const int64_t count = job.loop.count();
  int64_t traffic = 0;
  for (int k = 0; k < functor.operands; ++k) {
    const OffsetRange reach = job.loop.Reach(k);
    traffic += std::min(reach.high - reach.low, count * SizeOf(job.dtypes[k]));
  }
  const bool stream = ShouldStream(traffic, funcs::Routing(context.route_probe()));
  ParallelByTraffic(context, funcs::CeilDiv(count, kBlockElements),
                    count * functor.operands * SizeOf(functor.compute_type),
                    [&](int64_t begin, int64_t end) {
                      RunShare(job, functor, begin * kBlockElements,
                               std::min(end * kBlockElements, count), context.isa(), stream);
                    });
}

}  // namespace phi::inline v1::cpu
