#pragma once

#include <cstdint>
#include <type_traits>

namespace phi::inline v1::funcs {

inline constexpr int kMaxWordBytes = 16;

// N values that move in one aligned load or store.
template <typename T, int N>
struct alignas(sizeof(T) * N < kMaxWordBytes ? sizeof(T) * N : kMaxWordBytes) Pack {
  T lane[N];
};

// Data moves by width, not by dtype, so that five instantiations serve every dtype.
template <int kBytes>
using Word =
    std::conditional_t<kBytes == 1, uint8_t,
                       std::conditional_t<kBytes == 2, uint16_t,
                                          std::conditional_t<kBytes == 4, uint32_t,
                                                             Pack<uint32_t, (kBytes + 3) / 4>>>>;

}  // namespace phi::inline v1::funcs
