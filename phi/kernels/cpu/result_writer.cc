#include "phi/kernels/cpu/result_writer.h"

#include <algorithm>

namespace phi::inline v1::cpu {

ResultWriter::ResultWriter(const funcs::StridedLoop<1>& loop, DataType dtype,
                           const BlockProgram& program, Isa isa)
    : program_(program), dtype_(dtype), stream_(loop, SizeOf(dtype), true, false, 0, isa) {}

void ResultWriter::Write(int64_t first, int64_t count, const std::byte* totals, int64_t divisor) {
  if (first != next_) stream_.Seek(first);
  next_ = first + count;
  const int64_t block = kBlockBytes / SizeOf(dtype_);
  for (int64_t done = 0; done < count; done += block) {
    const int64_t part = std::min(block, count - done);
    program_.results(stream_.Claim(part), dtype_, totals + done * program_.total_bytes, divisor,
                     part);
    stream_.Write(part);
  }
}

}  // namespace phi::inline v1::cpu
