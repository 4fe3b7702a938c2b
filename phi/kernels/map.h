#pragma once

#include "phi/kernels/cpu/map.h"
#include "phi/kernels/cpu/reduce.h"
#include "phi/kernels/funcs/operands.h"

// The body of every elementwise op.
namespace phi::inline v1::funcs {

// Refuses a number that the compute type would change into another.
template <typename C>
C AttributeAs(const char* name, const Scalar& value) {
  PADDLE_ENFORCE(value.fits<C>() && (std::is_floating_point_v<C> ||
                                     static_cast<double>(value.to<C>()) == value.to<double>()),
                 errors::InvalidArgument("%s must fit in %s, got %s", name, kDataTypeOf<C>, value));
  return value.to<C>();
}

struct MapArguments {
  Tensors outputs;
  Tensors inputs;
  // See Attach().
  int axis = -1;
  // The shape that the inputs broadcast to, if an output may be smaller and is then a sum.
  const DDim* whole = nullptr;
};

template <typename Context>
struct ErasedFunctor {
  const void* functor;
  void (*map)(const Context& context, const OperandLoop& loop, const void* functor);
  // Sums one output, and stores the others.
  void (*sum)(const Context& context, ReduceJob& job, const void* functor, int output);
};

template <typename Context>
PHI_API void PlanAndRunMap(const Context& context, const MapArguments& arguments,
                           const ErasedFunctor<Context>& functor);

template <bool kSums = false, typename Context, typename Functor>
void Map(const Context& context, const Functor& functor, const MapArguments& arguments) {
  ErasedFunctor<Context> erased = {
      &functor,
      [](const Context& device, const OperandLoop& loop, const void* own) {
        RunMap(device, loop, *static_cast<const Functor*>(own));
      },
      nullptr};
  if constexpr (kSums) {
    erased.sum = [](const Context& device, ReduceJob& job, const void* own, int output) {
      RunReduce(device, job, ReducedOutput<Functor>{{}, *static_cast<const Functor*>(own), output});
    };
  }
  PlanAndRunMap(context, arguments, erased);
}

}  // namespace phi::inline v1::funcs
