#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "phi/backends/cpu_context.h"
#include "phi/backends/data_error.h"
#include "phi/backends/gpu_context.h"
#include "phi/infermeta/roi.h"
#include "phi/kernels/funcs/roi_geometry.h"

// What the region engine knows of a call.
namespace phi::inline v1::funcs {

// A tensor of images or boxes, channels, rows and columns.
struct Planes {
  static Planes Of(const DenseTensor& tensor) {
    const int64_t width = SizeOf(tensor.dtype());
    const DDim& strides = tensor.strides();
    return {static_cast<std::byte*>(const_cast<void*>(tensor.data())),
            strides[0] * width,
            strides[1] * width,
            {strides[2] * width, strides[3] * width}};
  }

  PHI_INLINE std::byte* At(int64_t item, int64_t channel, int row = 0, int column = 0) const {
    return data + item * item_stride + channel * channel_stride + row * stride[0] +
           column * stride[1];
  }
  PHI_INLINE bool has_channels_last() const {
    return (channel_stride < 0 ? -channel_stride : channel_stride) <
           (stride[1] < 0 ? -stride[1] : stride[1]);
  }

  // Null for a tensor that the call does not have. The strides count bytes.
  std::byte* data;
  int64_t item_stride;
  int64_t channel_stride;
  int64_t stride[2];
};

// Numbers of any floating dtype, in a device's memory.
struct Reals {
  static Reals Of(const DenseTensor& tensor, int64_t column = 0) {
    const int64_t width = SizeOf(tensor.dtype());
    const auto* first = static_cast<const std::byte*>(tensor.data());
    return {column > 0 && tensor.numel() > 0 ? first + column * tensor.strides()[1] * width : first,
            tensor.strides()[0] * width, tensor.dtype()};
  }

  PHI_INLINE double operator[](int64_t i) const {
    const std::byte* address = first + i * stride;
    if (dtype == DataType::FLOAT32) return *reinterpret_cast<const float*>(address);
    if (dtype == DataType::FLOAT64) return *reinterpret_cast<const double*>(address);
    return dtype == DataType::FLOAT16
               ? static_cast<float>(*reinterpret_cast<const float16*>(address))
               : static_cast<float>(*reinterpret_cast<const bfloat16*>(address));
  }

  // Null for a tensor that the call does not have.
  const std::byte* first;
  int64_t stride;
  DataType dtype;
};

enum RoiFault : int { kBadCorner, kBadImage, kBadCounts, kBadArgMax, kRoiFaults };

// An op's static array of errors, by RoiFault.
#define PHI_ROI_ERRORS(op)                                                                    \
  {{ErrorCode::INVALID_ARGUMENT, op ": boxes must be finite, also when scaled"},              \
   {ErrorCode::OUT_OF_RANGE, op ": the first column of boxes must be the index of an image"}, \
   {ErrorCode::INVALID_ARGUMENT,                                                              \
    op ": boxes_num must have no negative count, and add up to the number of boxes"},         \
   {ErrorCode::OUT_OF_RANGE, op ": arg_max must be -1 or a cell of its own bin"}}

// One map of a pyramid: the features, or their gradient.
struct RoiLevel {
  Planes planes;
  // For RoiKind::kAverage, the bytes from one bin's channels to the next one's; otherwise 0.
  int64_t bin_stride[2];
  int size[2];
  double scale;
  // A box goes to the last level whose least area it has, before scaling.
  double least_area;
};

struct PlacedBox {
  PHI_INLINE bool is_bad() const { return image < 0; }
  PHI_INLINE RoiFault fault() const { return static_cast<RoiFault>(-1 - image); }
  static PHI_INLINE PlacedBox Bad(RoiFault fault) { return {{}, 0, -1 - fault, 0}; }

  BoxSide sides[2];
  double score;
  int image;
  int level;
};

struct RoiJob {
  // `image` is what boxes_num gives the box, and is not used if the boxes say.
  PHI_INLINE PlacedBox Place(int box, int image) const {
    if (box_images.first != nullptr) {
      const double index = box_images[box];
      if (!(index >= 0 && index < images && index == std::floor(index)))
        return PlacedBox::Bad(kBadImage);
      image = static_cast<int>(index);
    }
    const double left = corners[0][box];
    const double top = corners[1][box];
    const double right = corners[2][box];
    const double bottom = corners[3][box];
    int level = level_count - 1;
    while (level > 0 && !((right - left) * (bottom - top) >= levels[level].least_area)) --level;
    const BoxSide rows = BoxSide::Of(sampling, top, bottom, levels[level].scale);
    const BoxSide columns = BoxSide::Of(sampling, left, right, levels[level].scale);
    if (!std::isfinite(rows.length) || !std::isfinite(columns.length))
      return PlacedBox::Bad(kBadCorner);
    return {{rows, columns}, scores.first != nullptr ? scores[box] : 1, image, level};
  }

  // A bad box reads no cell.
  PHI_INLINE BinRow BinsOf(const PlacedBox& box, int axis) const {
    return {sampling, axis, box.sides[axis], box.is_bad() ? 0 : levels[box.level].size[axis]};
  }

  // For RoiKind::kAverage, the channels that one bin reads.
  PHI_INLINE Planes MapOf(int bin) const {
    Planes planes = levels[0].planes;
    planes.data += bin * levels[0].bin_stride[1];
    return planes;
  }

  // In one channel of every image and level.
  int64_t cells() const {
    int64_t count = 0;
    for (int i = 0; i < level_count; ++i)
      count += int64_t{images} * levels[i].size[0] * levels[i].size[1];
    return count;
  }
  // Of any level, and at least 1.
  int64_t Longest(int axis) const {
    int size = 1;
    for (int i = 0; i < level_count; ++i) size = std::max(size, levels[i].size[axis]);
    return size;
  }
  PHI_INLINE int bins() const { return sampling.pooled[0] * sampling.pooled[1]; }

  RoiSampling sampling;
  DataType dtype;
  int images;
  int channels;  // Of `pooled`.
  int boxes;
  int level_count;
  RoiLevel levels[kMaxRoiLevels];
  // The result, or its gradient.
  Planes pooled;
  Planes arg_max;

  Reals corners[4];
  Reals box_images;
  Indices boxes_num;  // Its `first` may be null.
  Reals scores;
  const DataError* errors;
};

// Writes job.pooled, and job.arg_max if there is one. With `dots` it reads job.pooled instead, and
// makes a tensor there whose row for each box adds up to the sum of job.pooled times the result.
void GatherRegions(const CPUContext& context, const RoiJob& job, DenseTensor* dots = nullptr);
void GatherRegions(const GPUContext& context, const RoiJob& job, DenseTensor* dots = nullptr);

// The gradient: reads job.pooled and job.arg_max, and writes every element of every level.
void SpreadRegions(const CPUContext& context, const RoiJob& job);
void SpreadRegions(const GPUContext& context, const RoiJob& job);
// The same for RoiKind::kAverage, whose one level is `x_grad`.
void SpreadAverages(const CPUContext& context, const RoiJob& job, const DenseTensor& x_grad);
void SpreadAverages(const GPUContext& context, const RoiJob& job, const DenseTensor& x_grad);

// Calls visit(std::type_identity<T>()) for a floating dtype.
template <typename Visit>
void VisitFloating(DataType dtype, const Visit& visit) {
#define PHI_CASE(NAME, T) \
  if (dtype == DataType::NAME) visit(std::type_identity<T>());
  PHI_FOR_EACH_FLOATING_TYPE(PHI_CASE)
#undef PHI_CASE
}

}  // namespace phi::inline v1::funcs
