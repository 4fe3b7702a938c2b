#include "phi/kernels/cpu/block_stream.h"

#include <algorithm>
#include <new>

#include "phi/kernels/cpu/copy_loops.h"
#include "phi/kernels/cpu/prefetch.h"

namespace phi::inline v1::cpu {

BlockStream::BlockStream(const funcs::StridedLoop<1>& loop, int width, bool is_output,
                         bool is_large, int64_t block_elements, Isa isa)
    : loop_(loop),
      length_(loop.inner().size),
      step_(loop.inner().stride[0]),
      line_step_(loop.axes[loop.rank - 2].stride[0]),
      width_(width),
      is_large_(is_large),
      isa_(isa) {
  if (loop.base[0] == nullptr) {
    step_ = 0;
    return;
  }
  mover_ = (is_output ? ScatterFor : GatherFor)(width_, isa);
  lines_left_in_plane_ = loop.axes[loop.rank - 2].size;
  line_address_ = loop.base[0];
  if (is_output) return;
  const bool lines_repeat = line_step_ == 0 && lines_left_in_plane_ > 1;
  is_large_ &= !lines_repeat && step_ != 0 && std::abs(step_) <= 2 * width_;
  if (is_large_) {
    lines_ahead_ = kPrefetchBytes / std::abs(step_) / length_;
    columns_ahead_ = kPrefetchBytes / std::abs(step_) % length_;
  }
  if (lines_repeat && loop.rank == 2 && length_ <= block_elements) {
    // Long enough for a block to start anywhere in the line.
    Move(buffer_, std::min(length_ + block_elements, loop.count()));
    is_periodic_ = true;
    column_ = 0;
  }
}

void BlockStream::Seek(int64_t index) {
  if (mover_ == nullptr) return;
  column_ = index;
  if (index < length_ && line_ == 0) return;
  column_ = index % length_;
  line_ = index / length_;
  lines_left_in_plane_ = 0;
  AdvanceLines(0);
}

void BlockStream::AdvanceLines(int64_t count) {
  line_ += count;
  lines_left_in_plane_ -= count;
  if (lines_left_in_plane_ > 0) {
    line_address_ += count * line_step_;
    return;
  }
  line_address_ = loop_.base[0];
  int64_t rest = line_;
  for (int axis = loop_.rank - 2; axis >= 0; --axis) {
    const auto [size, stride] = loop_.axes[axis];
    if (axis == loop_.rank - 2) lines_left_in_plane_ = size - rest % size;
    line_address_ += rest % size * stride[0];
    rest /= size;
  }
}

void BlockStream::Advance(int64_t count) {
  column_ += count;
  if (column_ < length_) return;
  column_ = 0;
  AdvanceLines(1);
}

// The loop that reads an array in place looks ahead along its line by itself.
void BlockStream::PrefetchOtherLines(int64_t count) const {
  if (lines_ahead_ == 0 && IsInLine(count + columns_ahead_)) return;
  const std::byte* line = line_address_ + lines_ahead_ * line_step_;
  // Short lines that leave no cache line out are taken as one.
  if (line_step_ > 0 &&
      line_step_ < std::min(length_ * std::abs(step_) + kCacheLine, kLongRunBytes))
    return PrefetchBytes(line, (count / length_ + 1) * line_step_);
  for (int64_t column = column_ + columns_ahead_; count > 0; line += line_step_) {
    const int64_t part = std::min(count, length_ - column);
    if (part > 0) {
      PrefetchBytes(line + (step_ > 0 ? column : column + part - 1) * step_,
                    part * std::abs(step_));
      count -= part;
    }
    column = std::max<int64_t>(column - length_, 0);
  }
}

void BlockStream::Move(std::byte* array, int64_t count) {
  while (count > 0) {
    const int64_t part = std::min(count, length_ - column_);
    const int64_t lines = part == length_ ? std::min(count / length_, lines_left_in_plane_) : 1;
    mover_(array, {address(), part, step_, lines, line_step_});
    part == length_ ? AdvanceLines(lines) : Advance(part);
    array += part * lines * width_;
    count -= part * lines;
  }
}

void* BlockStream::Read(int64_t count) {
  if (is_periodic_) return buffer_ + std::exchange(column_, (column_ + count) % length_) * width_;
  if (is_large_) PrefetchOtherLines(count);
  std::byte* const first = address();
  if (IsInLine(count)) {
    Advance(count);
    return first;
  }
  const std::byte* repeated = step_ == 0 && count <= length_ - column_ ? first : nullptr;
  if (repeated != nullptr && repeated == repeated_ && count <= repeats_) {
    Advance(count);
  } else {
    repeated_ = repeated;
    repeats_ = count;
    Move(buffer_, count);
  }
  return buffer_;
}

void BlockStream::Write(int64_t count) {
  Claim(count) == buffer_ ? WriteFrom(buffer_, count) : Advance(count);
}

void BlockStream::WriteFrom(std::byte* array, int64_t count) {
  if (mover_ == nullptr) return;
  if (!IsInLine(count)) return Move(array, count);
  CopyLoopsFor(isa_).copy_run(address(), array, count * width_, is_large_);
  Advance(count);
}

Blocks::Blocks(const funcs::OperandLoop& loop, const funcs::OperandTypes& types,
               int64_t block_elements, bool is_large, Isa isa)
    : types_(types), is_large_(is_large), isa_(isa) {
  for (int k = 0; k < types.count; ++k) {
    new (&slots_[k].stream) BlockStream(funcs::LoopOf(loop, k), types.width(k), k < types.outputs,
                                        is_large, block_elements, isa);
  }
}

Blocks::~Blocks() {
  if (is_large_) CopyLoopsFor(isa_).fence();
}

void* const* Blocks::Open(int64_t index, int64_t count, bool with_outputs) {
  for (int k = types_.outputs; k < types_.count; ++k) {
    if (index != next_input_) slots_[k].stream.Seek(index);
    arrays_[k] = slots_[k].stream.Read(count);
  }
  next_input_ = index + count;
  if (!with_outputs) return arrays_.data();
  for (int k = 0; k < types_.outputs; ++k) {
    if (index != next_output_) slots_[k].stream.Seek(index);
    arrays_[k] = slots_[k].stream.Claim(count);
  }
  next_output_ = index + count;
  return arrays_.data();
}

void Blocks::Close(int64_t count) {
  for (int k = 0; k < types_.outputs; ++k) slots_[k].stream.Write(count);
}

int64_t Footprint(const funcs::OperandLoop& loop, const funcs::OperandTypes& types) {
  int64_t bytes = 0;
  for (int k = 0; k < types.count; ++k) {
    const OffsetRange reach = loop.Reach(k);
    bytes += std::min(reach.high - reach.low, loop.count() * types.width(k));
  }
  return bytes;
}

}  // namespace phi::inline v1::cpu
