"""Replacements for torchvision.ops, with its signatures. They work without torchvision."""

import importlib
import importlib.util
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from phi_kernels.torch import _ops
from phi_kernels.torch._arguments import as_list

__all__ = ["MultiScaleRoIAlign", "RoIAlign", "nms", "roi_align", "roi_pool"]


def _pair(size: int | Sequence[int]) -> tuple[int, int]:
    sizes = as_list(size)
    height, width = sizes * 2 if len(sizes) == 1 else sizes
    return height, width


def _indexed(boxes: Tensor | Sequence[Tensor]) -> Tensor:
    """[R, 5] boxes, each after the index of its image. As in torchvision, they get no gradient."""
    if not isinstance(boxes, Tensor):
        numbered = [nn.functional.pad(_wide(own), (1, 0), value=i) for i, own in enumerate(boxes)]
        boxes = torch.cat(numbered)
    if boxes.ndim != 2 or boxes.shape[1] != 5:
        raise ValueError("boxes must be a tensor of shape [R, 5], or a list of ones of [R, 4]")
    return _wide(boxes)


def _wide(boxes: Tensor) -> Tensor:
    return boxes.detach() if boxes.dtype == torch.float64 else boxes.detach().float()


def roi_align(
    input: Tensor,
    boxes: Tensor | Sequence[Tensor],
    output_size: int | Sequence[int],
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = False,
) -> Tensor:
    """For each box and bin, the mean of bilinear samples."""
    bins = _pair(output_size)
    return _ops.roi_align(
        input, _indexed(boxes), None, *bins, spatial_scale, sampling_ratio, aligned, None
    )


def roi_pool(
    input: Tensor,
    boxes: Tensor | Sequence[Tensor],
    output_size: int | Sequence[int],
    spatial_scale: float = 1.0,
) -> Tensor:
    """For each box and bin, the largest cell."""
    return _ops.roi_pool(input, _indexed(boxes), None, *_pair(output_size), spatial_scale, None)[0]


def nms(boxes: Tensor, scores: Tensor, iou_threshold: float) -> Tensor:
    """The indices of the boxes that no kept box of a higher score overlaps, best first."""
    if scores.shape != boxes.shape[:1]:
        raise ValueError(f"expected a score for each of {len(boxes)} boxes, got {scores.shape}")
    order = scores.argsort(descending=True, stable=True)
    return order[_ops.nms(boxes.detach()[order], iou_threshold, -1)]


class RoIAlign(nn.Module):  # type: ignore[misc]
    """roi_align as a module."""

    def __init__(
        self,
        output_size: int | Sequence[int],
        spatial_scale: float,
        sampling_ratio: int,
        aligned: bool = False,
    ) -> None:
        super().__init__()
        self.output_size = output_size
        self.spatial_scale = spatial_scale
        self.sampling_ratio = sampling_ratio
        self.aligned = aligned

    def forward(self, input: Tensor, rois: Tensor | Sequence[Tensor]) -> Tensor:
        return roi_align(
            input, rois, self.output_size, self.spatial_scale, self.sampling_ratio, self.aligned
        )


# torchvision's detectors refuse a pooler that is not an instance of their own class.
_Pooler: Any = (
    importlib.import_module("torchvision.ops").MultiScaleRoIAlign
    if importlib.util.find_spec("torchvision")
    else nn.Module
)


class MultiScaleRoIAlign(_Pooler):  # type: ignore[misc]
    """roi_align on a feature pyramid, in one call. A box's area selects its level."""

    def __init__(
        self,
        featmap_names: list[str],
        output_size: int | Sequence[int],
        sampling_ratio: int,
        *,
        canonical_scale: int = 224,
        canonical_level: int = 4,
    ) -> None:
        nn.Module.__init__(self)
        self.featmap_names = featmap_names
        self.output_size = _pair(output_size)
        self.sampling_ratio = sampling_ratio
        self.canonical_scale = canonical_scale
        self.canonical_level = canonical_level
        # As in torchvision, the first call fixes them.
        self.scales: list[float] | None = None

    def forward(
        self, x: dict[str, Tensor], boxes: list[Tensor], image_shapes: list[tuple[int, int]]
    ) -> Tensor:
        levels = [level for name, level in x.items() if name in self.featmap_names]
        if self.scales is None:
            height = max([shape[0] for shape in image_shapes])
            self.scales = [2.0 ** round(math.log2(level.shape[-2] / height)) for level in levels]
        return _ops.multilevel_roi_align(
            levels,
            _indexed(boxes),
            None,
            *self.output_size,
            self.scales,
            self.sampling_ratio,
            False,
            self.canonical_scale,
            self.canonical_level,
        )
