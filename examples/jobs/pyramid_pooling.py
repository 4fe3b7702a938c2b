"""The box pooling of a feature pyramid: each box reads the level that suits its area.

python -m examples.jobs.pyramid_pooling --boxes 256
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torchvision.ops import MultiScaleRoIAlign

import phi_kernels.torch as pt
from examples.jobs.boxes import random_boxes
from examples.jobs.training import Inputs, compare

BINS = 7
SAMPLING_RATIO = 2
STRIDES = (4, 8, 16, 32)

_NAMES = [f"stride {stride}" for stride in STRIDES]
_POOLER = MultiScaleRoIAlign(_NAMES, BINS, SAMPLING_RATIO)


@dataclass(frozen=True)
class Sizes:
    images: int = 2
    channels: int = 256
    height: int = 800
    width: int = 1216
    boxes: int = 1024  # Shared evenly among the images.


def with_phi(levels: list[Tensor], boxes: Tensor, boxes_num: Tensor) -> Tensor:
    scales = [1 / stride for stride in STRIDES]
    return pt.multilevel_roi_align(levels, boxes, boxes_num, BINS, BINS, scales, SAMPLING_RATIO)


def with_torch(levels: list[Tensor], boxes: Tensor, boxes_num: Tensor) -> Tensor:
    images, _, height, width = levels[0].shape
    image_shapes = [(height * STRIDES[0], width * STRIDES[0])] * images
    named_levels = dict(zip(_NAMES, levels, strict=True))
    return _POOLER(named_levels, list(boxes.chunk(len(boxes_num))), image_shapes)


def make_inputs(sizes: Sizes, device: str) -> Inputs:
    shapes = [(sizes.images, sizes.channels, sizes.height // s, sizes.width // s) for s in STRIDES]
    each = sizes.boxes // sizes.images
    return {
        "levels": [torch.randn(shape, device=device, requires_grad=True) for shape in shapes],
        "boxes": random_boxes(each * sizes.images, sizes.height, sizes.width, device),
        "boxes_num": torch.full((sizes.images,), each, device=device),
    }


if __name__ == "__main__":
    compare(Sizes(), make_inputs, torch=with_torch, phi=with_phi)
