#pragma once

#include <array>
#include <cstdint>

#include "phi/backends/cpu_context.h"
#include "phi/kernels/cpu/line_movers.h"
#include "phi/kernels/cpu/tuning.h"
#include "phi/kernels/funcs/functor.h"

// The CPU's engines work in blocks. Shared code shows each operand's next block as a plain array,
// so an op adds only one loop over such arrays.
namespace phi::inline v1::cpu {

class BlockStream {
 public:
  // If the job `is_large`, inputs are prefetched and outputs are stored past the cache.
  BlockStream(const funcs::StridedLoop<1>& loop, int width, bool is_output, bool is_large,
              int64_t block_elements, Isa isa);

  // Moves to a step of the loop.
  void Seek(int64_t index);
  // The next `count` elements of an input.
  void* Read(int64_t count);
  // Where to put the next `count` elements of an output, before Write().
  void* Claim(int64_t count) { return IsInLine(count) && !is_large_ ? address() : buffer_; }
  void Write(int64_t count);
  // The same from an array of the caller's, instead of the claimed one.
  void WriteFrom(std::byte* array, int64_t count);

 private:
  std::byte* address() const { return line_address_ + column_ * step_; }
  bool IsInLine(int64_t count) const { return step_ == width_ && count <= length_ - column_; }
  void Advance(int64_t count);
  void AdvanceLines(int64_t count);
  void PrefetchOtherLines(int64_t count) const;
  // Between an array and the next `count` elements.
  void Move(std::byte* array, int64_t count);

  funcs::StridedLoop<1> loop_;
  int64_t length_;
  int64_t step_;
  int64_t line_step_;
  int64_t width_;
  bool is_large_;
  Isa isa_;
  // Null for an output that is not wanted.
  Mover mover_ = nullptr;

  int64_t column_ = 0;
  int64_t line_ = 0;
  int64_t lines_left_in_plane_ = 0;
  std::byte* line_address_ = nullptr;

  // The buffer holds one short line over and over, or copies of one element.
  bool is_periodic_ = false;
  const std::byte* repeated_ = nullptr;
  int64_t repeats_ = 0;
  int64_t lines_ahead_ = 0;
  int64_t columns_ahead_ = 0;

  alignas(kCacheLine) std::byte buffer_[2 * kBlockBytes + kCacheLine];
};

// One thread's streams of all a functor's operands.
class Blocks {
 public:
  Blocks(const funcs::OperandLoop& loop, const funcs::OperandTypes& types, int64_t block_elements,
         bool is_large, Isa isa);
  Blocks(const Blocks&) = delete;
  ~Blocks();

  // The arrays for `count` steps from `index`. Close() stores the outputs.
  void* const* Open(int64_t index, int64_t count, bool with_outputs = true);
  void Close(int64_t count);
  // Stores `array` as the only output.
  void CloseWith(std::byte* array, int64_t count) { slots_[0].stream.WriteFrom(array, count); }

 private:
  // Raw storage, because an empty std::optional would clear the stream's large buffer.
  union Slot {
    Slot() {}
    BlockStream stream;
  };

  const funcs::OperandTypes& types_;
  bool is_large_;
  Isa isa_;
  int64_t next_input_ = 0;
  int64_t next_output_ = 0;
  std::array<void*, funcs::kMaxOperands> arrays_ = {};
  std::array<Slot, funcs::kMaxOperands> slots_;
};

// The bytes of memory that a loop's operands cover.
int64_t Footprint(const funcs::OperandLoop& loop, const funcs::OperandTypes& types);

}  // namespace phi::inline v1::cpu
