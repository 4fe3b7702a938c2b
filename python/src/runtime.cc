#include "python/src/runtime.h"

#include "phi/backends/context_pool.h"
#include "python/src/gil_release.h"

namespace phi_python {

phi::GPUContext GPUContextFor(const Host& host, phi::Place place) {
  return phi::DeviceContextPool::Instance().OnStream(place, host.Stream(place.GetDeviceId()));
}

void WaitFor(PyObject* array) {
  Borrowed borrowed;
  borrowed.lead = Host::Of(array);
  PADDLE_ENFORCE_NOT_NULL(
      borrowed.lead, phi::errors::InvalidType("wait: expected an array with __dlpack__, got %s",
                                              TypeNameOf(array)));
  const phi::Place place = borrowed.lead->Import(array, Use::kShape, &borrowed).place();
  if (!place.is_gpu()) return;
  const phi::GPUContext context = GPUContextFor(*borrowed.lead, place);
  GilRelease gil;
  gil.Release();
  context.Wait();
}

std::shared_ptr<phi::Executor>& OwnThreads() {
  static auto* const threads = new std::shared_ptr<phi::Executor>;
  return *threads;
}

}  // namespace phi_python
