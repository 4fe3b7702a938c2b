// What each special route earns: a call that takes it, and the same call with another forced.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "phi/api.h"

namespace phi {
namespace {

using Context = const DeviceContext&;
using Call = std::function<void()>;

DenseTensor Ones(Context c, const DDim& dims, DataType dtype = DataType::FLOAT32) {
  return api::full(c, dims, 1, dtype);
}

// `count` whole numbers, scattered below `limit`.
DenseTensor Scattered(Context c, int64_t count, int64_t limit) {
  return api::remainder(c, api::square(c, api::arange(c, 0, count * 7919, 7919)), limit - 1);
}

Call Columns(Context c, const DenseTensor& x, int64_t start, int64_t step) {
  return [=, &c] { api::strided_slice(c, x, {1}, {start}, {INT64_MAX}, {step}); };
}

Call Joined(Context c, const DDim& dims) {
  return [&c, x = Ones(c, dims), y = Ones(c, dims)] { api::concat(c, {&x, &y}, 1); };
}

Call GatherGrad(Context c, int64_t rows, int64_t width) {
  return [&c, x = Ones(c, {rows, width}), index = Scattered(c, rows, rows)] {
    api::gather_grad(c, x, index, x);
  };
}

DenseTensor Boxes(Context c, int64_t count) {
  const DenseTensor corners =
      api::cast(c, Scattered(c, 2 * count, 30), DataType::FLOAT32).View({count, 2}, {2, 1});
  const DenseTensor ends = api::add(c, corners, 18);
  return api::concat(c, {&corners, &ends}, 1);
}

struct Case {
  std::string_view route;
  std::string_view instead;
  Call (*make)(Context);
};

const std::vector<Case> kCases = {
    {"shuffle", "walk",
     [](Context c) { return Columns(c, Ones(c, {1500, 3000}, DataType::UINT8), 0, 2); }},
    {"weave", "walk",
     [](Context c) { return Columns(c, Ones(c, {100000, 800}, DataType::UINT8), 7, 1); }},
    {"tile", "walk",
     [](Context c) -> Call {
       return [&c, x = Ones(c, {1500, 2100})] { api::transpose(c, x, {1, 0}); };
     }},
    {"long_tile", "tile",
     [](Context c) -> Call {
       return [&c, x = Ones(c, {5001, 6000})] { api::transpose(c, x, {1, 0}); };
     }},
    {"interleave", "eigen_batch", [](Context c) { return Joined(c, {1000000, 1}); }},
    {"runs", "eigen_batch", [](Context c) { return Joined(c, {7000, 1001}); }},
    {"table", "blocks",
     [](Context c) -> Call {
       return [&c, x = Ones(c, {4000000}, DataType::BFLOAT16)] { api::pow(c, x, 1.75); };
     }},
    {"slabs", "rows",
     [](Context c) -> Call { return [&c, x = Ones(c, {3000000, 7})] { api::sum(c, x, {1}); }; }},
    {"arrays", "columns",
     [](Context c) -> Call {
       return [&c, x = Ones(c, {1000000}), terms = Ones(c, {4, 1000000})] {
         api::expand_grad(c, x, terms, terms.dims());
       };
     }},
    {"spaced", "elements",
     [](Context c) -> Call {
       const DenseTensor x = Ones(c, {400000, 101}, DataType::BFLOAT16);
       return [=, &c, ends = api::arange(c, 0, 400001, 20)] { api::reduce_slice_sum(c, x, ends); };
     }},
    {"scatter", "sorted", [](Context c) { return GatherGrad(c, 500000, 1); }},
    {"sorted", "scatter", [](Context c) { return GatherGrad(c, 50000, 96); }},
    {"packed", "direct",
     [](Context c) -> Call {
       return [&c, x = Ones(c, {1, 128, 50, 50}), boxes = Boxes(c, 300)] {
         api::roi_align(c, x, boxes, {}, 7, 7);
       };
     }},
    {"districts", "direct",
     [](Context c) -> Call {
       const DenseTensor x = Ones(c, {60000, 4, 8, 8});
       return [=, &c, boxes = Boxes(c, 60000), counts = Ones(c, {60000}, DataType::INT32),
               out_grad = Ones(c, {60000, 4, 1, 1})] {
         api::roi_align_grad(c, x, boxes, counts, out_grad, 1, 1, 0.125);
       };
     }},
    {"planes", "tiles",
     [](Context c) -> Call {
       const DenseTensor x = Ones(c, {1, 128, 50, 50});
       const DenseTensor boxes = Boxes(c, 300);
       return [=, &c, pooled = api::roi_pool(c, x, boxes, {}, 7, 7)] {
         api::roi_pool_grad(c, x, boxes, {}, std::get<1>(pooled), std::get<0>(pooled), 7, 7);
       };
     }},
};

template <typename Device>
void Route(benchmark::State& state, const Case& timed, bool takes_it) {
  if (Device::kBackend == Backend::GPU && GetGPUDeviceCount() == 0)
    return state.SkipWithError("no GPU");
  Device context;
  const Call call = timed.make(context);
  RouteProbe probe;
  context.set_route_probe(&probe);
  call();
  if (std::ranges::count(probe.taken, timed.route, &RouteProbe::Taken::route) == 0)
    return state.SkipWithError("this device takes another route");
  if (!takes_it) probe.forced = timed.instead;
  while (state.KeepRunning()) {
    probe.taken.clear();
    call();
    context.Wait();
  }
}

const bool kRegistered = [] {
  for (const Case& timed : kCases) {
    for (const bool takes_it : {true, false}) {
      const std::string name = Format("%s/%s", timed.route, takes_it ? "taken" : "avoided");
      benchmark::RegisterBenchmark(("Route/CPU/" + name).c_str(), Route<CPUContext>, timed,
                                   takes_it)
          ->UseRealTime();
      benchmark::RegisterBenchmark(("Route/GPU/" + name).c_str(), Route<GPUContext>, timed,
                                   takes_it)
          ->UseRealTime();
    }
  }
  return true;
}();

}  // namespace
}  // namespace phi
