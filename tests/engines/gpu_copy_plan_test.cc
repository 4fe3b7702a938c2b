// The GPU copy engine's routing and index arithmetic, checked on the host.
#include <gtest/gtest.h>

#include <algorithm>

#include "phi/backends/cpu_context.h"
#include "phi/kernels/funcs/index_walker.h"
#include "phi/kernels/gpu/copy_plan.h"
#include "tests/harness/kernel_test.h"
#include "tests/harness/slice_reference.h"

namespace phi::test {
namespace {

using funcs::CopyJob;
using funcs::TensorView;
namespace route = funcs::copy_route;

TensorView SliceOf(TensorView view, const SliceCase& slice) {
  for (int axis = 0; axis < view.dims.size(); ++axis) {
    const std::vector<int64_t> indices = slice.Indices(axis);
    view.data += indices[0] * view.strides[axis] * view.width;
    view.dims[axis] = std::ssize(indices);
    view.strides[axis] *= indices.size() > 1 ? indices[1] - indices[0] : 1;
  }
  return view;
}

CopyJob JobFor(const SliceCase& slice, const TensorView& whole, const TensorView& part,
               bool gradient) {
  if (!gradient) return {part, SliceOf(whole, slice)};
  CopyJob job(SliceOf(whole, slice), part);
  if (part.numel() < whole.numel())
    job.zeroed = {whole.data, whole.data + whole.numel() * whole.width};
  return job;
}

template <int kWord>
void PlayEveryThread(const gpu::Weave& weave) {
  for (uint32_t block = 0; block < weave.blocks(); ++block) {
    for (uint32_t thread = 0; thread < gpu::kBlockThreads; ++thread) {
      weave.has_holes ? gpu::WeaveBlockThread<kWord, true>(weave, block, thread)
                      : gpu::WeaveBlockThread<kWord, false>(weave, block, thread);
    }
  }
}

// What the planner falls back on for the few shapes that no period fits.
void PlayWalk(const CopyJob& job) {
  std::fill(job.zeroed.begin, job.zeroed.end, std::byte{0});
  const funcs::IndexWalker<2> walker(job.loop);
  for (uint32_t index = 0; index < job.loop.count(); ++index) {
    const auto [to, from] = walker.At(index).of;
    std::copy_n(job.loop.base[funcs::kSrc] + from, job.run, job.loop.base[funcs::kDst] + to);
  }
}

TEST(GpuCopyPlan, ThreadsWriteExactlyTheSlice) {
  int weaves = 0;
  const CPUContext host;
  std::mt19937_64 random;
  std::vector<SliceCase> slices = SliceKinds();
  for (int i = 0; i < 300; ++i) slices.push_back(RandomSlice(random));
  for (const SliceCase& slice : slices) {
    if (product(slice.out_dims()) == 0) continue;
    for (const DataType dtype : kOneOfEachWidth) {
      for (const bool gradient : {false, true}) {
        const auto layout = [&] {
          return random() % 2 == 0 ? Layout::kContiguous : Layout::kUnaligned;
        };
        const TestTensor whole(host, dtype, slice.dims, layout(), random);
        const TestTensor part(host, dtype, slice.out_dims(), layout(), random);
        RouteProbe probe = {route::kWeave, random() % 2 == 0, {}};
        gpu::PlanCopy(JobFor(slice, whole.tensor(), part.tensor(), gradient),
                      funcs::Routing(&probe), [&](const CopyJob& job, const gpu::CopyPlan& plan) {
                        if (!plan.weave) return PlayWalk(job);
                        ++weaves;
                        PHI_WIDTH_SWITCH(plan.weave->word, kWord,
                                         PlayEveryThread<kWord>(*plan.weave));
                      });
        ASSERT_TRUE(gradient ? whole.Holds(slice.Scatter(part.values(), Array(dtype, slice.dims)))
                             : part.Holds(slice.Gather(whole.values())))
            << slice << (gradient ? ", gradient" : "");
      }
    }
  }
  EXPECT_GT(weaves, 2000);
}

// The routes for tensors far too large to allocate here.
std::vector<std::string_view> RoutesFor(DataType dtype, const SliceCase& slice, bool gradient) {
  alignas(256) static const std::byte kAnywhere = {};
  std::vector<std::string_view> routes;
  gpu::PlanCopy(JobFor(slice, {&kAnywhere, {dtype, slice.dims}},
                       {&kAnywhere, {dtype, slice.out_dims()}}, gradient),
                funcs::Routing(),
                [&](const CopyJob&, const gpu::CopyPlan& plan) { routes.push_back(plan.route); });
  return routes;
}

TEST(GpuCopyPlan, LargeSlicesTakeTheRouteMadeForThem) {
  using Routes = std::vector<std::string_view>;
  const SliceCase aligned = {{30000, 3072}, {{1, 1024, 2048}}};
  EXPECT_EQ(RoutesFor(DataType::BFLOAT16, aligned, false), Routes{route::kEigen});
  EXPECT_EQ(RoutesFor(DataType::BFLOAT16, aligned, true), Routes{route::kWeave});
  EXPECT_EQ(RoutesFor(DataType::FLOAT32, {{30000, 3072}, {{0, 7, 9}}}, true),
            Routes{route::kEigen});
  EXPECT_EQ(RoutesFor(DataType::UINT8, {{3, 2001, 2001, 3}, {{1, 1, -1}, {2, 5, -4}}}, false),
            Routes{route::kWeave});
  EXPECT_EQ(RoutesFor(DataType::UINT8, {{900, 1000, 3}, {{2, -1, kBeforeStart, -1}}}, false),
            Routes{route::kWeave});
}

TEST(GpuCopyPlan, JobsPast32BitsTakeSeveralLaunches) {
  EXPECT_EQ(RoutesFor(DataType::UINT8, {{70000, 60001}, {{1, 1, kEnd}}}, false),
            std::vector(4, route::kWeave));
}

}  // namespace
}  // namespace phi::test
