#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "phi/common/macros.h"
#include "phi/kernels/funcs/copy_job.h"
#include "phi/kernels/funcs/eigen_slice.h"
#include "phi/kernels/funcs/routing.h"
#include "phi/kernels/funcs/transposition.h"
#include "phi/kernels/gpu/kernel.h"
#include "phi/kernels/gpu/weave.h"

// Plain C++, so that routing and index arithmetic are tested where there is no GPU.
namespace phi::inline v1::gpu {

struct CopyPlan {
  std::string_view route;
  std::optional<funcs::EigenSlice> slice = {};
  std::optional<Weave> weave = {};
  std::optional<funcs::Transposition> tiles = {};
};

// Calls run(piece, plan) for each launch of a copy. The pieces' runs are single words.
PHI_API void PlanCopy(const funcs::CopyJob& job, const funcs::Routing& routing,
                      const std::function<void(const funcs::CopyJob&, const CopyPlan&)>& run);

// Empty if the slice has no form that 32 bits can index.
PHI_API std::optional<funcs::EigenSlice> PlanEigen(const funcs::CopyJob& in_words);

}  // namespace phi::inline v1::gpu
