#pragma once

#include "phi/common/errors.h"

namespace phi::inline v1::funcs {

inline constexpr int kMaxSwitchedRank = 6;

}  // namespace phi::inline v1::funcs

#define PHI_SWITCH_CASE(value, name, ...) \
  case value: {                           \
    constexpr int name = value;           \
    __VA_ARGS__;                          \
    break;                                \
  }

// Runs the statement with `name` as a compile-time copy of `rank`, which is 1 to 6.
#define PHI_RANK_SWITCH(rank, name, ...)                                                   \
  switch (rank) {                                                                          \
    PHI_SWITCH_CASE(1, name, __VA_ARGS__)                                                  \
    PHI_SWITCH_CASE(2, name, __VA_ARGS__)                                                  \
    PHI_SWITCH_CASE(3, name, __VA_ARGS__)                                                  \
    PHI_SWITCH_CASE(4, name, __VA_ARGS__)                                                  \
    PHI_SWITCH_CASE(5, name, __VA_ARGS__)                                                  \
    PHI_SWITCH_CASE(6, name, __VA_ARGS__)                                                  \
    default:                                                                               \
      PADDLE_THROW(::phi::errors::Fatal("the planned rank must be 1 to 6, got %d", rank)); \
  }

// The same for a word of 1, 2, 4, 8 or 16 bytes.
#define PHI_WIDTH_SWITCH(width, name, ...)                                                         \
  switch (width) {                                                                                 \
    PHI_SWITCH_CASE(1, name, __VA_ARGS__)                                                          \
    PHI_SWITCH_CASE(2, name, __VA_ARGS__)                                                          \
    PHI_SWITCH_CASE(4, name, __VA_ARGS__)                                                          \
    PHI_SWITCH_CASE(8, name, __VA_ARGS__)                                                          \
    PHI_SWITCH_CASE(16, name, __VA_ARGS__)                                                         \
    default:                                                                                       \
      PADDLE_THROW(::phi::errors::Fatal("the planned word must be 1 to 16 bytes, got %d", width)); \
  }
