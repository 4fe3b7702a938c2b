#include "phi/infermeta/broadcast.h"

#include <algorithm>
#include <array>

#include "phi/infermeta/expect.h"

namespace phi::inline v1 {

Broadcast::Broadcast(std::initializer_list<Input> inputs, int axis) {
  int rank = 0;
  int lowest_rank = kMaxRank;
  const Input* typed = nullptr;
  for (const Input& input : inputs) {
    rank = std::max(rank, input.tensor.dims().size());
    lowest_rank = std::min(lowest_rank, input.tensor.dims().size());
    if (typed == nullptr && !input.is_bool) typed = &input;
    ExpectDataType(input.name, input.tensor,
                   input.is_bool ? DataType::BOOL : typed->tensor.dtype());
  }
  PADDLE_ENFORCE_GE(axis, -1, errors::InvalidArgument("axis must be -1 or more, got %d", axis));
  dims_ = DDim::Filled(rank, 1);
  std::array<const Input*, kMaxRank> deciders = {};
  for (const Input& input : inputs) {
    const DDim& own = input.tensor.dims();
    const int first = FirstAxis(own.size(), rank, axis);
    PADDLE_ENFORCE(
        first <= rank - own.size() && (axis <= 0 || lowest_rank < rank),
        errors::InvalidArgument("axis must be at most %d to line up %s of shape %s, got %d",
                                rank - own.size(), input.name, own, axis));
    for (int i = 0; i < own.size(); ++i) {
      if (own[i] == 1) continue;
      const Input*& decider = deciders[first + i];
      PADDLE_ENFORCE(
          decider == nullptr || dims_[first + i] == own[i],
          errors::InvalidArgument("%s of shape %s and %s of shape %s do not broadcast",
                                  decider->name, decider->tensor.dims(), input.name, own));
      decider = &input;
      dims_[first + i] = own[i];
    }
  }
}

}  // namespace phi::inline v1
