#include "phi/kernels/funcs/interleaving.h"

#include <algorithm>
#include <vector>

#include "phi/kernels/funcs/copy.h"
#include "phi/kernels/funcs/routing.h"
#include "phi/kernels/funcs/transposition.h"

namespace phi::inline v1::funcs {
namespace {

using Parts = std::span<const DenseTensor* const>;

// A part as it lines up with the whole, which may have one axis more.
class PartAxes {
 public:
  PartAxes(const DenseTensor& part, const DenseTensor& whole, int axis)
      : part_(part), missing_(part.dims().size() < whole.dims().size() ? axis : kMaxRank) {}

  int64_t size(int axis) const { return axis == missing_ ? 1 : part_.dims()[Own(axis)]; }
  int64_t stride(int axis) const { return axis == missing_ ? 0 : part_.strides()[Own(axis)]; }

 private:
  int Own(int axis) const { return axis > missing_ ? axis - 1 : axis; }

  const DenseTensor& part_;
  int missing_;
};

// `order` lists the whole's axes, innermost first. The first `row_axes` of them make a row.
std::optional<Interleaving::Part> AsPart(const DenseTensor& part, const PartAxes& axes,
                                         const DDim& order, int row_axes) {
  int64_t run = 1;
  int64_t rows = 1;
  int64_t pitch = 0;
  for (int i = 0; i < order.size(); ++i) {
    const auto axis = static_cast<int>(order[i]);
    if (axes.size(axis) == 1) continue;
    if (i >= row_axes && rows == 1) pitch = axes.stride(axis);
    if (axes.stride(axis) != (i < row_axes ? run : rows * pitch)) return std::nullopt;
    (i < row_axes ? run : rows) *= axes.size(axis);
  }
  const int width = SizeOf(part.dtype());
  return {{static_cast<std::byte*>(const_cast<void*>(part.data())), run * width,
           (rows > 1 ? pitch : run) * width}};
}

bool Describe(const DenseTensor& whole, Parts parts, int axis, Interleaving* job) {
  const DDim& dims = whole.dims();
  // The whole must be dense, in some order of its axes.
  DDim order;
  int row_axes = 0;
  for (int64_t stride = 1, count = whole.numel(); stride < count;) {
    int next = 0;
    while (next < dims.size() && (dims[next] == 1 || whole.strides()[next] != stride)) ++next;
    if (next == dims.size()) return false;
    order.push_back(next);
    stride *= dims[next];
    if (next == axis || dims[axis] == 1) row_axes = order.size();
  }
  job->whole = static_cast<std::byte*>(const_cast<void*>(whole.data()));
  job->row_bytes = 0;
  for (const DenseTensor* tensor : parts) {
    if (tensor->numel() == 0) continue;
    const auto part = AsPart(*tensor, {*tensor, whole, axis}, order, row_axes);
    if (!part || !tensor->initialized()) return false;
    job->parts.push_back(*part);
    job->row_bytes += part->run;
  }
  job->rows = whole.numel() * SizeOf(whole.dtype()) / job->row_bytes;
  return true;
}

template <typename Context>
void MoveEach(const Context& context, Direction direction, const DenseTensor& whole, Parts parts,
              int axis) {
  std::vector<DenseTensor> views;
  std::vector<EntryCopy> copies;
  views.reserve(parts.size());
  int64_t start = 0;
  for (const DenseTensor* part : parts) {
    const bool is_step = part->dims().size() < whole.dims().size();
    const DenseTensor& view = views.emplace_back(
        whole.View(part->dims(), is_step ? whole.strides().Without(axis) : whole.strides(),
                   start * whole.strides()[axis]));
    start += is_step ? 1 : part->dims()[axis];
    if (part->initialized())
      copies.push_back(direction == kJoin ? EntryCopy{&view, part} : EntryCopy{part, &view});
  }
  CopyEntries(context, copies);
}

}  // namespace

bool Interleaving::has_dense_parts() const {
  return std::ranges::all_of(parts, [](const Part& part) { return part.pitch == part.run; });
}

int Interleaving::WidestWord() const {
  int64_t bits = kMaxWordBytes | reinterpret_cast<int64_t>(whole) | whole_stride | part_stride;
  for (const Part& part : parts)
    bits |= reinterpret_cast<int64_t>(part.data) | part.run | part.pitch;
  return static_cast<int>(bits & -bits);
}

std::optional<Interleaving> AsInterleaving(const CopyJob& copy, int most_parts) {
  const std::optional<Transposition> transposition = AsTransposition(copy);
  if (!transposition) return std::nullopt;
  const Transposition& job = *transposition;
  const Direction direction = job.written.size <= job.read.size ? kJoin : kSplit;
  const int whole = direction == kJoin ? kDst : kSrc;
  const auto& across = direction == kJoin ? job.written : job.read;
  const auto& down = direction == kJoin ? job.read : job.written;
  if (across.size > most_parts || down.size <= most_parts || job.outer.rank > 1 ||
      down.stride[whole] != across.size * job.word)
    return std::nullopt;
  const auto [batches, strides] = job.outer.axes[0];
  Interleaving found = {
      direction, job.outer.base[whole], down.size,         across.size * job.word, {},
      batches,   strides[whole],        strides[1 - whole]};
  for (int64_t part = 0; part < across.size; ++part)
    found.parts.push_back(
        {job.outer.base[1 - whole] + part * across.stride[1 - whole], job.word, job.word});
  return found;
}

template <typename Context>
void MoveParts(const Context& context, Direction direction, const DenseTensor& whole, Parts parts,
               int axis) {
  if (whole.numel() == 0) return;
  Interleaving job;
  job.direction = direction;
  if (Routing(context.route_probe()).Wants(copy_route::kEigenBatch, false) ||
      !Describe(whole, parts, axis, &job) || !RunInterleaving(context, job))
    MoveEach(context, direction, whole, parts, axis);
}

template void MoveParts(const CPUContext&, Direction, const DenseTensor&, Parts, int);
#ifdef PHI_WITH_CUDA
template void MoveParts(const GPUContext&, Direction, const DenseTensor&, Parts, int);
#endif

}  // namespace phi::inline v1::funcs
