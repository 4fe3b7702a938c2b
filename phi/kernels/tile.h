#pragma once

#include "phi/infermeta/rearrange.h"
#include "phi/kernels/funcs/accumulate.h"
#include "phi/kernels/funcs/copy.h"

namespace phi::inline v1::impl {

// Calls visit(tile, tiled) with each axis cut in two, so that the first broadcasts to the second.
// If that makes too many axes, it takes the tile's shortest one a step at a time.
template <typename Visit>
void ForEachCutTile(const funcs::TensorView& tile, const funcs::TensorView& tiled,
                    const Visit& visit) {
  const int added = tiled.dims.size() - tile.dims.size();
  const DDim sizes = WithLeadingOnes(tile.dims, tiled.dims.size());
  int rank = 0;
  int shortest = -1;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    rank += (tiled.dims[axis] > sizes[axis] ? 1 : 0) + (sizes[axis] > 1 ? 1 : 0);
    if (sizes[axis] > 1 && (shortest < 0 || sizes[axis] < sizes[shortest])) shortest = axis;
  }
  for (int64_t step = 0; rank > kMaxRank && step < sizes[shortest]; ++step) {
    funcs::TensorView copies =
        tiled.Narrowed(shortest, step, tiled.dims[shortest] / sizes[shortest]);
    copies.strides[shortest] *= sizes[shortest];
    ForEachCutTile(tile.Narrowed(shortest - added, step, 1), copies, visit);
  }
  if (rank > kMaxRank) return;

  DenseTensorMeta cut_tile = {tile.dtype, {}, {}};
  DenseTensorMeta cut_tiled = cut_tile;
  const auto add_axis = [&](int64_t size, int64_t stride, int64_t tile_size, int64_t tile_stride) {
    cut_tiled.dims.push_back(size);
    cut_tiled.strides.push_back(stride);
    cut_tile.dims.push_back(tile_size);
    cut_tile.strides.push_back(tile_stride);
  };
  for (int axis = 0; axis < sizes.size(); ++axis) {
    const int64_t size = sizes[axis];
    if (tiled.dims[axis] > size)
      add_axis(tiled.dims[axis] / size, size * tiled.strides[axis], 1, 0);
    if (size > 1) add_axis(size, tiled.strides[axis], size, tile.strides[axis - added]);
  }
  visit(funcs::TensorView(tile.data, cut_tile), funcs::TensorView(tiled.data, cut_tiled));
}

template <typename Context>
void Tile(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out) {
  if (out->numel() == 0) return;
  ForEachCutTile(x, *out, [&](const funcs::TensorView& tile, const funcs::TensorView& tiled) {
    funcs::Copy(dev_ctx, tiled, tile.BroadcastTo(tiled.dims));
  });
}

template <typename Context>
void TileGrad(const Context& dev_ctx, const DenseTensor& out_grad, DenseTensor* x_grad) {
  if (out_grad.numel() == 0) return funcs::Zero(dev_ctx, *x_grad);
  ForEachCutTile(
      *x_grad, out_grad, [&](const funcs::TensorView& tile, const funcs::TensorView& tiled) {
        funcs::SumTo(dev_ctx, tile.OnPlace(dev_ctx.GetPlace()), tiled.OnPlace(dev_ctx.GetPlace()));
      });
}

}  // namespace phi::inline v1::impl
