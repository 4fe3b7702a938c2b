#pragma once

#include <initializer_list>

#include "phi/kernels/cpu/map.h"
#include "phi/kernels/funcs/map_job.h"

// The body of every formula op.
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
  std::initializer_list<DenseTensor*> outputs;
  std::initializer_list<const DenseTensor*> inputs;
  // Every input, read or not: together they give the shape.
  std::initializer_list<const DenseTensor*> shapes;
  int axis;
};

// Plans the loop, calls run(context, job, functor), and sums the outputs that are smaller than it.
template <typename Context>
PHI_API void PlanAndRunMap(const Context& context, const MapArguments& arguments,
                           const void* functor,
                           void (*run)(const Context&, const MapJob&, const void*));

template <typename Context, typename Functor>
void Map(const Context& context, const Functor& functor,
         std::initializer_list<DenseTensor*> outputs,
         std::initializer_list<const DenseTensor*> inputs,
         std::initializer_list<const DenseTensor*> shapes, int axis) {
  PlanAndRunMap<Context>(context, {outputs, inputs, shapes, axis}, &functor,
                         [](const Context& device, const MapJob& job, const void* erased) {
                           RunMap(device, job, *static_cast<const Functor*>(erased));
                         });
}

}  // namespace phi::inline v1::funcs
