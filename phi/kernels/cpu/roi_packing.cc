#include "phi/kernels/cpu/roi_packing.h"

#include "phi/kernels/cpu/dispatch.h"
#include "phi/kernels/cpu/traffic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/roi_packing.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "phi/kernels/cpu/roi_group-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {
namespace {

void PackRuns(const GatherPass& pass, const std::vector<PackedMaps::Run>& runs, int64_t begin,
              int64_t end) {
  const GatherPass source = {pass.job, pass.groups, true};
  const int word = SizeOf(pass.job->dtype);
  const auto group_of = [&](int64_t item) {
    return static_cast<int>(pass.groups.begin + item / std::ssize(runs));
  };
  const auto window_of = [&](int64_t item) HWY_ATTR {
    const PackedMaps::Run& run = runs[item % runs.size()];
    return Window(source.LevelOf(run.level, group_of(item)).planes, run.image, 0, kGroupChannels,
                  run.rows, run.columns);
  };
  for (int64_t item = begin; item < end; ++item) {
    if (item + 1 < end) window_of(item + 1).Prefetch(word);
    const PackedMaps::Run& run = runs[item % runs.size()];
    std::byte* to = pass.LevelOf(run.level, group_of(item))
                        .planes.At(run.image, 0, run.rows.begin, run.columns.begin);
    (word == 2   ? MoveWords<2, false>
     : word == 4 ? MoveWords<4, false>
                 : MoveWords<8, false>)(window_of(item), to);
  }
}

}  // namespace
}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {
namespace {

int64_t FlagsInRow(const funcs::RoiLevel& level) {
  return funcs::CeilDiv(level.size[1], kPackedRun);
}

}  // namespace

PackedMaps::PackedMaps(const CPUContext& context, const funcs::RoiJob& job)
    : context_(context), job_(job) {
  const int64_t word = SizeOf(job.dtype);
  const int64_t cell = kGroupChannels * word;
  for (int i = 0; i < job.level_count; ++i) {
    const int* const size = job.levels[i].size;
    planes_[i] = {nullptr, cell * size[0] * size[1], word, {cell * size[1], cell}};
    group_bytes_ += job.images * planes_[i].item_stride;
    needed_[i].resize(int64_t{job.images} * size[0] * FlagsInRow(job.levels[i]));
  }
  const int64_t budget = funcs::Routing(context.route_probe()).act_large() ? 0 : kPackedBytes;
  groups_at_once_ = static_cast<int>(std::clamp<int64_t>(
      budget / std::max<int64_t>(group_bytes_, 1), 1, job.channels / kGroupChannels));
  memory_ = context.Workspace(groups_at_once_ * group_bytes_);
  auto* next = static_cast<std::byte*>(memory_.get());
  for (int i = 0; i < job.level_count; ++i)
    planes_[i].data = std::exchange(next, next + job.images * planes_[i].item_stride);
}

void PackedMaps::Need(const funcs::PlacedBox& box,
                      const std::array<funcs::Interval, 2>& footprint) {
  const funcs::RoiLevel& level = job_.levels[box.level];
  for (int row = footprint[0].begin; row < footprint[0].end && footprint[1].count() > 0; ++row) {
    uint8_t* flags =
        needed_[box.level].data() + (int64_t{box.image} * level.size[0] + row) * FlagsInRow(level);
    std::fill(flags + footprint[1].begin / kPackedRun,
              flags + funcs::CeilDiv(footprint[1].end, kPackedRun), 1);
  }
}

void PackedMaps::ListRuns() {
  for (int index = 0; index < job_.level_count; ++index) {
    const int height = job_.levels[index].size[0];
    const int width = job_.levels[index].size[1];
    const auto count = static_cast<int>(FlagsInRow(job_.levels[index]));
    for (int64_t line = 0; line < int64_t{job_.images} * height; ++line) {
      const uint8_t* flags = needed_[index].data() + line * count;
      const auto row = static_cast<int>(line % height);
      for (int begin = 0, end = 0; begin < count; begin = end + 1) {
        for (end = begin; end < count && flags[end] != 0;) ++end;
        if (end == begin) continue;
        const funcs::Interval columns = {begin * kPackedRun, std::min(end * kPackedRun, width)};
        cells_ += columns.count();
        runs_.push_back({index, static_cast<int>(line / height), {row, row + 1}, columns});
      }
    }
  }
}

GatherPass PackedMaps::Fill(funcs::Interval groups) {
  if (groups.begin == 0) ListRuns();
  const GatherPass pass = {&job_, groups, true, planes_.data(), group_bytes_};
  const auto pack_runs = PHI_FOR_ISA(context_.isa(), PackRuns);
  ParallelByTraffic(context_, std::ssize(runs_) * groups.count(),
                    2 * cells_ * groups.count() * planes_[0].stride[1],
                    [&](int64_t begin, int64_t end) { pack_runs(pass, runs_, begin, end); });
  return pass;
}

}  // namespace phi::inline v1::cpu
#endif
