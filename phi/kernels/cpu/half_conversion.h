#pragma once

#include <cstdint>

#include "phi/backends/cpu_context.h"

namespace phi::inline v1::cpu {

// Converts between contiguous float16 and float arrays with the processor's own instructions, which
// the compiler does not find by itself. Returns how many leading elements it did: none for
// kBaseline.
int64_t ConvertHalves(Isa isa, bool to_halves, float* floats, float16* halves, int64_t count);

}  // namespace phi::inline v1::cpu
