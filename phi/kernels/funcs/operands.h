#pragma once

#include <initializer_list>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/functor.h"

namespace phi::inline v1::funcs {

using Tensors = std::initializer_list<const DenseTensor*>;

// Points one operand of a loop over a whole shape at a tensor that broadcasts to it. The first axis
// of a lower-rank tensor lines up with `axis`; -1 lines up the last axes.
PHI_API void Attach(OperandLoop* loop, int operand, const DenseTensor& tensor, int axis = -1);

// A loop over `dims`, axis for axis, with the outputs and then the inputs. Outputs may be null.
PHI_API OperandLoop LoopOver(const DDim& dims, Tensors outputs, Tensors inputs, int axis = -1);

// Readies a loop for RunMap.
inline OperandLoop& FollowOutput(OperandLoop& loop, int output) {
  loop.FollowMemoryOf(output);
  if (loop.rank == 0) loop.axes[loop.rank++] = {1, {}};
  return loop;
}

}  // namespace phi::inline v1::funcs
