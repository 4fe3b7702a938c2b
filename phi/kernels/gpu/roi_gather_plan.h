#pragma once

#include "phi/kernels/funcs/divisor.h"
#include "phi/kernels/funcs/roi_job.h"
#include "phi/kernels/funcs/routing.h"

namespace phi::inline v1::gpu {

struct PoolLaunch {
  const funcs::PlacedBox* boxes;
  // A block's number counts columns of bins fastest, then rows, boxes and channels.
  funcs::Divisor tiles[2];
  funcs::Divisor box_count;
  // The bins of a block along each axis and in all, and its channels, also in packs.
  funcs::Divisor side[2];
  funcs::Divisor bins;
  funcs::Divisor channels;
  funcs::Divisor packs;
  // Threads that share a column of bins and a pack, and take its rows in turn.
  int row_step;
  // Results wait in shared memory, at these strides. If is_flat, in the order of the output.
  int bin_pitch;
  int pack_pitch;
  int lane_pitch;
  int stage_size;
  bool is_flat;
  // Where the job's channels start among those of the call.
  int first_channel_block;
  int dots_a_box;
  void* dots;
};

struct GatherPlan {
  int64_t BlocksABox(int channels) const {
    return int64_t{launch.tiles[0].value()} * launch.tiles[1].value() *
           funcs::CeilDiv(channels, launch.channels.value());
  }

  // It lacks its addresses.
  PoolLaunch launch;
  // How many channels are copied to channels-last at a time, or 0 to read them where they are.
  int packed_channels;
  // A thread reads 16 bytes of channels, and not one.
  bool is_wide;
  int threads;
  int stage_bytes;
};

// For a job with boxes and channels.
PHI_API GatherPlan PlanGather(const funcs::RoiJob& job, int multiprocessors,
                              const funcs::Routing& routing);

}  // namespace phi::inline v1::gpu
