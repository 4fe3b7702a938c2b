#pragma once

#include <initializer_list>

#include "phi/common/macros.h"
#include "phi/core/meta_tensor.h"

namespace phi::inline v1 {

// The shape that the inputs of an elementwise op broadcast to.
class PHI_API Broadcast {
 public:
  struct Input {
    const char* name;
    MetaTensor tensor;
    bool is_bool;  // The others share one dtype.
  };

  // The first axis of a lower-rank input lines up with `axis`; -1 lines up the last axes.
  Broadcast(std::initializer_list<Input> inputs, int axis);

  const DDim& dims() const { return dims_; }

  // Where the first axis of a tensor of `rank` lies among `whole_rank` axes.
  static int FirstAxis(int rank, int whole_rank, int axis) {
    return axis < 0 || rank == whole_rank ? whole_rank - rank : axis;
  }

 private:
  DDim dims_;
};

}  // namespace phi::inline v1
