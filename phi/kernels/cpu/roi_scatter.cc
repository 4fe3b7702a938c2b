#include "phi/kernels/cpu/roi_scatter.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "phi/kernels/cpu/prefetch.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/cpu/vectorize.h"
#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/roi_tiles.h"

namespace phi::inline v1::cpu {
namespace {

// The cells of some consecutive bins of a box, field by field.
struct BinCells {
  uint32_t top[kStagedBins];
  uint32_t left[kStagedBins];
  uint32_t height[kStagedBins];
  uint32_t width[kStagedBins];
  int count;
};

// Returns false, and adds nothing, if a place lies outside its bin.
template <typename T>
[[gnu::always_inline]] inline bool AddToPlane(Isa /*isa*/, T* plane, const T* given,
                                              const int32_t* places, const BinCells& bins,
                                              funcs::Divisor map_width, T score) {
  const int count = bins.count;
  int strays = 0;
  for (int i = 0; i < count; ++i) {
    strays |= static_cast<int>(
        funcs::NamedCell(places[i], map_width)
            .StraysFrom({bins.top[i], bins.left[i], bins.height[i], bins.width[i]}));
  }
  if (strays != 0) return false;
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) {
    if (places[i] >= 0) plane[places[i]] += given[i] * score;
  }
  return true;
}

// Some planes of one image. They are zeros at the start.
template <typename T>
void AddBoxes(Isa isa, const funcs::RoiJob& job, const BoxTable<T>& table, int image,
              funcs::Interval channels) {
  const funcs::RoiLevel& level = job.levels[0];
  const int64_t cells = int64_t{level.size[0]} * level.size[1];
  const int columns = job.sampling.pooled[1];
  const funcs::Divisor map_width(level.size[1]);
  const auto add_to_plane = Vectorized<&AddToPlane<T>>::For(isa);
  const auto plane_of = [&](int channel) {
    return reinterpret_cast<T*>(level.planes.At(image, channel));
  };
  // Summing in blocks keeps the error from growing with the number of bins.
  std::vector<T> earlier;
  int64_t serial_bins = 0;
  const auto for_each_sum = [&](const auto& visit) {
    for (int c = 0; c < channels.count(); ++c) {
      T* const plane = plane_of(channels.begin + c);
      for (int64_t cell = 0; cell < cells; ++cell) visit(plane[cell], earlier[c * cells + cell]);
    }
  };

  const std::span<const int> boxes = table.OnMap(0, image);
  BinCells bins;
  for (size_t rank = 0; rank < boxes.size(); ++rank) {
    const int index = boxes[rank];
    const int next = boxes[std::min(rank + 1, boxes.size() - 1)];
    const auto& box = table[index];
    for (int first = 0; first < job.bins(); first += bins.count) {
      if (serial_bins >= std::max<int64_t>(kSerialBins, cells)) {
        earlier.resize(channels.count() * cells);
        for_each_sum([](T& sum, T& total) { total += std::exchange(sum, T{0}); });
        serial_bins = 0;
      }
      bins.count = std::min(kStagedBins, job.bins() - first);
      serial_bins += bins.count;
      for (int i = 0, row = first / columns, column = first % columns; i < bins.count;
           ++row, column = 0) {
        const funcs::Interval down = box.bins[0][row];
        for (const int end = std::min(bins.count, i + columns - column); i < end; ++i, ++column) {
          const auto bin = funcs::Rectangle::Of(down, box.bins[1][column]);
          bins.top[i] = bin.top;
          bins.left[i] = bin.left;
          bins.height[i] = bin.height;
          bins.width[i] = bin.width;
        }
      }
      for (int channel = channels.begin; channel < channels.end; ++channel) {
        if (job.bins() <= kStagedBins) {
          PrefetchBytes(job.pooled.At(next, channel), bins.count * sizeof(T));
          PrefetchBytes(job.arg_max.At(next, channel), bins.count * sizeof(int32_t));
        }
        if (!add_to_plane(plane_of(channel),
                          reinterpret_cast<const T*>(job.pooled.At(index, channel)) + first,
                          reinterpret_cast<const int32_t*>(job.arg_max.At(index, channel)) + first,
                          bins, map_width, static_cast<T>(box.placed.score)))
          ThrowBadBox(job, funcs::kBadArgMax, index);
      }
    }
  }
  if (!earlier.empty()) for_each_sum([](T& sum, T total) { sum += total; });
}

}  // namespace

bool CanScatterInPlace(const funcs::RoiJob& job) {
  const int64_t width = SizeOf(job.dtype);
  const auto is_contiguous = [](const funcs::Planes& planes, const int* size, int64_t word) {
    return (size[1] == 1 || planes.stride[1] == word) &&
           (size[0] == 1 || planes.stride[0] == size[1] * word);
  };
  return job.sampling.kind == funcs::RoiKind::kMax && width >= 4 && job.cells() > 0 &&
         is_contiguous(job.levels[0].planes, job.levels[0].size, width) &&
         is_contiguous(job.pooled, job.sampling.pooled, width) &&
         is_contiguous(job.arg_max, job.sampling.pooled, sizeof(int32_t));
}

template <typename T>
void ScatterInPlace(const CPUContext& context, const funcs::RoiJob& job, const BoxTable<T>& table) {
  constexpr int64_t kWord = sizeof(T);
  const funcs::Planes& map = job.levels[0].planes;
  const int64_t cells = job.cells() / job.images;
  // Planes that the cache holds are cleared just before their use, unless few boxes will use them.
  const bool clears_first =
      cells * kWord > kGradientTileBytes || table.reads() < static_cast<double>(job.cells());
  if (clears_first) {
    funcs::Zero(context, {map.data,
                          {job.dtype,
                           {job.images, job.channels, cells},
                           {map.item_stride / kWord, map.channel_stride / kWord, 1}}});
  }
  // Planes share the work of listing a box's bins, as far as that leaves each thread several items.
  const int64_t fair =
      int64_t{job.images} * job.channels / (int64_t{4} * context.executor().num_threads());
  const int64_t together = std::clamp<int64_t>(fair, 1, kGroupChannels);
  const int64_t at_once =
      clears_first ? together : std::min(together, kGradientTileBytes / (cells * kWord));
  const int64_t groups = funcs::CeilDiv(job.channels, at_once);
  const int64_t traffic = (int64_t{job.boxes} * job.bins() * 4 + (clears_first ? 0 : job.cells())) *
                          job.channels * kWord;
  ParallelByTraffic(context, job.images * groups, traffic, [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item) {
      const auto image = static_cast<int>(item / groups);
      const auto first = static_cast<int>(item % groups * at_once);
      const funcs::Interval channels = {
          first, static_cast<int>(std::min<int64_t>(first + at_once, job.channels))};
      for (int channel = channels.begin; !clears_first && channel < channels.end; ++channel)
        std::fill_n(reinterpret_cast<T*>(map.At(image, channel)), cells, T{0});
      AddBoxes(context.isa(), job, table, image, channels);
    }
  });
}

template void ScatterInPlace(const CPUContext&, const funcs::RoiJob&, const BoxTable<float>&);
template void ScatterInPlace(const CPUContext&, const funcs::RoiJob&, const BoxTable<double>&);

}  // namespace phi::inline v1::cpu
