#pragma once

#include "phi/kernels/cpu/block_program.h"
#include "phi/kernels/cpu/block_stream.h"

namespace phi::inline v1::cpu {

// Stores totals, given their numbers, as the results that `loop` describes.
class ResultWriter {
 public:
  ResultWriter(const funcs::StridedLoop<1>& loop, DataType dtype, const BlockProgram& program,
               Isa isa);
  void Write(int64_t first, int64_t count, const std::byte* totals, int64_t divisor);

 private:
  const BlockProgram& program_;
  DataType dtype_;
  int64_t next_ = 0;
  BlockStream stream_;
};

}  // namespace phi::inline v1::cpu
