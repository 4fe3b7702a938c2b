// Boxes go in stripes. Many warps compare a stripe with itself and with the boxes kept so far, and
// then one block decides it. So the workspace does not grow with the square of their number.
#include "phi/kernels/funcs/nms.h"

#include <algorithm>

#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/gpu/launch.cuh"

namespace phi::inline v1::gpu {
namespace {

constexpr int kStripeWords = 64;
constexpr int kProbeStripe = 40;

struct Stripe {
  __device__ int words() const { return (length + kWarpThreads - 1) / kWarpThreads; }

  int first;
  int length;
  // A row for each box, from the word that holds its own bit. Later bits are the boxes that it
  // would suppress, and its own says that an earlier stripe has suppressed it.
  uint32_t* masks;
  int* has_bad_box;
};

template <typename C>
__global__ void ReadCornersKernel(funcs::NmsJob job, funcs::Corners<C>* corners, int* has_bad_box,
                                  DataErrorFlag failure) {
  const auto i = static_cast<int>(blockIdx.x * kBlockThreads + threadIdx.x);
  if (i == 0) *job.count = 0;
  if (i < job.capacity) job.kept[i * job.stride] = -1;
  if (i >= job.boxes) return;
  const funcs::Corners<C> box = job.BoxAt<C>(i);
  corners[i] = box;
  if (box.is_finite()) return;
  *has_bad_box = 1;
  failure.Raise();
}

template <typename C>
__global__ void CompareKernel(funcs::NmsJob job, const funcs::Corners<C>* __restrict__ corners,
                              Stripe stripe) {
  const auto row = static_cast<int>((blockIdx.x * kBlockThreads + threadIdx.x) / kWarpThreads);
  const auto lane = static_cast<int>(threadIdx.x % kWarpThreads);
  const int kept = *job.count;
  if (row >= stripe.length || kept == job.capacity) return;
  const funcs::Corners<C> box = corners[stripe.first + row];
  constexpr int kAtOnce = 4;
  bool is_dropped = false;
  for (int first = 0; first < kept && !is_dropped; first += kAtOnce * kWarpThreads) {
    PHI_UNROLL
    for (int turn = 0; turn < kAtOnce; ++turn) {
      const int rank = min(first + turn * kWarpThreads + lane, kept - 1);
      is_dropped |= funcs::Suppresses(corners[job.kept[rank * job.stride]], box, job.threshold);
    }
    is_dropped = __any_sync(~0U, is_dropped) != 0;
  }
#pragma unroll 4
  for (int word = row / kWarpThreads; word < stripe.words(); ++word) {
    const int other = word * kWarpThreads + lane;
    const bool suppresses =
        !is_dropped && funcs::Suppresses(box, corners[stripe.first + min(other, stripe.length - 1)],
                                         job.threshold);
    const uint32_t bits = __ballot_sync(~0U, other == row ? is_dropped : other > row && suppresses);
    if (lane == 0) stripe.masks[row * kStripeWords + word] = bits;
  }
}

// A thread for each word of boxes. They decide in turn, and the later ones note what was kept.
__global__ void __launch_bounds__(kStripeWords) DecideKernel(funcs::NmsJob job, Stripe stripe) {
  __shared__ uint32_t kept[kStripeWords];
  const auto own = static_cast<int>(threadIdx.x);
  int count = *job.count;
  if (*stripe.has_bad_box != 0) {
    for (int i = own; i < job.capacity; i += kStripeWords) job.kept[i * job.stride] = 0;
    return;
  }
  if (count == job.capacity) return;

  uint32_t next[kWarpThreads];
  const auto load = [&](int word) {
    PHI_UNROLL
    for (int bit = 0; bit < kWarpThreads; ++bit) {
      const int row = word * kWarpThreads + bit;
      next[bit] = row < stripe.length && own >= word && own < stripe.words()
                      ? stripe.masks[row * kStripeWords + own]
                      : ~0U;
    }
  };
  load(0);
  uint32_t dropped = 0;
  int start = count;
  for (int word = 0; word < stripe.words(); ++word) {
    uint32_t masks[kWarpThreads];
    PHI_UNROLL
    for (int bit = 0; bit < kWarpThreads; ++bit) masks[bit] = next[bit];
    load(word + 1);
    if (own == word) {
      PHI_UNROLL
      for (int bit = 0; bit < kWarpThreads; ++bit)
        dropped |= ((dropped | masks[bit]) >> bit & 1) != 0 ? 1U << bit : masks[bit];
      kept[word] = ~dropped;
      start = count;
    }
    __syncthreads();
    const uint32_t chosen = kept[word];
    count += __popc(chosen);
    PHI_UNROLL
    for (int bit = 0; bit < kWarpThreads; ++bit)
      dropped |= (chosen >> bit & 1) != 0 ? masks[bit] : 0;
  }
  for (uint32_t bits = own < stripe.words() ? kept[own] : 0; bits != 0 && start < job.capacity;
       bits &= bits - 1)
    job.kept[start++ * job.stride] = stripe.first + own * kWarpThreads + __ffs(bits) - 1;
  if (own == 0) *job.count = min(count, job.capacity);
}

template <typename C>
void KeepBoxes(const GPUContext& context, const funcs::NmsJob& job) {
  const int most = funcs::Routing(context.route_probe()).act_large() ? kProbeStripe
                                                                     : kStripeWords * kWarpThreads;
  const std::shared_ptr<void> memory =
      context.Workspace(job.boxes * sizeof(funcs::Corners<C>) +
                        (std::min(job.boxes, most) * kStripeWords + 1) * sizeof(uint32_t));
  auto* const corners = static_cast<funcs::Corners<C>*>(memory.get());
  auto* const has_bad_box = reinterpret_cast<int*>(corners + job.boxes);
  const DeviceGuard guard(context.GetPlace().GetDeviceId());
  PADDLE_ENFORCE_GPU_SUCCESS(cudaMemsetAsync(has_bad_box, 0, sizeof(int), context.stream()));
  Launch(context, ReadCornersKernel<C>,
         funcs::CeilDiv(std::max({job.boxes, job.capacity, 1}), kBlockThreads), job, corners,
         has_bad_box, context.ErrorFlag(job.kError));
  for (int first = 0; first < job.boxes; first += most) {
    const Stripe stripe = {first, std::min(most, job.boxes - first),
                           reinterpret_cast<uint32_t*>(has_bad_box + 1), has_bad_box};
    Launch(context, CompareKernel<C>, funcs::CeilDiv(stripe.length * kWarpThreads, kBlockThreads),
           job, corners, stripe);
    Erase(DecideKernel)(context, {1, kStripeWords}, &job, &stripe);
  }
}

}  // namespace
}  // namespace phi::inline v1::gpu

namespace phi::inline v1::funcs {

void Suppress(const GPUContext& context, const NmsJob& job) {
  job.is_double() ? gpu::KeepBoxes<double>(context, job) : gpu::KeepBoxes<float>(context, job);
}

}  // namespace phi::inline v1::funcs
