#pragma once

#include "phi/kernels/funcs/cast.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/engines.h"
#include "phi/kernels/funcs/operands.h"

namespace phi::inline v1::funcs {

// The engines convert as they store.
template <typename To, typename From>
struct CastFunctor : FunctorShape<ComputeType<From>, 1, To, From> {
  using C = ComputeType<From>;
  PHI_INLINE void operator()(C* out, const C* in, bool& /*failed*/) const { out[0] = in[0]; }
};

template <typename Context>
void Cast(const Context& context, const DenseTensor& destination, const DenseTensor& source) {
  if (destination.numel() == 0) return;
  if (source.dtype() == destination.dtype() && source.dims() == destination.dims())
    return CopyUnlessInPlace(context, destination, source);
  OperandLoop loop = LoopOver(destination.dims(), {&destination}, {&source});
  FollowOutput(loop, 0);
  // Within a dtype, narrow elements move as integers, which keeps their bits and saves converting.
  const bool is_move = source.dtype() == destination.dtype() && SizeOf(source.dtype()) <= 2;
  const DataType bits = SizeOf(source.dtype()) == 1 ? DataType::UINT8 : DataType::INT16;
  VisitDataType(is_move ? bits : destination.dtype(), [&]<typename To>(std::type_identity<To>) {
    VisitDataType(is_move ? bits : source.dtype(), [&]<typename From>(std::type_identity<From>) {
      if constexpr (kIsCastable<To> && kIsCastable<From>)
        RunMap(context, loop, CastFunctor<To, From>{});
    });
  });
}

}  // namespace phi::inline v1::funcs
